"""The one page of the report and the explorer, with its data, styles and scripts in a single text.

As a report it is one HTML file that needs no server and no network.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import jinja2
import numpy as np

from kgcluster.explore.catalogue import Catalogue, Entry, Json, in_brief
from kgcluster.explore.facets import Facets
from kgcluster.explore.layout import spacing
from kgcluster.explore.word_search import ACCENTS
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.run_graph import MARKS
from kgcluster.kg.search_index import UNSPACED
from kgcluster.records import Run
from kgcluster.runs.fit import OTHER
from kgcluster.runs.new_themes import by_theme
from kgcluster.runs.summarising import Summariser

_ASSETS = Path(__file__).parent / "assets"
_SHARED_SCRIPTS = (
    *(
        "dom",
        "data",
        "address",
        "place",
        "words",
        "finding",
        "colours",
        "labels",
        "picture",
        "gestures",
        "map",
    ),
    *("tree", "timeline", "filters", "lists", "reasons", "breakdowns", "panels", "summary"),
)
_LIVE_SCRIPTS = ("live", "runs", "crossing", "edits", "graph", "reading", "pair", "queries", "editor")


def render(data: Json) -> str:
    live = data["live"]
    script = _read("js", (*_SHARED_SCRIPTS, *(_LIVE_SCRIPTS if live else ()), "app"))
    policy = {
        "default-src": "'none'",
        "script-src": _hash(script),
        "style-src": "'unsafe-inline'",
        "img-src": "data:",
        "connect-src": "'self'" if live else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(_read("html", ["page"])).render(
        title=data["title"],
        live=live,
        edit=data.get("edit"),
        policy="; ".join(f"{directive} {sources}" for directive, sources in policy.items()),
        style=_read("css", ("page", "summary", *(["live"] if live else ()))),
        # With no "<" in it, no text can end the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        script=script,
    )


def _read(extension: str, names: Iterable[str]) -> str:
    return "\n".join((_ASSETS / f"{name}.{extension}").read_text(encoding="utf-8") for name in names)


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"


def report_page(workspace: Workspace, run: Run, title: str) -> str:
    """`title` serves if the store has no folder."""
    catalogue, folder = Catalogue(workspace, run), workspace.store.folder
    title = folder.resolve().stem if folder else title
    return render(overview(catalogue, Facets(catalogue), title, live=False))


def write_report(workspace: Workspace, run: Run, path: Path) -> None:
    path.write_text(report_page(workspace, run, path.stem), encoding="utf-8", errors="replace", newline="\n")


@dataclass(frozen=True)
class InlineReport:
    """The report in a sandboxed frame, from which it cannot reach the notebook."""

    page: str = field(repr=False)
    height: int

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links would lead to the notebook's address.
        page = html.escape(self.page.replace("<head>", '<head><base href="about:srcdoc">', 1))
        style = f"width: 100%; height: {int(self.height)}px; border: 0"
        return f'<iframe sandbox="allow-scripts allow-downloads" style="{style}" srcdoc="{page}"></iframe>'


# The page's data: the run, its clusters, and the documents on its map.

MOST_DOCUMENTS = 6000
TEXT_BYTES = 4_000_000
_METADATA_CHARACTERS, _SHORTEST_VALUE = 1_000_000, 24
OPENING = 240
# A typical document is the first that a reader opens, so it keeps this many times the text of the others.
_TYPICAL_SHARE = 8
_MOST_SUMMARIES = 40  # each reads up to 500 documents' graphs
_EXAMPLES = 5  # of a new theme, which a sample might miss


def overview(catalogue: Catalogue, facets: Facets, title: str, *, live: bool) -> Json:
    """A `live` page has a server to ask, so it holds just the opening of each text."""
    run, drawn = catalogue.run, catalogue.sample(MOST_DOCUMENTS)
    new_themes = by_theme(entry.membership for entry in catalogue.entries)
    held = {entry.id for entry in drawn} | {m.id for own in new_themes.values() for m in own[:_EXAMPLES]}
    sample = [entry for entry in catalogue.entries if entry.id in held or entry.typical]
    limits = [OPENING] * len(sample) if live else _text_limits(catalogue, sample)
    cards = {entry.id: catalogue.card(entry, limit) for entry, limit in zip(sample, limits, strict=True)}
    placed = catalogue.placeable(drawn)
    places = catalogue.places(placed) if placed else np.zeros((0, 2))
    for entry, (x, y) in zip(placed, places.tolist(), strict=True):
        cards[entry.id] |= {"x": round(x, 4), "y": round(y, 4)}
    if not live:
        for identifier, why in in_brief(catalogue, [entry for entry in sample if entry.homes]).items():
            cards[identifier]["why"] = why
        limit = max(_METADATA_CHARACTERS // max(len(cards) * len(facets.names), 1), _SHORTEST_VALUE)
        for identifier, card in cards.items():
            card["metadata"] = facets.of(identifier, limit)
    return {
        "title": title,
        "live": live,
        "run": {
            "number": run.number,
            "method": run.method,
            "lens": run.outlook,
            "date": run.started.date().isoformat(),
            "size": len(run.memberships),
            "added": sum(membership.added for membership in run.memberships),
            "language": catalogue.workspace.language.code,
            "weights": sorted(run.weights.items(), key=lambda item: -item[1]),
        },
        "levels": run.levels,
        "clusters": _described(catalogue),
        # Every document has a row, sampled or not, so that the page can count and filter them all.
        "homes": [entry.homes[-1] for entry in catalogue.entries if entry.homes],
        "flagged": [row for row, entry in enumerate(catalogue.entries) if entry.membership.note],
        "newThemes": [
            {"label": label, "rows": [catalogue.positions[member.id] for member in members]}
            for label, members in new_themes.items()
        ],
        "columns": facets.names,
        "breakdowns": facets.breakdowns(),
        "timeline": facets.timeline,
        "documents": list(cards.values()),
        "sampled": len(drawn) < len(catalogue.entries),
        "spacing": spacing(places),
        "characters": {"unspaced": UNSPACED, "accents": ACCENTS},
        "notes": _notes(catalogue, list(cards.values()), live) + facets.notes,
    }


def _described(catalogue: Catalogue) -> list[Json]:
    run = catalogue.run
    summarise = Summariser(catalogue.workspace, run.number)
    summarise.take(run)
    largest = sorted(run.level(), key=lambda cluster: -cluster.size)[:_MOST_SUMMARIES]
    return [
        {
            "level": cluster.level,
            "number": cluster.number,
            "label": cluster.label,
            "size": cluster.size,
            "parent": None if cluster.parent is None else catalogue.index[cluster.level - 1, cluster.parent],
            "cohesion": cluster.cohesion,
            "isRest": cluster.renamed and cluster.label == OTHER,
            "summary": asdict(summarise(cluster)) if cluster in largest else None,
            **{kind: [mark.label for mark in getattr(cluster, kind)] for kind in MARKS},
        }
        for cluster in run.clusters
    ]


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


def _notes(catalogue: Catalogue, cards: Sequence[Json], live: bool) -> list[str]:
    """What the page leaves out."""
    notes = []
    if not live and len(cards) < len(catalogue.entries):
        notes.append(
            f"This report holds the texts of {len(cards):,} of the {len(catalogue.entries):,} documents: a "
            "random sample, and each cluster's most typical. Sizes, trends and breakdowns count them all."
        )
    if not live and (cut := [len(card["text"]) for card in cards if "length" in card]):
        notes.append(f"Long texts are cut: {len(cut):,} of them, after {min(cut):,} characters or more.")
    return notes
