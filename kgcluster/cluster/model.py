"""A fitted partition: it places new rows, says how sure it is and why, and is saved without pickle."""

import dataclasses
import json
from abc import ABC, abstractmethod
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save

from kgcluster.cluster import tuning
from kgcluster.cluster.confidence import Calibration
from kgcluster.cluster.embedding import Embedding
from kgcluster.cluster.partition import Tree, centroids, largest_first, membership
from kgcluster.cluster.space import (
    TINY,
    DenseChannel,
    Rows,
    Share,
    Space,
    SparseChannel,
    WordEffects,
    blocks,
    by_value,
    repeatable,
    repeatable_fit,
    unit,
)
from kgcluster.errors import StoreError
from kgcluster.features import Features, Floats, Ints

Flags = NDArray[np.bool_]

FORMAT = 1
_LISTED = 3


@dataclass(frozen=True)
class Classifier:
    """A linear discriminant on the dense columns, plus naive Bayes on the sparse.

    A row's scores are `row.sparse @ sparse + row.dense @ dense + bias`.

    Weights are centred over the clusters, so a positive term speaks for a cluster against the others.
    """

    sparse: Floats
    dense: Floats
    bias: Floats

    def scores(self, rows: Rows) -> Floats:
        scores: Floats = rows.sparse @ self.sparse + self.bias
        for block in blocks(len(scores), 4096):
            # Double precision, so that a row's scores do not depend on which rows come with it.
            scores[block] += rows.dense[block].astype(np.float64) @ self.dense
        return scores


class Trainer:
    """Fits classifiers to the same rows many times. Unlike scikit-learn's, they take soft labels."""

    def __init__(self, embedding: Embedding) -> None:
        self._axes, self._points, self._sparse = embedding.axes, embedding.reduced, embedding.rows.sparse
        self._scatter = self._points.T @ self._points

    def fit(self, shares: Floats) -> tuple[Classifier, Floats]:
        """`shares` says how far each row is in each cluster.

        Also returns the rows' leave-one-out scores. A row that stayed in its cluster would favour it.
        """
        own = shares.argmax(axis=1)
        dense, scores = self._discriminant(shares, own)
        sparse, sparse_scores = self._bayes(shares, own)
        scores *= tuning.DISCRIMINANT_WEIGHT
        scores += tuning.BAYES_WEIGHT * sparse_scores
        prior = tuning.PRIOR_WEIGHT * np.log(shares.sum(axis=0) + 1)
        scores += prior
        parts = (tuning.BAYES_WEIGHT * sparse, tuning.DISCRIMINANT_WEIGHT * self._axes @ dense, prior)
        return Classifier(*(part - part.mean(axis=-1, keepdims=True) for part in parts)), scores

    def _discriminant(self, shares: Floats, own: Ints) -> tuple[Floats, Floats]:
        points = self._points
        size, width = points.shape
        mass = shares.sum(axis=0) + 1
        means = (points.T @ shares) / mass
        within = (self._scatter - (means * mass) @ means.T) / size
        unshrunk = 0.9 * size / (size + tuning.SHRINKAGE_ROWS * len(mass))
        sphere = (
            max(float(within.trace()), tuning.MIN_VARIANCE) / max(width, 1) * np.eye(width, dtype=np.float32)
        )
        precision = np.linalg.inv(unshrunk * within + (1 - unshrunk) * sphere)
        weights = precision @ means
        squares = np.maximum((weights * means).sum(axis=0), TINY)
        products = points @ weights

        everyone = np.arange(size)
        half_square = np.einsum("ij,ij->i", points @ precision, points) / 2
        distance = half_square - products[everyone, own] + squares[own] / 2
        products[everyone, own] -= distance * ((mass[own] / (mass[own] - shares[everyone, own])) ** 2 - 1)

        # Every mean is put at the same distance from the origin. Else the vaguest cluster, whose mean is
        # nearest to it, would collect all the rows that say little.
        stretch = np.sqrt(squares).mean() / np.sqrt(squares)
        products *= stretch
        return weights * stretch, products

    def _bayes(self, shares: Floats, own: Ints) -> tuple[Floats, Floats]:
        matrix = self._sparse
        counts = matrix.T @ shares + np.float32(tuning.BAYES_ALPHA)
        weights = np.log(counts / counts.sum(axis=0))
        scores = matrix @ weights
        everyone = np.arange(len(shares))
        row_of_cell = np.repeat(everyone, np.diff(matrix.indptr))
        given = matrix.data * shares[everyone, own][row_of_cell]
        loss = matrix.data * np.log1p(-given / counts[matrix.indices, own[row_of_cell]])
        scores[everyone, own] += np.bincount(row_of_cell, loss, len(shares))
        return weights, scores


@dataclass(frozen=True)
class Placement:
    """For each row: its cluster and up to two next best, the confidence in each, whether it fits nowhere,
    and the nearest fitted row of its cluster.
    """

    clusters: Ints
    confidence: Floats
    misfit: Flags
    nearest: Ints

    @classmethod
    def of(cls, labels: Ints, scores: Floats, misfit: Flags, nearest: Ints, calibration: Calibration) -> Self:
        clusters = np.empty((len(labels), min(_LISTED, scores.shape[1])), np.int64)
        for block in blocks(len(labels), 4096):
            own = labels[block, None] == np.arange(scores.shape[1])
            clusters[block] = np.argsort(np.where(own, -np.inf, -scores[block]), kind="stable")[:, :_LISTED]
        confidence = calibration.confidence(np.take_along_axis(scores, clusters, 1), clusters)
        confidence[misfit] *= tuning.MISFIT_DISCOUNT
        return cls(clusters, confidence, misfit, nearest)


@dataclass(frozen=True)
class MisfitDetector:
    """`centres` are the clusters' unit centroids. A misfit's cosine to its own is below `threshold`."""

    centres: Floats
    threshold: float

    @classmethod
    def fit(cls, dense: Floats, labels: Ints) -> tuple[Self, Floats, Flags]:
        """Also returns each row's cosine to its centre, and whether it misfits."""
        means, sizes = centroids(dense, labels), np.bincount(labels)[labels]
        cosines = _cosines(dense, unit(means), labels)
        # A new row has no part in its centre. To match, a fitted row is left out of its own.
        own = np.sqrt(np.einsum("ij,ij->i", dense, dense))
        whole = np.linalg.norm(means, axis=1)[labels] * sizes
        rest = np.sqrt(np.maximum(whole**2 - 2 * whole * own * cosines + own**2, TINY))
        held_out, judged = (whole * cosines - own) / rest, sizes > 1
        threshold = _misfit_threshold(held_out[judged])
        return cls(unit(means), threshold), cosines, judged & (held_out < threshold)

    def misfits(self, dense: Floats, labels: Ints) -> Flags:
        return _cosines(dense, self.centres, labels) < self.threshold


def _misfit_threshold(cosines: Floats) -> float:
    """Below any cosine if the rows are no nearer their centres than chance, as when there is one cluster."""
    from scipy.stats import median_abs_deviation

    if not len(cosines) or (usual := float(np.median(cosines))) <= 0:
        return -2.0
    deviation = float(median_abs_deviation(cosines, scale="normal"))
    return min(tuning.MISFIT_SHARE * usual, usual - tuning.MISFIT_DEVIATIONS * deviation)


def _cosines(dense: Floats, centres: Floats, labels: Ints) -> Floats:
    cosines = np.empty(len(labels), np.float32)
    for block in blocks(len(labels), 4096):
        cosines[block] = np.einsum("ij,ij->i", unit(dense[block]), centres[labels[block]])
    return cosines.clip(-1, 1)


@dataclass(frozen=True)
class Model:
    """`axes` take a dense row to the space of `points`. `typicality` and `placement` are the fitted rows'."""

    space: Space
    classifier: Classifier
    misfit_detector: MisfitDetector
    tree: Tree
    axes: Floats
    typicality: Floats
    placement: Placement
    calibration: Calibration = dataclasses.field(default_factory=Calibration)

    @classmethod
    def fit(
        cls,
        features: Features,
        labels: Ints,
        *,
        linkage: Floats | None = None,
        ignored: Collection[str] = (),
    ) -> Self:
        """A model of clusters that were made some other way."""
        labels = largest_first(labels, features.copies)
        with repeatable_fit():
            embedding = Embedding(features, ignored)
            _, points = embedding.smoothed_for(int(labels.max()) + 1)
            return cls.of(embedding, Tree(labels, unit(points[: len(labels)]), features.copies, linkage))

    @classmethod
    def of(cls, embedding: Embedding, tree: Tree) -> Self:
        labels = tree.labels
        classifier, scores = Trainer(embedding).fit(membership(labels[embedding.sources]).toarray())
        misfit_detector, typicality, misfit = MisfitDetector.fit(embedding.rows.dense[: len(labels)], labels)
        calibration = Calibration.fit(embedding, labels)
        placement = Placement.of(labels, scores[: len(labels)], misfit, np.arange(len(labels)), calibration)
        axes = embedding.axes[:, : tree.points.shape[1]]
        return cls(
            embedding.space, classifier, misfit_detector, tree, axes, typicality, placement, calibration
        )

    @property
    def labels(self) -> Ints:
        return self.tree.labels

    @property
    def points(self) -> Floats:
        return self.tree.points

    @property
    def weights(self) -> dict[str, float]:
        return self.space.weights

    def affinities(self, features: Features) -> Floats:
        """Shape (rows, clusters): the scores that explanations break down."""
        return self.classifier.scores(self.space.embed(features))

    def place(self, features: Features, held: Ints | None = None) -> Placement:
        """Each row goes by its own features alone, or to its `held` cluster if that is not -1."""
        with repeatable():
            rows = self.space.embed(features)
            scores = self.classifier.scores(rows)
            labels = scores.argmax(axis=1)
            labels = labels if held is None else np.where(held >= 0, held, labels)
            misfit = self.misfit_detector.misfits(rows.dense, labels)
            nearest = self._nearest(rows.dense @ self.axes, labels)
            return Placement.of(labels, scores, misfit, nearest, self.calibration)

    def _nearest(self, points: Floats, labels: Ints) -> Ints:
        nearest = np.zeros(len(labels), np.int64)
        for cluster in np.unique(labels):
            newcomers, members = np.flatnonzero(labels == cluster), np.flatnonzero(self.labels == cluster)
            theirs = self.points[members].T
            for block in blocks(len(newcomers), 256):
                nearest[newcomers[block]] = members[(points[newcomers[block]] @ theirs).argmax(axis=1)]
        return nearest

    def compare(self, features: Features) -> list[Share]:
        """The terms of two rows' similarity."""
        pair = self.space.embed(features)
        return by_value(self.space.shares(pair.sparse.toarray().prod(axis=0), pair.dense.prod(axis=0)))

    def save(self, folder: Path) -> None:
        _write(folder, self)

    @classmethod
    def load(cls, folder: Path) -> Self:
        model: Self = _read(folder)
        return model


class Method(ABC):
    """A subclass is a frozen dataclass of its options. One with a `constraints` field can be steered."""

    name: ClassVar[str]
    uses_vectors: ClassVar[bool] = False
    """Whether `Features.vectors` is worth computing."""

    @property
    def ties_by_id(self) -> bool:
        """Whether rows must come in the order of their documents' ids, and not of their texts' digests."""
        return False

    @property
    def needs_all_senses(self) -> bool:
        """Whether the graph must hold each word's every sense, and not just the chosen one."""
        return False

    @abstractmethod
    def fit(self, features: Features, n_clusters: int | None, seed: int) -> Model:
        """Exactly `n_clusters` clusters, none empty; with None, as many as the data suggest."""


# The names in model.json belong to the format, and do not follow the code's.
_STORED_TYPES: dict[str, type] = {
    "Model": Model,
    "Space": Space,
    "SparseChannel": SparseChannel,
    "DenseChannel": DenseChannel,
    "Leak": WordEffects,
    "Scorer": Classifier,
    "Reach": MisfitDetector,
    "Tree": Tree,
    "Placement": Placement,
    "Calibration": Calibration,
}
_STORED_FIELDS = {
    "classifier": "scorer",
    "misfit_detector": "reach",
    "threshold": "floor",
    "ignored_effects": "leak",
}


def _write(folder: Path, value: Model) -> None:
    """Save as JSON and plain arrays, so that loading runs no code."""
    type_names = {kind: name for name, kind in _STORED_TYPES.items()}
    arrays: dict[str, Any] = {}

    def encode(part: Any) -> dict[str, Any]:
        if isinstance(part, np.ndarray):
            key = str(len(arrays))
            arrays[key] = np.ascontiguousarray(part)
            return {"@array": key}
        fields = {_STORED_FIELDS.get(f.name, f.name): getattr(part, f.name) for f in dataclasses.fields(part)}
        return {"@type": type_names[type(part)], **fields}

    folder.mkdir(parents=True, exist_ok=True)
    text = json.dumps({"format": FORMAT, "value": value}, default=encode)
    (folder / "model.json").write_text(text, encoding="utf-8")
    (folder / "arrays.safetensors").write_bytes(save(arrays))


def _read(folder: Path) -> Any:
    field_names = {stored: name for name, stored in _STORED_FIELDS.items()}

    def decode(part: dict[str, Any]) -> Any:
        if "@array" in part:
            return arrays[part["@array"]]
        if "@type" not in part:
            return part
        kind = _STORED_TYPES[part.pop("@type")]
        return kind(**{field_names.get(name, name): value for name, value in part.items()})

    remedy = "Cluster the store again."
    try:
        arrays = load_file(folder / "arrays.safetensors")
        saved = json.loads((folder / "model.json").read_text(encoding="utf-8"), object_hook=decode)
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise StoreError(f"Cannot read the model in {folder} ({error}). {remedy}") from error
    if saved["format"] != FORMAT:
        raise StoreError(f"The model in {folder} has format {saved['format']}, not {FORMAT}. {remedy}")
    return saved["value"]
