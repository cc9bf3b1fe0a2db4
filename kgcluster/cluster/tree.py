"""Coarser and finer clusters than a run's own."""

from dataclasses import dataclass

import numpy as np

from kgcluster.cluster.arrays import centroids, largest_first, repeatable
from kgcluster.cluster.features import Floats, Ints
from kgcluster.cluster.partition import after_merges, cut, divide, ward
from kgcluster.errors import InputError

# A level has at least this many times the clusters of the one above it.
_LEVEL_STEP = 2
_SMALLEST_MEAN_SIZE = 10


def check_count(count: int, rows: int) -> None:
    if not 1 <= count <= rows:
        raise InputError(
            f"Cannot make {count} clusters of {rows} distinct documents. Choose from 1 to {rows}."
        )


@dataclass(frozen=True)
class Tree:
    """Nested partitions. Above the run's, clusters merge by Ward's rule; below it, they are bisected.

    A method that has a SciPy `linkage` of its own, of which `labels` is a cut, is followed instead.
    """

    labels: Ints
    points: Floats
    copies: Ints
    linkage: Floats | None = None

    @property
    def n_clusters(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def levels(self) -> list[int]:
        """A few cuts, coarse to fine: the run's, up to two above it, and one below if it has the rows."""
        levels = [self.n_clusters]
        # costs[k - 1] is what going from k + 1 clusters to k costs. A good level comes before a leap.
        costs = self._ward()[1][::-1] + 1e-9
        while len(levels) < 3 and levels[0] >= 2 * _LEVEL_STEP:
            options = np.arange(max(2, int(np.sqrt(levels[0]) / 2) + 1), levels[0] // _LEVEL_STEP + 1)
            levels.insert(0, int(options[(costs[options - 2] / costs[options - 1]).argmax()]))
        finer = self.n_clusters * _LEVEL_STEP
        if finer * _SMALLEST_MEAN_SIZE <= len(self.labels):
            levels.append(finer)
        return levels

    def cut(self, count: int) -> Ints:
        """A label for each row, from 0 to `count` - 1, largest cluster first."""
        check_count(count, len(self.labels))
        if count == self.n_clusters:
            return self.labels
        with repeatable():
            if self.linkage is not None:
                labels = cut(self.linkage, count)
            elif count < self.n_clusters:
                labels = after_merges(self._ward()[0], count)[self.labels]
            else:
                labels = divide(self.points, self.labels, count)
        return largest_first(labels, self.copies)

    def _ward(self) -> tuple[Ints, Floats]:
        return ward(centroids(self.points, self.labels), np.bincount(self.labels))
