"""What every method clusters on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from kgcluster.records import Focus

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]

# Joins the parts of a feature that has several, such as an event's action, subject and object.
SEPARATOR = "\t"


@dataclass(frozen=True)
class View:
    """One kind of feature: counts of shape (documents, features), and the features' names, sorted."""

    counts: csr_array
    names: list[str]


@dataclass(frozen=True)
class Features:
    """A row for each distinct text, in an order that does not depend on the order of the input.

    `views` pulls each from the graph when it is first asked for, so a method pays only for those it
    uses. `own_views` names the ones that the user's queries add. `vectors` holds the dense ones
    ("encoder", "static"), and may be empty. `copies` counts the documents that share each row's text.
    `own_vectors` says that the user chose the encoder, or gave its vectors. `remembered` takes a key and a
    function, and gives the function's result from a cache if it can.
    """

    views: Mapping[str, View]
    vectors: Mapping[str, Floats]
    copies: Ints
    own_views: tuple[str, ...] = ()
    own_vectors: bool = False
    focus: Focus = field(default_factory=Focus)
    remembered: Callable[[str, Callable[[], Ints]], Ints] | None = None

    def __len__(self) -> int:
        return len(self.copies)

    def by_language(self) -> dict[str, Ints]:
        """The rows of each language, the commonest first. Empty if the graph records none."""
        if "languages" not in self.views:
            return {}
        view = self.views["languages"]
        rows, columns = view.counts.nonzero()
        found = {view.names[column]: rows[columns == column] for column in np.unique(columns)}
        return dict(sorted(found.items(), key=lambda item: -len(item[1])))

    def by_length(self, lengths: tuple[int, int], values: tuple[float, float]) -> float:
        """The first value if the median row has the first number of terms, the second at the second."""
        length = np.median(self.views["terms"].counts.sum(axis=1))
        return float(np.interp(np.log1p(length), np.log1p(lengths), values))

    def subset(self, rows: Ints) -> "Features":
        """Those rows, with the same columns."""
        vectors = {name: values[rows] for name, values in self.vectors.items()}
        return replace(self, views=_SomeRows(self.views, rows), vectors=vectors, copies=self.copies[rows])


class _SomeRows(Mapping[str, View]):
    def __init__(self, views: Mapping[str, View], rows: Ints) -> None:
        self._views, self._rows = views, rows

    def __getitem__(self, name: str) -> View:
        view = self._views[name]
        return View(view.counts[self._rows], view.names)

    def __contains__(self, name: object) -> bool:
        return name in self._views

    def __iter__(self) -> Iterator[str]:
        return iter(self._views)

    def __len__(self) -> int:
        return len(self._views)


@dataclass(frozen=True)
class Selection:
    """Some documents, and the row that each has in their `Features`. Copies share one; no text gives -1.

    Rows are in order of their texts' digests, so that nothing depends on the order of the input.
    `representatives` holds an id for each row: the document whose graph is read for it.
    `off_lens` has the ids that offer the run's lens nothing.
    """

    ids: list[str]
    rows: Ints
    digests: list[str]
    representatives: list[str]
    off_lens: frozenset[str] = frozenset()

    @property
    def copies(self) -> Ints:
        return np.bincount(self.rows[self.rows >= 0], minlength=len(self.digests))

    def keeping(self, rows: Ints) -> "Selection":
        """The same documents. Those of other rows than these have none."""
        renumbered = np.full(len(self.digests) + 1, -1)
        renumbered[rows] = np.arange(len(rows))
        return replace(
            self,
            rows=renumbered[self.rows],
            digests=[self.digests[row] for row in rows.tolist()],
            representatives=[self.representatives[row] for row in rows.tolist()],
        )

    def only(self, rows: Ints) -> "Selection":
        """The documents of these rows, which are in order. With every row, it is the selection itself."""
        if len(rows) == len(self.digests):
            return self
        kept = self.keeping(rows)
        places = np.flatnonzero(kept.rows >= 0)
        return replace(kept, ids=[self.ids[at] for at in places.tolist()], rows=kept.rows[places])

    def per_row(self, values: Sequence[int]) -> Ints:
        """From a value for each document to one for each row."""
        by_row = np.zeros(len(self.digests), dtype=np.int64)
        by_row[self.rows[self.rows >= 0]] = np.asarray(values, dtype=np.int64)[self.rows >= 0]
        return by_row
