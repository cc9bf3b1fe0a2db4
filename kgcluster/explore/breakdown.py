"""How the documents' metadata falls in each cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any

from kgcluster.explore.catalogue import Catalogue, Json
from kgcluster.kg import documents

_MOST_COLUMNS, _MOST_VALUES, _LONGEST_VALUE = 24, 5, 120
# A column of numbers or dates with no more values than this is read as categories, such as stars or years.
_FEW = 20


class Metadata:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        names = sorted(documents.columns(catalogue.store))
        self.names, self.left_out = names[:_MOST_COLUMNS], names[_MOST_COLUMNS:]
        self._columns = {name: documents.column_values(catalogue.store, name) for name in self.names}

    def of(self, identifier: str, limit: int | None = None) -> list[str | None]:
        """A value for each of `names`, of at most `limit` characters."""
        found = (values.get(identifier) for values in self._columns.values())
        return [None if value is None else _shown(value, limit) for value in found]

    def breakdowns(self) -> dict[int | None, list[Json]]:
        """By cluster index; None stands for the whole run. They count every document, sampled or not."""
        summaries: dict[int | None, list[Json]] = defaultdict(list)
        for name, values in self._columns.items():
            groups: dict[int | None, list[Any]] = defaultdict(list)
            for entry in self._catalogue.entries:
                for home in (None, *entry.homes) if entry.id in values else ():
                    groups[home].append(values[entry.id])
            for home, summary in _summaries(groups):
                summaries[home].append({"column": name, **summary})
        return summaries


def _summaries(groups: Mapping[int | None, Sequence[Any]]) -> Iterator[tuple[int | None, Json]]:
    """Nothing for a column such as a title, whose values hardly repeat."""
    everything = groups.get(None, ())
    distinct = len(set(everything))
    kinds = ((int, float), date)
    ordered = any(all(isinstance(value, kind) for value in everything) for kind in kinds)
    for home, values in groups.items():
        if ordered and (distinct > _FEW or distinct > len(everything) / 2):
            # Dates sort as ISO text, since dates and times, with zones or without, do not compare.
            ranked = sorted(values, key=str if isinstance(values[0], date) else None)
            yield home, {"range": [_shown(ranked[i]) for i in (0, len(ranked) // 2, -1)]}
        elif distinct <= max(len(everything) / 2, min(_FEW, len(everything) - 1)):
            counts = Counter(map(_shown, values))
            commonest = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
            yield home, {"values": commonest[:_MOST_VALUES], "distinct": len(counts), "total": len(values)}


def _shown(value: object, limit: int | None = _LONGEST_VALUE) -> str:
    text = str(value)
    return text if text == text[:limit] else f"{text[:limit]}…"
