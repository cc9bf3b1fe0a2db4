"""A run's fitted model, tied to the run's own cluster numbers and to the texts that it was fitted on."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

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
    """`numbers` gives the run's number for each of the model's clusters. The other arrays have an item
    for each fitted row: its text's digest, and its finer cluster or -1.
    """

    model: Model
    numbers: Ints
    digests: NDArray[np.bytes_]
    subclusters: Ints

    @classmethod
    def of(cls, model: Model, selection: Selection, labels: Ints, subclusters: Ints) -> Self:
        numbers = np.zeros(int(model.labels.max()) + 1, dtype=np.int64)
        numbers[model.labels] = labels
        return cls(model, numbers, np.array(selection.digests, dtype=np.bytes_), subclusters)

    def fitted_rows(self, digests: Sequence[str]) -> Ints:
        """Each text's row in the model, or -1."""
        wanted = np.array(digests, dtype=self.digests.dtype)
        order = np.argsort(self.digests, kind="stable")  # linear time, as they are usually sorted
        rows = order[np.searchsorted(self.digests, wanted, sorter=order).clip(max=len(order) - 1)]
        return np.where(self.digests[rows] == wanted, rows, -1)

    def placement(self, selection: Selection, features: Features) -> Placement:
        """By the model's own cluster numbers. A text that it was fitted on stays where it was."""
        rows = self.fitted_rows(selection.digests)
        fitted = self.model.placement
        columns = {name: np.array(values[rows]) for name, values in vars(fitted).items()}
        if (unseen := rows < 0).any():
            for name, values in vars(self.model.place(features)).items():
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
            np.savez(
                draft / "rows.npz", numbers=self.numbers, digests=self.digests, subclusters=self.subclusters
            )

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / "rows.npz") as rows:
            return cls(Model.load(folder / "model"), **rows)
