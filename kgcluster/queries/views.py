"""Features out of the graph: each view is the rows of the .rq file of its name, as a sparse matrix.

A feature query's first variable is the row: `?document`, or `?word`. An optional `?weight` is summed. The
other variables together name the column.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, islice, repeat
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyoxigraph as ox
from scipy.sparse import csr_array

from kgcluster.errors import QueryError
from kgcluster.features import SEPARATOR, Features, Floats, Selection, View
from kgcluster.files import written_whole
from kgcluster.kg import documents
from kgcluster.kg.scans import text_rows
from kgcluster.kg.store import Store
from kgcluster.kg.terms import PREFIXES, digest
from kgcluster.queries.lens_files import focus_of, packaged_lenses
from kgcluster.queries.sparql import (
    Query,
    checked,
    column_names,
    packaged_queries,
    reporting_faults,
    resolve,
    run,
)
from kgcluster.records import Lens

# Looking one document's rows up costs about as much as scanning, or loading from the cache, this many.
_SCANNED_PER_LOOKUP, _CACHED_PER_LOOKUP = 10, 300
# Past this many documents, lookups must pay several times over, since a scan fills the cache for later calls.
_MANY_LOOKUPS, _MARGIN = 500, 4
_SOLUTIONS_AT_ONCE = 1_000
_ALWAYS_NEEDED = ("counts/words", "counts/repeats", "counts/tallies", "features/terms", "features/names")


@dataclass(frozen=True)
class Table:
    keys: list[str]
    names: list[str]
    matrix: csr_array

    @classmethod
    def of(cls, answers: Iterable[ox.QuerySolutions]) -> Self:
        keys: dict[str, int] = defaultdict(count().__next__)
        names: dict[str, int] = defaultdict(count().__next__)
        rows, columns, weights = array("i"), array("i"), array("f")
        for answer in answers:
            solutions = text_rows(answer)
            variables = next(solutions)
            weighted = variables.index("weight") if "weight" in variables else None
            parts = [i for i in range(1, len(variables)) if i != weighted]
            # By column, so that the loops run in C.
            while cells := list(zip(*islice(solutions, _SOLUTIONS_AT_ONCE), strict=True)):
                rows.extend(map(keys.__getitem__, cells[0]))
                joined = map(SEPARATOR.join, zip(*(cells[i] for i in parts), strict=True))
                columns.extend(map(names.__getitem__, joined))
                weights.extend(
                    repeat(1, len(cells[0])) if weighted is None else map(_weight, cells[weighted])
                )
        # float64 adds the same weights to the same float32, whatever order the store returned them in.
        matrix = csr_array((weights, (rows, columns)), shape=(len(keys), len(names)), dtype=np.float64)
        return cls(list(keys), list(names), matrix.astype(np.float32))

    def rows(self, keys: Sequence[str]) -> csr_array:
        """The rows for `keys`, in that order. A key that the query did not return has an empty one."""
        return indicator(keys, self.keys) @ self.matrix

    def save(self, path: Path) -> None:
        labels = np.frombuffer(json.dumps([self.keys, self.names]).encode(), np.uint8)
        with written_whole(path) as draft:
            matrix = self.matrix
            np.savez(draft, labels=labels, data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as saved:
            keys, names = json.loads(saved["labels"].tobytes())
            parts = (saved["data"], saved["indices"], saved["indptr"])
        return cls(keys, names, csr_array(parts, shape=(len(keys), len(names))))


def indicator(wanted: Sequence[str], among: Sequence[str]) -> csr_array:
    """The 0/1 matrix that has a 1 where `wanted[i]` is `among[j]`."""
    position = {key: index for index, key in enumerate(among)}
    found = np.array([position.get(key, -1) for key in wanted], dtype=np.int32)
    rows = np.flatnonzero(found >= 0).astype(np.int32)
    return csr_array((np.ones(len(rows), np.float32), (rows, found[rows])), shape=(len(wanted), len(among)))


def as_view(counts: csr_array, names: Sequence[str]) -> View:
    """Keep the columns in use, sorted by name, so that nothing depends on the rest of the store."""
    counts.eliminate_zeros()
    used = sorted(np.unique(counts.indices).tolist(), key=names.__getitem__)
    renumbered = np.zeros(len(names), dtype=np.int32)
    renumbered[used] = np.arange(len(used))
    kept = csr_array((counts.data, renumbered[counts.indices], counts.indptr), (counts.shape[0], len(used)))
    kept.sort_indices()
    return View(kept, [names[column] for column in used])


def _weight(text: str) -> float:
    try:
        if 0 <= (weight := float(text or 1)) < 1e30:
            return weight
    except ValueError:
        pass
    raise QueryError(f"A feature query's ?weight must be a number from 0 up, and one is {text!r}.")


class GraphViews(Mapping[str, View]):
    """Views by name, with a row for each of `identifiers`. `own` adds the user's queries, and lenses."""

    def __init__(self, store: Store, identifiers: Sequence[str], own: Mapping[str, Query | Lens]) -> None:
        self._store = store
        self._documents = [store.iris.document(identifier).value for identifier in identifiers]
        self._own = own
        self._pulled: dict[str, View] = {}
        self._ready: dict[Query, Table] = {}

    def __iter__(self) -> Iterator[str]:
        yield from (n.removeprefix("features/") for n in packaged_queries() if n.startswith("features/"))
        yield from self._own

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return any(name == known for known in self)

    def __getitem__(self, name: str) -> View:
        if name not in self:
            raise KeyError(name)
        if name not in self._pulled:
            source = self._own.get(name) or resolve(f"features/{name}")
            self._pulled[name] = (
                self._lens_view(source) if isinstance(source, Lens) else self._view(name, source)
            )
        return self._pulled[name]

    def _view(self, name: str, query: Query) -> View:
        return self._packaged_view(query) if query.name else self._own_view(name, query)

    def _lens_view(self, lens: Lens) -> View:
        if lens.kind == "query":
            packaged = (query for query in packaged_lenses().values() if query.text == lens.query)
            return self._view(f"The lens {lens.name}", next(packaged, None) or checked(lens.query))
        bindings: Any = (
            {"number": int(lens.name.removeprefix("run:"))}
            if lens.kind == "run"
            else {"column": documents.columns(self._store).get(lens.name)}
        )
        # Removing documents may have taken the column with them.
        answers: Any = (
            [run(self._store, resolve(f"groups/{lens.kind}"), bindings)] if all(bindings.values()) else []
        )
        table = Table.of(answers)
        return as_view(table.rows(self._documents), table.names)

    def _packaged_view(self, query: Query) -> View:
        if _row_variable(query) == "document":
            table = self._table(query, self._documents)
            return as_view(table.rows(self._documents), table.names)
        words = self.words
        table = self._table(query, words.names)
        return as_view(words.counts @ table.rows(words.names), table.names)

    def _own_view(self, name: str, query: Query) -> View:
        answer = run(self._store, query)
        variables = column_names(answer) if isinstance(answer, ox.QuerySolutions) else []
        if not isinstance(answer, ox.QuerySolutions) or len(set(variables[1:]) - {"weight"}) == 0:
            raise QueryError(f"{name} must SELECT a document, then a feature, and optionally a ?weight.")
        with reporting_faults():
            table = Table.of([answer])
        if variables[0] == "word":
            return as_view(self.words.counts @ table.rows(self.words.names), table.names)
        # The first column may hold documents or their ids.
        identifiers = [self._store.iris.identifier(document) or "" for document in self._documents]
        return as_view(table.rows(self._documents) + table.rows(identifiers), table.names)

    @cached_property
    def words(self) -> View:
        """How often each document uses each word node."""
        if not self._are_few(_SCANNED_PER_LOOKUP):
            # A query keeps only one core busy.
            queries = [resolve(name) for name in _ALWAYS_NEEDED]
            with ThreadPoolExecutor(len(queries)) as threads:
                self._ready = dict(zip(queries, threads.map(self._whole_table, queries), strict=True))
        once = self._table(resolve("counts/words"), self._documents)
        repeats = self._table(resolve("counts/repeats"), self._documents)
        tallied = as_view(repeats.rows(self._documents), repeats.names)
        tallies = self._table(resolve("counts/tallies"), tallied.names)
        again: csr_array = tallied.counts @ tallies.rows(tallied.names) @ indicator(tallies.names, once.names)
        return as_view(once.rows(self._documents) + again, once.names)

    def _are_few(self, lookup_cost: int) -> bool:
        """Whether these documents are so small a part of the store that looking them up is the faster way."""
        margin = _MARGIN if len(self._documents) > _MANY_LOOKUPS else 1
        return self._store.manifest.next_sequence > margin * lookup_cost * len(self._documents)

    def _table(self, query: Query, keys: Sequence[str]) -> Table:
        """A table that covers `keys`: looked up one by one if they are few, else the whole."""
        if query in self._ready:
            return self._ready.pop(query)
        cached = (path := self._cache_file(query)) and path.exists()
        if not self._are_few(_CACHED_PER_LOOKUP if cached else _SCANNED_PER_LOOKUP):
            return self._whole_table(query)
        variable = _row_variable(query)
        answers: Any = (run(self._store, query, {variable: ox.NamedNode(key)}) for key in keys)
        return Table.of(answers)

    def _whole_table(self, query: Query) -> Table:
        if (path := self._cache_file(query)) and path.exists():
            return Table.load(path)
        answers: Any = [run(self._store, query)]
        table = Table.of(answers)
        if path:
            for stale in path.parent.glob(f"{path.name.partition('-')[0]}-*.npz"):
                stale.unlink(missing_ok=True)
            table.save(path)
        return table

    def _cache_file(self, query: Query) -> Path | None:
        folder = self._store.beside("cache")
        return folder and folder / f"{digest(query.text, 8)}-{self._store.manifest.revision}.npz"


@cache
def _row_variable(query: Query) -> str:
    answer: Any = ox.Store().query(query.text, prefixes=PREFIXES)
    return column_names(answer)[0]


def select(store: Store, ids: Iterable[str], *, by_id: bool = False) -> Selection:
    """Rows for these documents, in order of their texts' digests, or with `by_id` of their ids."""
    digest_of = documents.digests_of(store, list(ids))
    first_with = {digest_of[identifier]: identifier for identifier in sorted(digest_of, reverse=True)}
    first_with.pop(documents.NO_TEXT, None)
    digests = sorted(first_with, key=first_with.__getitem__ if by_id else str)
    row_of = {text: row for row, text in enumerate(digests)}
    rows = np.array([row_of.get(text, -1) for text in digest_of.values()], dtype=np.int64)
    return Selection(list(digest_of), rows, digests, [first_with[text] for text in digests])


def read_features(
    store: Store,
    selection: Selection,
    vectors: Mapping[str, Floats],
    own_views: Mapping[str, str],
    by: Lens | None = None,
    apart_from: Sequence[Lens] = (),
) -> Features:
    """The graph's views of the selection, beside its `vectors`. `own_views` are the user's queries."""
    own = {name: resolve(text) for name, text in own_views.items()}
    focus, lenses = focus_of(by, apart_from)
    views = GraphViews(store, selection.representatives, {**own, **lenses})
    return Features(views, vectors, selection.copies, tuple(own), focus=focus)
