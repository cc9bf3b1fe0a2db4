"""A run that revises another: the same settings and documents, and all that the user has decided."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kgcluster.cluster.model import Model
from kgcluster.console import log
from kgcluster.features import Features, Ints, Selection
from kgcluster.ingest.workspace import Workspace
from kgcluster.records import FOREIGN_NOTE, NEW_THEME_NOTE, OFF_LENS_NOTE, Cluster, Membership, Run
from kgcluster.runs.fit import fill_in, new_run, store_run
from kgcluster.runs.models import label, model_for, placed_rows, run_features
from kgcluster.runs.sampling import place_the_rest, rows_to_fit


@dataclass
class Revision:
    """The placed documents of `run`, with `labels` for their rows, which the caller changes.

    A label that is the number of one of the run's clusters stands for that cluster. A row outside the
    `sample` may have -1, which leaves it to the model.
    """

    workspace: Workspace
    run: Run
    selection: Selection
    labels: Ints

    @classmethod
    def of(cls, workspace: Workspace, run: Run) -> "Revision":
        revision = cls(workspace, run, *placed_rows(workspace, run))
        # Copies share a row, and the user's word on one holds for all.
        moved = [member for member in run.memberships if member.moved]
        revision.labels[revision.rows(moved)] = [member.cluster for member in moved]
        return revision

    @cached_property
    def sample(self) -> Ints:
        """The rows that the model is fitted on. They hold some of each label, as the labels now are."""
        return rows_to_fit(self.selection, self.run, self.labels)

    @cached_property
    def features(self) -> Features:
        """Those of the `sample`."""
        if len(self.sample) == len(self.labels):
            return self.all_features
        return run_features(self.workspace, self.run, self.selection.only(self.sample))

    @cached_property
    def all_features(self) -> Features:
        return run_features(self.workspace, self.run, self.selection)

    def rows(self, members: Collection[Membership]) -> Ints:
        """-1 for one that is in no cluster."""
        row_of = dict(zip(self.selection.ids, self.selection.rows.tolist(), strict=True))
        return np.array([row_of.get(member.id, -1) for member in members], np.int64)

    def commit(self, *, renumber: bool, edited: Collection[int] = (), refreshed: Model | None = None) -> Run:
        """Store it as the current run. `edited` are the labels that a merge or a split has just made.

        With `renumber` the clusters go largest first and are labelled again, unless the user named them.
        Without it each keeps its number and its label. A refresh gives its model of the sample.
        """
        workspace, earlier, labels = self.workspace, self.run, self.labels[self.sample]
        model = refreshed or model_for(workspace, earlier, self.features, labels)
        numbers = model.labels if renumber else labels
        number_of = dict(zip(labels.tolist(), numbers.tolist(), strict=True))
        heirs = {number_of[c.number]: c for c in earlier.level() if c.number in number_of}
        names = {number: c.label for number, c in heirs.items() if c.renamed or not renumber}

        ids = [member.id for member in earlier.memberships]  # those with nothing to read too
        off_lens = frozenset(member.id for member in earlier.memberships if member.note == OFF_LENS_NOTE)
        everyone = replace(self.selection, ids=ids, rows=self.rows(earlier.memberships), off_lens=off_lens)
        run = self._successor(dict(zip(ids, np.append(self.labels, -1)[everyone.rows].tolist(), strict=True)))
        if refreshed:
            run.options["refresh"] = True
        selection = everyone.only(self.sample)
        fitted = fill_in(run, selection, self.features, model, names, numbers)
        label(workspace, run, selection, self.features, model.typicality)
        for cluster in run.level():
            source = heirs.get(cluster.number, Cluster(cluster.number))
            cluster.renamed, cluster.edited = source.renamed, source.edited
        for number in edited:
            run.cluster(number_of[number]).edited = True
        if selection is not everyone:
            held = np.array([number_of.get(each, -1) for each in self.labels.tolist()])
            fitted = fitted.holding(everyone, held)
            fitted = place_the_rest(workspace, run, fitted, everyone, renumber=renumber)
        _keep_marks(run, earlier)
        store_run(workspace, run, fitted)
        return run

    def _successor(self, clusters: Mapping[str, int]) -> Run:
        earlier = self.run
        fresh = new_run(self.workspace, earlier.method, earlier.seed, earlier.encoder)
        steering = earlier.steering.held_by(clusters)
        if steering != earlier.steering:
            log.warning("This edit goes against some links or examples, so the new run has none of those.")
        return replace(
            earlier,
            number=fresh.number,
            started=fresh.started,
            resources=fresh.resources,
            lacking=fresh.lacking,
            fingerprint="",
            options={name: value for name, value in earlier.options.items() if name not in ("k", "refresh")},
            steering=steering,
            revision_of=earlier.number,
            size=0,
            renamings=[],
        )


def _keep_marks(run: Run, earlier: Run) -> None:
    """What a membership says of how its document got there, which no model knows."""
    for member, before in zip(run.memberships, earlier.memberships, strict=True):
        member.added, member.moved = before.added, before.moved
        if before.moved:
            member.score, member.note = 1.0, ""
        elif before.note.startswith((NEW_THEME_NOTE, FOREIGN_NOTE)):
            member.score, member.note = before.score, before.note
