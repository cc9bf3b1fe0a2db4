"""Lenses as data: a lens is a feature query, with its few settings in comments at its head.

# weight: 0.1           the share of the query's own features. The encoder's vectors have the rest
# vectors: whole        or "focused": only what the query's features predict of them
# apart from: things    packaged lenses, which the vectors are to tell nothing of
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kgcluster.errors import QueryError
from kgcluster.queries.sparql import Query, QueryLike, packaged_queries, resolve
from kgcluster.records import Focus, Lens

DEFAULT = "subjects"
_SETTING = re.compile(
    r"^[ \t]*#[ \t]*(weight|vectors|apart[ -]from)[ \t]*:(.*)$", re.MULTILINE | re.IGNORECASE
)


class Settings(NamedTuple):
    weight: float = 0.8
    focused: bool = True
    apart_from: tuple[str, ...] = ()


def packaged_lenses() -> dict[str, Query]:
    """The lenses that come with kgcluster, by name."""
    queries = packaged_queries()
    return {name.removeprefix("lenses/"): queries[name] for name in queries if name.startswith("lenses/")}


def is_query(given: QueryLike) -> bool:
    """Whether it is a packaged lens's name, SPARQL or a query file's path."""
    if not isinstance(given, str):
        return True
    return given.lower() in packaged_lenses() or "{" in given or given.lower().endswith((".rq", ".sparql"))


def read_lens(given: QueryLike) -> Lens:
    """A packaged lens by its name, or the user's own from SPARQL or a file."""
    if not is_query(given):
        raise QueryError(
            f"There is no lens {given!r}. Choose from: {', '.join(packaged_lenses())}; "
            "or give SPARQL or a .rq file."
        )
    if isinstance(given, str) and (packaged := packaged_lenses().get(given.lower())):
        return Lens(given.lower(), packaged.text)
    text = resolve(given).text
    settings_of(text)
    return Lens("your query" if text == given else Path(given).name, text)


def focus_of(by: Lens | None, apart_from: Sequence[Lens]) -> tuple[Focus, dict[str, Lens]]:
    """What a method needs to know of a run's lenses, and the lens behind each view that this names."""
    apart = {f"apart from {lens.name}": lens for lens in apart_from}
    if by is None:
        return Focus(apart=tuple(apart)), apart
    settings, view = settings_of(by.query), f"by {by.name}"
    unlike = {f"unlike {name}": read_lens(name) for name in settings.apart_from}
    focus = Focus(view, settings.weight, settings.focused, tuple(unlike), tuple(apart))
    return focus, {view: by} | unlike | apart


def settings_of(query: str) -> Settings:
    settings = Settings()
    for name, written in _SETTING.findall(query):
        value = written.strip().lower()
        if name.lower() == "weight":
            if not (re.fullmatch(r"[01]?\.\d+|1", value) and 0 < float(value) <= 1):
                raise QueryError(f"A lens's weight is above 0 and at most 1, such as 0.5, not {value!r}.")
            settings = settings._replace(weight=float(value))
        elif name.lower() == "vectors":
            if value not in ("focused", "whole"):
                raise QueryError(f"A lens's vectors are focused or whole, not {value!r}.")
            settings = settings._replace(focused=value == "focused")
        else:
            names = tuple(part.strip() for part in value.split(","))
            if not packaged_lenses().keys() >= set(names):
                raise QueryError(f"A lens can be apart from {', '.join(packaged_lenses())}, not {value!r}.")
            settings = settings._replace(apart_from=names)
    return settings


def may_read_events(lens: QueryLike) -> bool:
    """A packaged lens's query shows whether it does. Any other may read anything."""
    packaged = packaged_lenses().get(lens.lower()) if isinstance(lens, str) else None
    return packaged is None or "?event" in packaged.text
