"""Ids for the documents of files that give none, such that a text keeps its id from one command to the next.

A reader makes an id from the file's name and the row. But one file can be named in several ways, two files
can share a name, and rows move when one is inserted above them.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import PurePath

from kgcluster.console import log
from kgcluster.kg import documents
from kgcluster.kg.store import Store


@dataclass(slots=True)
class Claim:
    """A document of the input, without its text. `name` starts its id, unless the input gave the id."""

    id: str
    name: str
    source: str
    place: str
    digest: str
    fingerprint: str


def settle_ids(store: Store, by_file: Mapping[str, Sequence[Claim]], *, overwrite: bool) -> None:
    """Change each file's names and ids to agree with the store. Files are given by their full paths."""
    used = {claims[0].name for claims in by_file.values()}
    for path, claims in by_file.items():
        stored = documents.named_after(store, claims[0].source)
        name = stored.name or _name_for_new(store, path, claims, used, overwrite)
        used.add(name)
        for claim in claims:
            claim.id, claim.name = name + claim.id.removeprefix(claim.name), name
        _follow_moved_rows(store, claims, stored.digests)


def _name_for_new(store: Store, path: str, claims: Sequence[Claim], used: set[str], overwrite: bool) -> str:
    """The reader's name, or one with more folders in it if another file has that."""
    name = claims[0].name
    if overwrite or not documents.is_input_name(store, name) or _is_a_copy(store, claims):
        return name
    free = (n for n in _longer_names(path, name) if n not in used and not documents.is_input_name(store, n))
    return next(free)


def _is_a_copy(store: Store, claims: Sequence[Claim]) -> bool:
    """Whether this is a stored file in a new place: most of the ids that they share have the same content."""
    pairs = ((claim, documents.find(store, claim.id)) for claim in claims)
    same = [claim.fingerprint == stored.fingerprint for claim, stored in pairs if stored]
    return 2 * sum(same) > len(same)


def _longer_names(path: str, name: str) -> Iterator[str]:
    parts = PurePath(path).parts
    yield from ("/".join(parts[-depth:]) for depth in range(name.count("/") + 2, len(parts)))
    yield from (f"{name} ({number})" for number in count(2))


def _follow_moved_rows(store: Store, claims: Sequence[Claim], stored: Mapping[str, str]) -> None:
    """If rows have moved, each keeps its id and the new texts get new ones. Else an edit replaces its row."""
    strays = [claim for claim in claims if stored.get(claim.id) != claim.digest]
    in_place = {claim.id for claim in claims} - {claim.id for claim in strays}
    vacated: dict[str, deque[str]] = defaultdict(deque)
    for identifier in sorted(stored.keys() - in_place):
        vacated[stored[identifier]].append(identifier)
    if not any(vacated[claim.digest] for claim in strays if claim.digest != documents.NO_TEXT):
        return
    log.info("%s: rows have moved. Each text keeps the id that it had.", claims[0].name)
    ids = (f"{claims[0].name}:{number}" for number in count(len(stored) + 1))
    unused = (identifier for identifier in ids if documents.find(store, identifier) is None)
    for claim in strays:
        claim.id = vacated[claim.digest].popleft() if vacated[claim.digest] else next(unused)
