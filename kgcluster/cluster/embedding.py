"""The rows of one fit: where they lie, and which are nearest."""

from collections.abc import Collection
from functools import cached_property
from hashlib import sha256

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster import tuning
from kgcluster.cluster.neighbours import nearest, neighbour_graph, smoothed
from kgcluster.cluster.space import TINY, Rows, Space, principal_axes, unit
from kgcluster.cluster.weights import weigh
from kgcluster.features import Features, Floats, Ints


class Embedding:
    """All that can be computed before the number of clusters is known.

    There is a point for each row, then further ones for texts with many copies; `sources` gives each one's
    row. `rows` are the points in `space`, and `reduced` is their dense part along its principal `axes`.
    """

    def __init__(self, features: Features, ignored: Collection[str] = ()) -> None:
        self.space = Space.fit(features, weigh(features, ignored), ignored)
        rows = self.space.embed(features)
        self.axes = principal_axes(rows.dense, tuning.DIMENSIONS)
        self.size, self.sources = len(features), _sources(features.copies)
        self.neighbours = _copies_first(_neighbours(features, rows), self.sources)
        if len(self.sources) > self.size:
            rows = Rows(rows.sparse[self.sources], rows.dense[self.sources])
        self.rows, self.reduced = rows, rows.dense @ self.axes

    @cached_property
    def uncentred(self) -> Floats:
        """The points as unit vectors, with what the whole corpus shares put back.

        Centring takes a dominant theme to the origin, from where its parts point every way. Here they agree.
        """
        parts = []
        for channel in self.space.dense:
            # The channel scaled its centred vectors back to length one, so its centre is scaled as much.
            shared = max(float(channel.centre @ channel.centre), TINY)
            odds = min(shared / max(1 - shared, TINY), tuning.MAX_SHARED_ODDS)
            parts.append(channel.centre * (channel.weight * odds / shared) ** 0.5)
        centre = np.concatenate(parts)
        along = centre @ self.axes
        across = np.full((len(self.reduced), 1), np.linalg.norm(centre - self.axes @ along))
        return unit(np.hstack([self.reduced + along, across], dtype=np.float32))

    def smoothed_for(self, count: int) -> tuple[csr_array, Floats]:
        """The neighbour graph for `count` clusters, and the points smoothed over it.

        A row's neighbours stay well short of a mean cluster's size, so that they can all be in its own.
        """
        mean_size = self.size // count
        graph = neighbour_graph(
            self.neighbours[:, : max(min(mean_size // 2, tuning.MIN_NEIGHBOURS), mean_size // 4)]
        )
        dimensions = np.clip(2 * count, tuning.MIN_DIMENSIONS, tuning.MAX_DIMENSIONS)
        return graph, smoothed(self.reduced[:, :dimensions], graph)


def _neighbours(features: Features, rows: Rows) -> Ints:
    """They are most of a large fit, and the same for another k or after an edit."""
    count = min(len(features) - 1, tuning.MAX_NEIGHBOURS)
    if not features.remembered or len(features) < tuning.MIN_REMEMBERED_ROWS:
        return nearest(rows, count)
    key = sha256(f"{count} {tuning.MAX_EXACT_ROWS}".encode())
    for part in (rows.dense, rows.sparse.data, rows.sparse.indices, rows.sparse.indptr):
        key.update(part.data)
    return features.remembered(key.hexdigest(), lambda: nearest(rows, count).astype(np.int32))


def _sources(copies: Ints) -> Ints:
    """Each row, and again for each copy of a much-copied one.

    One text stands for a quarter of the rows at most, so that the rest still count; all, for as many again.
    """
    relative = copies / np.median(copies)
    further = np.where(relative >= tuning.MIN_COPIES, np.minimum(relative - 1, len(copies) / 4), 0)
    further *= len(copies) / max(further.sum(), len(copies))
    rows = np.arange(len(copies))
    return np.concatenate([rows, rows.repeat(further.astype(np.int64))])


def _copies_first(neighbours: Ints, sources: Ints) -> Ints:
    """The rows' neighbours, for points. A point's nearest are its own copies, on either side in a ring."""
    found = neighbours[sources]
    width = found.shape[1]
    steps = np.arange(2, width + 2) // 2 * (-1) ** np.arange(width)
    for row in np.flatnonzero(np.bincount(sources) > 1):
        ring = np.flatnonzero(sources == row)
        own = ring[(np.arange(len(ring))[:, None] + steps[: len(ring) - 1]) % len(ring)]
        found[ring] = np.hstack([own, found[ring]])[:, :width]
    return found
