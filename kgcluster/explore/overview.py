"""All that a page knows when it opens: the run, its clusters, and the documents on its map."""

from collections.abc import Sequence

import numpy as np

from kgcluster.explore.breakdown import Metadata
from kgcluster.explore.catalogue import Catalogue, Entry, Json
from kgcluster.explore.layout import spacing
from kgcluster.explore.reasons import in_brief
from kgcluster.kg import documents
from kgcluster.kg.run_writer import MARKS

MOST_DOCUMENTS = 6000
TEXT_BYTES = 4_000_000
_METADATA_CHARACTERS, _SHORTEST_VALUE = 1_000_000, 24
OPENING = 240
# A typical document is the first that a reader opens, so it keeps this many times the text of the others.
_TYPICAL_SHARE = 8


def overview(catalogue: Catalogue, metadata: Metadata, title: str, *, live: bool) -> Json:
    """A `live` page has a server to ask, so it holds just the opening of each text."""
    run, sample = catalogue.run, catalogue.sample(MOST_DOCUMENTS)
    limits = [OPENING] * len(sample) if live else _text_limits(catalogue, sample)
    cards = {entry.id: catalogue.card(entry, limit) for entry, limit in zip(sample, limits, strict=True)}
    placed = [entry for entry in sample if entry.homes]
    places = catalogue.places(placed)
    for entry, (x, y) in zip(placed, places.tolist(), strict=True):
        cards[entry.id] |= {"x": round(x, 4), "y": round(y, 4)}
    if not live:
        for identifier, why in in_brief(catalogue, placed).items():
            cards[identifier]["why"] = why
        limit = max(_METADATA_CHARACTERS // max(len(cards) * len(metadata.names), 1), _SHORTEST_VALUE)
        for identifier, card in cards.items():
            card["metadata"] = metadata.of(identifier, limit)

    breakdowns = metadata.breakdowns()
    clusters = [
        {
            "level": cluster.level,
            "number": cluster.number,
            "label": cluster.label,
            "size": cluster.size,
            "parent": None if cluster.parent is None else catalogue.index[cluster.level - 1, cluster.parent],
            "cohesion": cluster.cohesion,
            "breakdown": breakdowns[index],
            **{kind: [mark.label for mark in getattr(cluster, kind)] for kind in MARKS},
        }
        for index, cluster in enumerate(run.clusters)
    ]
    return {
        "title": title,
        "live": live,
        "run": {
            "number": run.number,
            "method": run.method,
            "date": run.started.date().isoformat(),
            "size": len(run.memberships),
            "flagged": sum(bool(membership.note) for membership in run.memberships),
            "language": catalogue.workspace.language.code,
            "weights": sorted(run.weights.items(), key=lambda item: -item[1]),
            "breakdown": breakdowns[None],
        },
        "columns": metadata.names,
        "levels": run.levels,
        "clusters": clusters,
        "documents": list(cards.values()),
        "spacing": spacing(places),
        "notes": _notes(catalogue, metadata, list(cards.values()), live),
    }


def _text_limits(catalogue: Catalogue, sample: Sequence[Entry]) -> list[int]:
    """The most characters that each text may keep, if all are to fit in `TEXT_BYTES`."""
    texts = (documents.text_of(catalogue.store, entry.id) for entry in sample)
    lengths, sizes = np.array([(len(text), len(text.encode())) for text in texts]).T
    shares = np.array([_TYPICAL_SHARE if entry.typical else 1 for entry in sample])
    limit = int(lengths.max())
    while limit > OPENING and sizes @ np.minimum(limit * shares / np.maximum(lengths, 1), 1) > TEXT_BYTES:
        limit = max(int(limit * 0.95), OPENING)
    limits: list[int] = (limit * shares).tolist()
    return limits


def _notes(catalogue: Catalogue, metadata: Metadata, cards: Sequence[Json], live: bool) -> list[str]:
    """What the page leaves out."""
    notes = []
    if len(cards) < len(catalogue.entries):
        notes.append(
            f"{'The map shows' if live else 'This report holds'} a sample of {len(cards):,} of the "
            f"{len(catalogue.entries):,} documents: each cluster's most typical, and others at random in "
            "proportion to its size. Sizes and metadata count them all."
        )
    if not live and (cut := [len(card["text"]) for card in cards if "length" in card]):
        notes.append(f"Long texts are cut: {len(cut):,} of them, after {min(cut):,} characters or more.")
    if metadata.left_out:
        notes.append(f"These metadata columns are left out: {', '.join(metadata.left_out)}.")
    return notes
