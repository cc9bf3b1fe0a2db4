"""Explanations in the shape that pages draw: a reason is a row of label, layer, view and value."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict

from kgcluster.explore.catalogue import Catalogue, Entry, Json
from kgcluster.workflow.explaining import Reason, brief_reasons, explain, explain_pair

Row = tuple[str, str, str, float]


def in_brief(catalogue: Catalogue, entries: Sequence[Entry]) -> dict[str, list[Row]]:
    found = brief_reasons(catalogue.workspace, catalogue.run, (entry.membership for entry in entries))
    return {identifier: _rows(reasons) for identifier, reasons in found.items()}


def in_full(catalogue: Catalogue, identifier: str) -> Json:
    """The evidence for the document's cluster (`why`), and for the runner-up (`whyNext`)."""
    explanation = explain(catalogue.workspace, catalogue.run, identifier)
    reasons = (_rows(evidence.reasons) for evidence in explanation.evidence)
    shown: Json = dict(zip(("why", "whyNext"), reasons, strict=False))
    if "whyNext" in shown:
        shown["next"] = catalogue.index[0, explanation.evidence[1].cluster]
    return shown | {"remarks": explanation.notes}


def likeness(catalogue: Catalogue, first: str, second: str) -> Json:
    pair = explain_pair(catalogue.workspace, catalogue.run, first, second)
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
