"""Committing documents' records and graphs to the store."""

import io
from collections.abc import Iterable, Sequence, Set
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Self

import pyoxigraph as ox
from pyoxigraph import Literal

from kgcluster.kg import documents
from kgcluster.kg.graph_writer import SharedNodes
from kgcluster.kg.lexicon_graphs import describe_concepts, describe_frames
from kgcluster.kg.run_graph import current_number, read_membership
from kgcluster.kg.store import Store
from kgcluster.kg.terms import (
    KGC,
    digest,
)
from kgcluster.lexicon import Lexicon
from kgcluster.readers import Document

# Bytes of N-Quads. A load takes about five times as much memory.
_SMALLEST_LOAD, _LARGEST_LOAD = 32 << 20, 160 << 20


class Loader:
    """Gathers documents' graphs, and commits them so that each is wholly in the store or wholly out.

    A commit runs in a thread, and does not hold the interpreter's lock, so the next is gathered meanwhile.
    """

    def __init__(self, store: Store, lexicons: Sequence[Lexicon]) -> None:
        self._store, self._lexicons = store, lexicons
        self._current_run = current_number(store)
        self._seen, self._seen_frames, self._seen_columns = set[str](), set[str](), set[str]()
        self._additions, self._replacements = io.BytesIO(), io.BytesIO()
        self._replaced: list[ox.NamedNode] = []
        self._loaded = 0
        self._thread = ThreadPoolExecutor(1)
        self._committing: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown(cancel_futures=True)

    def add_shared(self, shared: SharedNodes) -> None:
        lines = [shared.quads[node] for node in shared.quads.keys() - self._seen]
        self._seen.update(shared.quads)
        lines += describe_concepts(self._lexicons, shared.concepts, self._seen)
        lines += describe_frames(shared.frames, self._seen_frames)
        self._additions.write("".join(lines).encode())

    def add(self, document: Document, sequence: int, graph: bytes, *, replaces: bool) -> None:
        """`graph` is what a `GraphWriter` made of the document's text."""
        iris, run = self._store.iris, self._current_run
        record = list(documents.record_quads(iris, document, sequence))
        if replaces:
            self._replaced.append(iris.document(document.id))
            edited = documents.digest_of(self._store, document.id) != digest(document.text)
            if run and edited and read_membership(self._store, run, document.id):
                # Committed with the new text, so that even after a crash the next `add` places it again.
                membership = iris.membership(run, document.id)
                record.append(ox.Quad(membership, KGC.textChanged, Literal(True), iris.run(run)))
        self._add_columns(document.metadata.keys())
        (self._replacements if replaces else self._additions).write(_nquads(record) + graph)

    def add_copy(self, source: Store, identifier: str, graph: bytes) -> None:
        """A new graph for a document of another store, under the record that it has there."""
        if not self._seen_columns:
            self._add_columns(documents.columns(source).keys())
        self._additions.write(_nquads(documents.stored_record(source, identifier)) + graph)

    def replace_graph(self, document: Document, graph: bytes) -> None:
        """A new graph for a stored document whose text is as it was."""
        self._replaced.append(self._store.iris.document(document.id))
        self._replacements.write(_nquads(documents.stored_record(self._store, document.id)) + graph)

    def is_due(self, progress: float) -> bool:
        """Whether to commit now, with this share of the work done.

        After each load the store rewrites much of what it holds, so loads grow with it. Near the end they
        shrink again, since the last one runs while the other cores have nothing to do.
        """
        to_come = (self._loaded + self._additions.tell()) * (1 / progress - 1)
        due = max(_SMALLEST_LOAD, min(self._loaded / 3, 3 * to_come, _LARGEST_LOAD))
        return self._additions.tell() >= due or 4 * self._replacements.tell() >= _SMALLEST_LOAD

    def commit(self) -> None:
        """Have what is gathered stored, after the commit before. To bound memory, `wait` first."""
        self._loaded += self._additions.tell()
        gathered = self._additions, self._replacements, self._replaced
        self._committing = self._thread.submit(self._write, self._committing, *gathered)
        self._additions, self._replacements, self._replaced = io.BytesIO(), io.BytesIO(), []

    def wait(self) -> None:
        """Until the last commit has ended. If it failed, this raises."""
        if self._committing:
            self._committing.result()

    def _write(
        self,
        before: Future[None] | None,
        additions: io.BytesIO,
        replacements: io.BytesIO,
        replaced: list[ox.NamedNode],
    ) -> None:
        if before:
            before.result()  # If it failed, so must this: it had shared nodes that these documents point at.
        if additions.tell():
            self._store.load(additions.getvalue())
        if replaced:
            quads = ox.parse(replacements.getvalue(), ox.RdfFormat.N_QUADS, lenient=True)
            self._store.change(drop=replaced, insert=quads)

    def _add_columns(self, columns: Set[str]) -> None:
        if unseen := columns - self._seen_columns:
            self._seen_columns |= unseen
            self._additions.write(_nquads(documents.column_quads(self._store.iris, unseen)))


def _nquads(quads: Iterable[ox.Quad]) -> bytes:
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""
