"""One query's answer, in the format asked for and within a size. This runs in a worker's process."""

import io
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

import pyoxigraph as ox
from werkzeug.datastructures import MIMEAccept
from werkzeug.http import parse_accept_header

from kgcluster.errors import KgclusterError, QueryError
from kgcluster.kg import documents
from kgcluster.kg.run_reader import current_number
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import PREFIXES, SKOS, compact
from kgcluster.queries import running
from kgcluster.queries.packaged import packaged_queries

MEGABYTE = 1 << 20
_TABLE_ROWS, _LONGEST_CELL = 1000, 2000
_RESULT_TYPES = (
    "application/sparql-results+json",
    "application/sparql-results+xml",
    "text/csv",
    "text/tab-separated-values",
    "application/json",
    "application/xml",
)
_GRAPH_TYPES = (
    "text/turtle",
    "application/n-triples",
    "application/rdf+xml",
    "application/ld+json",
    "application/n-quads",
    "application/trig",
)


class LimitError(KgclusterError):
    def __str__(self) -> str:
        limit, option = self.args
        return (
            f"The query was stopped at the limit of {limit}. Narrow it, add a LIMIT, "
            f"or start the server with a higher {option}."
        )


class FormatError(KgclusterError):
    """The client accepts none of the formats that the answer can have."""


@dataclass(frozen=True)
class Question:
    """`as_table` asks for the editor's rows. `packaged` names the query whose parameters `bindings` fill."""

    text: str
    accept: str = ""
    default_graphs: Sequence[str] = ()
    named_graphs: Sequence[str] = ()
    packaged: str = ""
    bindings: Mapping[str, str] = field(default_factory=dict)
    as_table: bool = False


class Answer(NamedTuple):
    body: bytes
    media_type: str


class _Bounded(io.BytesIO):
    def __init__(self, most: int) -> None:
        super().__init__()
        self._most = most

    def write(self, data: Any) -> int:
        if self.tell() + len(data) > self._most:
            raise LimitError(f"{self._most / MEGABYTE:.4g} MB of results", "--max-result")
        return super().write(data)


def answer(store: Store, question: Question, most_bytes: int) -> Answer:
    query = replace(running.checked(question.text), packaged=packaged_queries().get(question.packaged))
    output = _Bounded(most_bytes)
    with running.reporting_faults():
        results = running.run(store, query, question.bindings, **_dataset(question))
        if question.as_table:
            media_type = "application/json"
            output.write(json.dumps(_table(store, results)).encode())
        elif isinstance(results, ox.QueryTriples):
            media_type = _negotiate(question.accept, _GRAPH_TYPES)
            ox.serialize(results, output, ox.RdfFormat.from_media_type(media_type), prefixes=PREFIXES)
        else:
            media_type = _negotiate(question.accept, _RESULT_TYPES)
            results.serialize(output, ox.QueryResultsFormat.from_media_type(media_type))
    return Answer(output.getvalue(), media_type)


def _dataset(question: Question) -> dict[str, list[ox.NamedNode]]:
    """The protocol's dataset, if there is one, takes the place of the query's whole."""
    if not (question.default_graphs or question.named_graphs):
        return {}
    try:
        return {
            "default_graph": [ox.NamedNode(iri) for iri in question.default_graphs],
            "named_graphs": [ox.NamedNode(iri) for iri in question.named_graphs],
        }
    except ValueError as error:
        raise QueryError(f"default-graph-uri and named-graph-uri take absolute IRIs: {error}.") from error


def _negotiate(accept: str, offered: Sequence[str]) -> str:
    wanted = parse_accept_header(re.sub(r";\s*charset=[^;,]*", "", accept) or "*/*", MIMEAccept)
    if media_type := wanted.best_match(offered):
        return media_type
    raise FormatError(f"This query's answer comes as {', '.join(offered)}. Accept one of those.")


def _table(store: Store, results: running.Results) -> dict[str, Any]:
    if isinstance(results, ox.QueryBoolean):
        return {"columns": ["answer"], "rows": [[{"text": str(bool(results)).lower()}]]}
    columns, run = running.column_names(results), current_number(store) or 0
    rows = [
        [_cell(store, run, column, term) for column, term in zip(columns, row, strict=True)]
        for row in islice(results, _TABLE_ROWS + 1)
    ]
    more, triples = len(rows) > _TABLE_ROWS, isinstance(results, ox.QueryTriples)
    return {"columns": columns, "rows": rows[:_TABLE_ROWS], "more": more, "triples": triples}


def _cell(store: Store, run: int, column: str, term: object) -> dict[str, Any]:
    """A term's text, and the document or the cluster (level and number) that it stands for."""
    if isinstance(term, ox.Literal):
        text = term.value
        cell: dict[str, Any] = {"text": text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"}
        if column == "cluster" and re.fullmatch(r"[0-9]{1,9}", text):
            cell["cluster"] = [0, int(text)]
        elif re.fullmatch(r"(?i)(doc|document|id|identifier)\d*", column) and documents.find(store, text):
            cell["document"] = text
        return cell
    if not isinstance(term, ox.NamedNode):
        return {"text": "" if term is None else str(term)}
    cell = {"text": compact(term.value).removeprefix(store.iris.base) or term.value, "iri": term.value}
    if (identifier := store.iris.identifier(term.value)) is not None and documents.find(store, identifier):
        cell["document"] = identifier
    elif any(store.quads(term, SKOS.inScheme, store.iris.run(run))):
        *_, level, number = term.value.split("/")
        cell["cluster"] = [0 if level == "cluster" else int(level), int(number)]
    return cell
