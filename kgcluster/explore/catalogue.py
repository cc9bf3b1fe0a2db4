"""A run's documents as pages show them: their order, a fair sample, their places and their reasons."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from kgcluster.cluster.space import Rows
from kgcluster.explain.explanations import Reason
from kgcluster.explore.layout import lay_out
from kgcluster.features import Floats
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.terms import digest
from kgcluster.queries.views import select
from kgcluster.records import Membership, Run
from kgcluster.runs.models import explainer, run_features

Json = dict[str, Any]


class Entry(NamedTuple):
    """`homes` are indexes into the run's clusters, coarse to fine. `row` is the model's, or -1."""

    membership: Membership
    homes: list[int]
    row: int
    typical: bool

    @property
    def id(self) -> str:
        return self.membership.id


class Catalogue:
    def __init__(self, workspace: Workspace, run: Run) -> None:
        self.workspace = workspace
        self.store = workspace.store
        self.run = run
        self.explainer = explainer(workspace, run)
        self.fitted = self.explainer.fitted
        self.index = {(cluster.level, cluster.number): index for index, cluster in enumerate(run.clusters)}
        self.entries = self._typical_first()

    @cached_property
    def positions(self) -> dict[str, int]:
        return {entry.id: position for position, entry in enumerate(self.entries)}

    def sample(self, most: int) -> list[Entry]:
        """At random, by the ids alone: to favour typical documents would flatter the clusters."""
        return sorted(self.entries, key=lambda entry: digest(entry.id))[:most]

    def placeable(self, entries: Iterable[Entry]) -> list[Entry]:
        """Those in a cluster, unless their text has been emptied since this run."""
        return [e for e in entries if e.homes and documents.digest_of(self.store, e.id) != documents.NO_TEXT]

    def places(self, placed: Sequence[Entry]) -> Floats:
        """Where these documents go on the map, by their features as the run weighs them."""
        selection = select(self.store, [entry.id for entry in placed])
        rows = self.fitted.model.space.embed(run_features(self.workspace, self.run, selection))
        return lay_out(Rows(rows.sparse[selection.rows], rows.dense[selection.rows]))

    def card(self, entry: Entry, limit: int | None = None) -> Json:
        """A document as pages show it, with at most `limit` characters of its text."""
        membership, text = entry.membership, documents.text_of(self.store, entry.id)
        card: Json = {"id": entry.id, "homes": entry.homes, "score": membership.score, "text": text[:limit]}
        optional = {
            "row": self.positions.get(entry.id),
            "moved": membership.moved or None,
            "length": len(text) if len(card["text"]) < len(text) else None,
            "next": None if membership.runner_up is None else self.index.get((0, membership.runner_up)),
            "note": membership.note or None,
            "added": membership.added or None,
        }
        return card | {name: value for name, value in optional.items() if value is not None}

    def _typical_first(self) -> list[Entry]:
        """Those that are in no cluster come last."""
        memberships, typicality = self.run.memberships, self.fitted.model.typicality
        texts = documents.digests_of(self.store, [membership.id for membership in memberships])
        rows = self.fitted.fitted_rows(list(texts.values())).tolist()
        rank = {i: rank for cluster in self.run.level() for rank, i in enumerate(cluster.typical)}
        entries = [
            Entry(membership, [self.index[c.level, c.number] for c in homes], row, membership.id in rank)
            for membership, homes, row in zip(memberships, self.run.homes(memberships), rows, strict=True)
        ]

        def order(entry: Entry) -> tuple[bool, float, float, float]:
            closeness = typicality[entry.row] if entry.row >= 0 else -np.inf
            return not entry.homes, rank.get(entry.id, np.inf), -closeness, -entry.membership.score

        return sorted(entries, key=order)


# Explanations as pages draw them: a reason is a row of label, layer, view and value.

Row = tuple[str, str, str, float]


def in_brief(catalogue: Catalogue, entries: Sequence[Entry]) -> dict[str, list[Row]]:
    """The first get the fullest reasons, so the clusters take turns, each with its most typical first."""
    seen: dict[int, Iterator[int]] = defaultdict(count)
    in_turn = sorted(entries, key=lambda entry: next(seen[entry.membership.cluster]))
    found = catalogue.explainer.in_brief(entry.membership for entry in in_turn)
    return {identifier: _rows(reasons) for identifier, reasons in found.items()}


def in_full(catalogue: Catalogue, identifier: str) -> Json:
    """The evidence for the document's cluster (`why`), and for the runner-up (`whyNext`)."""
    explanation = catalogue.explainer.document(identifier)
    reasons = (_rows(evidence.reasons) for evidence in explanation.evidence)
    shown: Json = dict(zip(("why", "whyNext"), reasons, strict=False))
    if "whyNext" in shown:
        shown["next"] = catalogue.index[0, explanation.evidence[1].cluster]
    return shown | {
        "verdict": explanation.summary,
        "sentence": explanation.sentence,
        "remarks": explanation.notes,
    }


def likeness(catalogue: Catalogue, first: str, second: str) -> Json:
    pair = catalogue.explainer.pair(first, second)
    layers = {
        part: [{"name": one.name, "value": one.value, "reasons": _rows(one.reasons)} for one in group]
        for part, group in (("layers", pair.layers), ("vector", pair.vector))
    }
    return layers | {
        "similarity": pair.similarity,
        "events": [asdict(match) for match in pair.events],
        "paths": [[step.label for step in path.steps] for path in pair.paths],
        "remarks": pair.notes,
    }


def _rows(reasons: Iterable[Reason]) -> list[Row]:
    def view(reason: Reason) -> str:
        return "" if reason.view == "terms" or reason.layer == "dense" else reason.view

    return [(reason.label, reason.layer, view(reason), round(reason.value, 4)) for reason in reasons]
