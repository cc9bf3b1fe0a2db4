"""A document's record in its graph (id, text, source and metadata), and copying documents' graphs."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import islice
from typing import Any

from pyoxigraph import Literal, NamedNode, Quad

from kgcluster.errors import InputError
from kgcluster.kg.scans import scan
from kgcluster.kg.store import Store
from kgcluster.kg.terms import (
    DCTERMS,
    KGC,
    META,
    NIF,
    OWL,
    RDF,
    RDFS,
    Iris,
    digest,
    literal,
    predicate,
    python_value,
)
from kgcluster.readers import IRI_COLUMN, NAMELESS_SOURCES, Columns, Document

NO_TEXT = digest("")
# Format 1 made ids like these for rows from Python and standard input, and gave those rows no name.
_HASHED_ID, _HASHED_TABLE = re.compile(r"[0-9a-f]{16}(-\d+)?"), "\0"
_OWN_DATE = ("date$", r"(date\W?_?)?(created|published|posted|sent|written|opened|received)")
_as_json = json.JSONEncoder(ensure_ascii=False).encode
_RECORD = {
    RDF.type,
    DCTERMS.identifier,
    DCTERMS.source,
    NIF.isString,
    OWL.sameAs,
    KGC.inputName,
    KGC.inputColumns,
    KGC.sequence,
    KGC.digest,
    KGC.fingerprint,
}


@dataclass(slots=True, eq=False)
class Record:
    """A document without its text. `digest` stands for the text, and `fingerprint` for text and metadata.

    `sequence` is its place in the store's order. `name` and `place` are as a `Document` has them.
    `length` is its text's, where that has been read.
    """

    id: str
    source: str
    sequence: int
    digest: str
    fingerprint: str
    name: str = ""
    place: str = ""
    length: int = 0


def fingerprint(document: Document) -> str:
    return digest(repr((document.text, sorted(document.metadata.items()))), 8)


def written_on(metadata: Mapping[str, object]) -> date | None:
    """A document's own date: that of its only column of dates, or of the one that is named as such."""
    dates = {name.casefold(): value for name, value in metadata.items() if isinstance(value, date)}
    found = dates.get(own_date_column(list(dates)) or "")
    return found.date() if isinstance(found, datetime) else found


def own_date_column(names: list[str]) -> str | None:
    named = (name for pattern in _OWN_DATE for name in sorted(names) if re.match(pattern, name.casefold()))
    return names[0] if len(names) == 1 else next(named, None)


def stored_metadata(store: Store, identifier: str) -> dict[str, Any]:
    return {
        store.value(quad.predicate, RDFS.label) or "": python_value(quad.object)
        for quad in stored_record(store, identifier)
        if quad.predicate.value.startswith(META.iri)
    }


def stored_values(store: Store, ids: Iterable[str], column: NamedNode) -> dict[str, Any]:
    """One column of these documents' `stored_metadata`, by id, without reading the rest of their records."""
    nodes = {identifier: store.iris.document(identifier) for identifier in ids}
    return {
        identifier: python_value(quad.object)
        for identifier, node in nodes.items()
        for quad in store.quads(node, column, graph=node)
    }


def record_quads(iris: Iris, document: Document, sequence: int) -> Iterator[Quad]:
    node = iris.document(document.id)
    yield Quad(node, RDF.type, NIF.Context, node)
    yield Quad(node, DCTERMS.identifier, Literal(document.id), node)
    yield Quad(node, DCTERMS.source, Literal(document.source), node)
    yield Quad(node, NIF.isString, Literal(document.text), node)
    yield Quad(node, KGC.sequence, literal(sequence), node)
    yield Quad(node, KGC.digest, Literal(digest(document.text)), node)
    yield Quad(node, KGC.fingerprint, Literal(fingerprint(document)), node)
    if document.name:
        yield Quad(node, KGC.inputName, Literal(document.name), node)
    if document.columns:
        layout = _as_json({part: getattr(document.columns, part) for part in Columns.__slots__})
        yield Quad(node, KGC.inputColumns, Literal(layout), node)
        if document.columns.id == IRI_COLUMN and not document.name:
            with suppress(ValueError):  # a table's own "@id" column may hold anything
                yield Quad(node, OWL.sameAs, NamedNode(document.id), node)
    for column, value in _metadata(document):
        yield Quad(node, column, value, node)


def input_columns(store: Store, identifier: str) -> Columns | None:
    """The columns of the table that a document was a row of, in their order."""
    if (layout := store.value(store.iris.document(identifier), KGC.inputColumns)) is None:
        return None
    saved = json.loads(layout)
    return Columns(tuple(saved["text"]), saved["id"], tuple(saved["names"]), tuple(saved.get("lengths", ())))


def has_made_id(store: Store, identifier: str) -> bool:
    """Whether its input gave it none."""
    return store.value(store.iris.document(identifier), KGC.inputName) is not None


def column_quads(iris: Iris, columns: Iterable[str]) -> Iterator[Quad]:
    for column in columns:
        node = predicate(META, column)
        yield Quad(node, RDF.type, KGC.Column, iris.shared)
        yield Quad(node, RDFS.label, Literal(column), iris.shared)


def stored_record(store: Store, identifier: str) -> list[Quad]:
    node = store.iris.document(identifier)
    return [
        quad
        for quad in store.quads(node, graph=node)
        if quad.predicate in _RECORD or quad.predicate.value.startswith(META.iri)
    ]


def find(store: Store, identifier: str) -> Record | None:
    node = store.iris.document(identifier)
    if (text := store.value(node, KGC.digest)) is None:
        return None
    source, sequence, print_, name = (
        store.value(node, p) or "" for p in (DCTERMS.source, KGC.sequence, KGC.fingerprint, KGC.inputName)
    )
    return Record(identifier, source, int(sequence), text, print_, name)


def cells(document: Document) -> dict[NamedNode, str]:
    """Its metadata, in the form that `stored_cells` gives."""
    return _joined(_metadata(document))


def _metadata(document: Document) -> Iterator[tuple[NamedNode, Literal]]:
    for column, values in document.metadata.items():
        for value in values if isinstance(values, tuple) else (values,):
            yield predicate(META, column), literal(value)


def _joined(pairs: Iterable[tuple[NamedNode, Literal]]) -> dict[NamedNode, str]:
    """One string for each column. The graph holds a repeated column's values as a set."""
    values: dict[NamedNode, set[str]] = {}
    for column, value in pairs:
        values.setdefault(column, set()).add(value.value)
    return {column: "\n".join(sorted(found)) for column, found in values.items()}


def stored_cells(store: Store, identifier: str) -> dict[NamedNode, str]:
    quads: list[Any] = stored_record(store, identifier)
    return _joined((quad.predicate, quad.object) for quad in quads if quad.predicate not in _RECORD)


def table(store: Store, name: str) -> list[Record]:
    """The rows whose ids were made from one input's name, in the store's order."""
    records = [record for identifier in _table_ids(store, name) if (record := find(store, identifier))]
    for record in records:
        record.length = len(text_of(store, record.id))
    return sorted((r for r in records if r.id != r.name), key=lambda record: record.sequence)


def has_rows(store: Store, name: str, more_than: int = 0) -> bool:
    return any(islice(_table_ids(store, name), more_than, None))


def tables_from(store: Store, record: Record) -> list[str]:
    """The tables that were read from the record's file, latest first."""
    if record.source in NAMELESS_SOURCES:
        return []
    nodes = (quad.subject for quad in store.quads(None, DCTERMS.source, Literal(record.source)))
    one_of = {name: node for node in nodes if (name := store.value(node, KGC.inputName))}
    return sorted(one_of, key=lambda name: -int(store.value(one_of[name], KGC.sequence) or 0))


def tables_with(store: Store, text_digest: str) -> list[str]:
    """The tables that have this text."""
    nodes = (quad.subject for quad in store.quads(None, KGC.digest, Literal(text_digest)))
    names = (store.value(n, KGC.inputName) or (_is_hashed(store, n) and _HASHED_TABLE) for n in nodes)
    return sorted({name for name in names if name})


def _table_ids(store: Store, name: str) -> Iterator[str]:
    if name == _HASHED_TABLE:
        nodes = (q.subject for q in store.quads(predicate=DCTERMS.source) if _is_hashed(store, q.subject))
    else:
        nodes = (quad.subject for quad in store.quads(None, KGC.inputName, Literal(name)))
    return (store.iris.identifier(node.value) or "" for node in nodes)


def _is_hashed(store: Store, node: NamedNode) -> bool:
    looks_so = _HASHED_ID.fullmatch(store.iris.identifier(node.value) or "")
    return bool(looks_so) and store.value(node, DCTERMS.source) in NAMELESS_SOURCES


def own_iris(store: Store) -> set[str]:
    return {quad.object.value for quad in store.quads(predicate=OWL.sameAs)}


def sources(store: Store) -> set[str]:
    return {quad.object.value for quad in store.quads(predicate=DCTERMS.source)}


def languages(store: Store) -> dict[str, str]:
    """Each document's language code, by id."""
    return _by_id(store, DCTERMS.language)


def _by_id(store: Store, property_: NamedNode) -> dict[str, str]:
    return {store.iris.identifier(document) or "": value for document, value in scan(store, property_)}


def language_of(store: Store, identifier: str) -> str | None:
    return store.value(store.iris.document(identifier), DCTERMS.language)


def record_language(store: Store, code: str) -> None:
    """Give this language to each document that has none, as in a store of format 1."""
    if nodes := list(map(store.iris.document, set(identifiers(store)) - languages(store).keys())):
        store.load([Quad(node, DCTERMS.language, Literal(code), node) for node in nodes])


def digest_of(store: Store, identifier: str) -> str:
    return _required(store, identifier, KGC.digest)


def digests(store: Store) -> dict[str, str]:
    """Every document's, by id."""
    return _by_id(store, KGC.digest)


def digests_of(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """Those of these documents, by id. If they are most of the store, a scan is faster than lookups."""
    known = digests(store) if 2 * len(ids) > store.manifest.next_sequence else {}
    return {identifier: known.get(identifier) or digest_of(store, identifier) for identifier in ids}


def text_of(store: Store, identifier: str) -> str:
    return _required(store, identifier, NIF.isString)


def identifiers(store: Store) -> Iterator[str]:
    return (quad.object.value for quad in store.quads(predicate=DCTERMS.identifier))


def identifiers_in_order(store: Store) -> list[str]:
    """In the order that they were first added."""
    found = ((int(sequence), document) for document, sequence in scan(store, KGC.sequence))
    return [store.iris.identifier(document) or "" for _, document in sorted(found)]


def columns(store: Store) -> dict[str, NamedNode]:
    """The metadata columns, by name."""
    described = store.quads(predicate=RDF.type, value=KGC.Column)
    return {store.value(quad.subject, RDFS.label) or "": quad.subject for quad in described}


def column_cells(store: Store, column: str) -> Iterator[Any]:
    """The values under exactly this name, in no order."""
    return (python_value(quad.object) for quad in store.quads(predicate=predicate(META, column)))


def column_values(store: Store, column: str) -> dict[str, Any]:
    """One value for each document that has any. Those of a repeated column are joined."""
    return {
        identifier: values[0] if len(values) == 1 else "; ".join(map(str, values))
        for identifier, values in column_lists(store, column).items()
    }


def column_lists(store: Store, column: str) -> dict[str, list[Any]]:
    """A metadata column's values, by document id. Case and stray spaces in its name do not matter."""
    known = columns(store)
    matches = [node for name, node in known.items() if name.casefold() == column.strip().casefold()]
    if not matches:
        choices = ", ".join(sorted(known)) or "none"
        raise InputError(f"The documents have no metadata column {column!r}. They have: {choices}.")
    found: dict[str, list[Any]] = {}
    for node in [known[column]] if column in known else matches:
        for quad in store.quads(predicate=node):
            found.setdefault(store.iris.identifier(quad.subject.value) or "", []).append(
                python_value(quad.object)
            )
    return {identifier: sorted(values, key=str) for identifier, values in found.items()}


def _required(store: Store, identifier: str, property_: NamedNode) -> str:
    if (value := store.value(store.iris.document(identifier), property_)) is None:
        raise InputError(
            f"No document has the id {identifier!r}. `kgcluster query STORE documents` lists the ids."
        )
    return value


def with_reachable(store: Store, quads: Iterable[Quad]) -> Iterator[Quad]:
    """`quads`, then all that can be reached from them outside the graphs of documents and runs."""
    private = (f"{store.iris.base}document/", f"{store.iris.base}run/")
    seen: set[object] = set()
    waiting: list[NamedNode] = []

    def follow(quads: Iterable[Quad]) -> Iterator[Quad]:
        for quad in quads:
            yield quad
            for node in (quad.predicate, quad.object):
                if node not in seen and isinstance(node, NamedNode) and not node.value.startswith(private):
                    seen.add(node)
                    waiting.append(node)

    yield from follow(quads)
    while waiting:
        yield from follow(store.quads(waiting.pop()))


def document_graphs(store: Store, identifiers: Iterable[str]) -> Iterator[Quad]:
    for identifier in identifiers:
        yield from store.quads(graph=store.iris.document(identifier))


def update_records(store: Store, documents: Iterable[tuple[Document, int]]) -> None:
    """Rewrite the records of stored documents, each given with its sequence number, in one transaction."""
    old, new, columns = set[Quad](), set[Quad](), set[str]()
    for document, sequence in documents:
        old.update(stored_record(store, document.id))
        new.update(record_quads(store.iris, document, sequence))
        columns.update(document.metadata)
    new.update(column_quads(store.iris, columns))
    store.change(delete=old - new, insert=new - old)


def copy_documents(source: Store, target: Store, identifiers: Iterable[str]) -> None:
    target.load(with_reachable(source, document_graphs(source, identifiers)))
