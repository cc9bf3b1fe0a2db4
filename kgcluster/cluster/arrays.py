"""Small pieces of linear algebra that the stages share."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from kgcluster.cluster.features import Floats, Ints

Item = TypeVar("Item")
Result = TypeVar("Result")

TINY = 1e-6


def repeatable() -> threadpool_limits:
    """BLAS rounds differently on different numbers of threads, so it gets one. See `in_parallel`."""
    return threadpool_limits(1, user_api="blas")


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
        return list(pool.map(work, items))


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def unit(rows: Floats) -> Floats:
    """Rows of length one. A row that is nothing but rounding error becomes zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    scaled: Floats = rows / np.where(lengths > 10 * TINY, lengths, np.inf)
    return scaled


def scale_rows(matrix: csr_array, factors: Floats) -> csr_array:
    data = matrix.data * np.repeat(factors, np.diff(matrix.indptr)).astype(matrix.dtype)
    return csr_array((data, matrix.indices, matrix.indptr), shape=matrix.shape)


def unit_sparse(matrix: csr_array) -> csr_array:
    return scale_rows(matrix, 1 / np.sqrt(np.maximum(matrix.power(2).sum(axis=1), TINY)))


def inverse_frequency(counts: csr_array) -> Floats:
    """The smoothed IDF of each column."""
    frequency = np.bincount(counts.indices, minlength=counts.shape[1])
    idf: Floats = np.log((1 + counts.shape[0]) / (1 + frequency)) + 1
    return idf


def softmax(scores: Floats) -> Floats:
    # The floor keeps subnormal numbers, which are slow, out of later products.
    shares: Floats = scores - scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(shares, -40, out=shares), out=shares)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def membership(labels: Ints, count: int | None = None) -> csr_array:
    """Shape (rows, clusters), with a one where a row is in a cluster."""
    rows = len(labels)
    shape = (rows, count or int(labels.max()) + 1)
    return csr_array((np.ones(rows, np.float32), labels, np.arange(rows + 1)), shape=shape)


def centroids(points: Floats, labels: Ints, count: int | None = None) -> Floats:
    members = membership(labels, count)
    means: Floats = (members.T @ points) / np.maximum(members.sum(axis=0), 1)[:, None]
    return means


def largest_first(labels: Ints, copies: Ints) -> Ints:
    """The same partition, numbered from 0 by falling size, then by first row."""
    _, first, dense = np.unique(labels, return_index=True, return_inverse=True)
    order = np.lexsort((first, -np.bincount(dense, copies)))
    return np.argsort(order)[dense]


def principal_axes(rows: Floats, count: int) -> Floats:
    """Shape (columns, at most `count`): the directions in which the rows are longest."""
    sample = rows[spread(len(rows), 4_000)]
    _, axes = np.linalg.eigh(sample.T @ sample)
    return np.ascontiguousarray(axes[:, ::-1][:, :count])


def latent_axes(matrix: csr_array, count: int) -> Floats:
    """The same for a sparse matrix, by subspace iteration (Halko, Martinsson and Tropp, 2011)."""
    # A fixed start: the axes describe the corpus, and must not move with a run's seed.
    width = min(count + 16, *matrix.shape)
    left: Floats = np.random.default_rng(0).standard_normal((matrix.shape[0], width), np.float32)
    for _ in range(4):
        left = _orthonormal(matrix @ (matrix.T @ left))
    return np.ascontiguousarray(_orthonormal(matrix.T @ left)[:, :count])


def _orthonormal(columns: Floats) -> Floats:
    """A basis of the columns' span, strongest direction first. Far cheaper than QR on a tall matrix."""
    strengths, turn = np.linalg.eigh((columns.T @ columns).astype(np.float64))
    kept = np.flatnonzero(strengths > TINY * strengths.max(initial=0))[::-1]
    basis: Floats = columns @ (turn[:, kept] / np.sqrt(strengths[kept])).astype(np.float32)
    return basis


def spread(length: int, most: int) -> Ints:
    """At most `most` evenly spaced rows. Rows come in order of their digests, so these are a fair sample."""
    return np.arange(min(length, most)) * length // max(min(length, most), 1)
