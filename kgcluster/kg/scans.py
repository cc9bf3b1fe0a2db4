"""Reading many values at once, as text. As CSV they come twice as fast, and other threads run meanwhile."""

import csv
import io
from collections.abc import Iterator
from typing import Any

import pyoxigraph as ox

from kgcluster.kg.store import Store
from kgcluster.kg.terms import GRAPH
from kgcluster.readers import MAX_DOCUMENT_CHARACTERS

_PAIRS = "SELECT ?subject ?value WHERE { GRAPH ?graph { ?subject property: ?value } %s }"
_NOT_THE_USERS = "FILTER (!STRSTARTS(STR(?graph), STR(own:)))"


def text_rows(answer: ox.QuerySolutions) -> Iterator[list[str]]:
    """The variables, then each solution."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    data = io.BytesIO(answer.serialize(format=ox.QueryResultsFormat.CSV) or b"")
    return csv.reader(io.TextIOWrapper(data, "utf-8", newline=""))


def scan(store: Store, property_: ox.NamedNode, graph: ox.NamedNode | None = None) -> Iterator[list[str]]:
    """The subject and the value of each quad that `Store.quads` would give."""
    answer: Any = store.graph.query(
        _PAIRS % (_NOT_THE_USERS if graph is None and store.manifest.own_graphs else ""),
        prefixes={"property": property_.value, "own": GRAPH.iri},
        named_graphs=graph and [graph],
    )
    rows = text_rows(answer)
    next(rows)
    return rows
