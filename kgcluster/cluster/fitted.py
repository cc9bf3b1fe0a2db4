"""A run's fitted model, tied to the run's own cluster numbers and to the texts that it was fitted on."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from kgcluster.cluster.model import Model, Placement
from kgcluster.features import Features, Ints, Selection
from kgcluster.files import written_whole
from kgcluster.records import OFF_LENS_NOTE, Membership

NO_TEXT_NOTE = "no text"
MISFIT_NOTE = "fits no cluster well"


def unplaced(identifier: str, selection: Selection) -> Membership:
    """That of a document that has no row."""
    return Membership(identifier, note=OFF_LENS_NOTE if identifier in selection.off_lens else NO_TEXT_NOTE)


@dataclass(frozen=True)
class FittedRun:
    """`numbers` gives the run's number for each of the model's clusters. The next two arrays have an item
    for each fitted row: its text's digest, and its finer cluster or -1.

    The `held` texts were left out of a sample, but have a cluster already: `held_in`, by the model's numbers.
    """

    model: Model
    numbers: Ints
    digests: NDArray[np.bytes_]
    subclusters: Ints
    held: NDArray[np.bytes_] = field(default_factory=lambda: np.empty(0, np.bytes_))
    held_in: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    @classmethod
    def of(cls, model: Model, selection: Selection, labels: Ints, subclusters: Ints) -> Self:
        numbers = np.zeros(int(model.labels.max()) + 1, dtype=np.int64)
        numbers[model.labels] = labels
        return cls(model, numbers, np.array(selection.digests, dtype=np.bytes_), subclusters)

    def holding(self, selection: Selection, numbers: Ints) -> Self:
        """With the selection's other rows held in the clusters of these `numbers`. -1 leaves a row free."""
        rows = (numbers >= 0) & (self.fitted_rows(selection.digests) < 0)
        held = np.array(selection.digests, dtype=np.bytes_)[rows]
        return replace(self, held=held, held_in=_positions(numbers[rows], self.numbers))

    def fitted_rows(self, digests: Sequence[str]) -> Ints:
        """Each text's row in the model, or -1."""
        return _positions(np.array(digests, dtype=np.bytes_), self.digests)

    def placement(self, selection: Selection, features: Features) -> Placement:
        """By the model's own cluster numbers. A text that it was fitted on, or holds, stays where it was."""
        rows = self.fitted_rows(selection.digests)
        fitted = self.model.placement
        columns = {name: np.array(values[rows]) for name, values in vars(fitted).items()}
        if (unseen := rows < 0).any():
            places = _positions(np.array(selection.digests, dtype=np.bytes_), self.held)
            for name, values in vars(self.model.place(features, np.append(self.held_in, -1)[places])).items():
                columns[name][unseen] = values[unseen]
        return replace(fitted, **columns)

    def memberships(self, selection: Selection, features: Features) -> Iterator[Membership]:
        placement = self.placement(selection, features)
        clusters = self.numbers[placement.clusters].tolist()
        scores = placement.confidence[:, 0].tolist()
        subclusters = self.subclusters[placement.nearest].tolist()
        for identifier, row in zip(selection.ids, selection.rows.tolist(), strict=True):
            if row < 0:
                yield unplaced(identifier, selection)
                continue
            off_lens = OFF_LENS_NOTE if identifier in selection.off_lens else ""
            best, *others = clusters[row]
            yield Membership(
                identifier,
                cluster=best,
                score=round(scores[row], 3),
                runner_up=others[0] if others else None,
                subcluster=subclusters[row] if subclusters[row] >= 0 else None,
                note=MISFIT_NOTE if placement.misfit[row] else off_lens,
            )

    def save(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)  # that of a run which never reached the graph
        with written_whole(folder) as draft:
            draft.mkdir()
            self.model.save(draft / "model")
            rows = {name: values for name, values in vars(self).items() if name != "model"}
            np.savez(draft / "rows.npz", **rows)

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "rows.npz") as rows:
            return cls(Model.load(folder / "model"), **rows)


def _positions(wanted: NDArray[Any], among: NDArray[Any]) -> Ints:
    """Where each item is, or -1."""
    if not len(among):
        return np.full(len(wanted), -1)
    order = np.argsort(among, kind="stable")  # linear time, as digests are usually sorted
    places = order[np.searchsorted(among, wanted, sorter=order).clip(max=len(order) - 1)]
    return np.where(among[places] == wanted, places, -1)
