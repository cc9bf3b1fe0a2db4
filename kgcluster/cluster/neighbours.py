"""Each row's nearest neighbours, and the graph that they make."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import TINY, blocks, in_parallel, scale_rows
from kgcluster.cluster.features import Ints
from kgcluster.cluster.space import Rows


def nearest(rows: Rows, count: int) -> Ints:
    """Shape (rows, count), nearest first. A row is not its own neighbour."""
    columns = rows.sparse.T.tocsr()

    def search(block: slice) -> Ints:
        distances = -(rows.dense[block] @ rows.dense.T + (rows.sparse[block] @ columns).toarray())
        np.fill_diagonal(distances[:, block], np.inf)
        found = np.argpartition(distances, count - 1, axis=1)[:, :count]
        return np.take_along_axis(found, np.argsort(np.take_along_axis(distances, found, 1), axis=1), 1)

    return np.vstack(in_parallel(search, blocks(len(rows.dense), 512)))


def neighbour_graph(neighbours: Ints) -> csr_array:
    """A row's links add up to one."""
    rows, count = neighbours.shape
    weights = np.tile(1 / np.sqrt(np.arange(1, count + 1, dtype=np.float32)), rows)
    graph = csr_array((weights, neighbours.ravel(), np.arange(rows + 1) * count), shape=(rows, rows))
    graph = graph + graph.T
    return scale_rows(graph, 1 / np.maximum(graph.sum(axis=1), TINY))
