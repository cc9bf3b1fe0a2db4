"""Ids for the documents of files that give none, such that a text keeps its id from one command to the next.

A reader makes an id from the file's name and the row. But one file can be named in several ways, two files
can share a name, and rows move when one is inserted above them.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from operator import attrgetter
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


def settle_ids(store: Store, by_file: Mapping[str, Sequence[Claim]]) -> None:
    """Change each file's names and ids to agree with the store. Files are given by their full paths."""
    used = {claims[0].name for claims in by_file.values()}
    for path, claims in by_file.items():
        name = documents.input_name(store, claims[0].source) or _name_for_new(store, path, claims, used)
        used.add(name)
        for claim in claims:
            claim.id, claim.name = name + claim.id.removeprefix(claim.name), name
        _follow_moved_rows(store, claims, documents.named_after(store, name))


def _name_for_new(store: Store, path: str, claims: Sequence[Claim], used: set[str]) -> str:
    """The reader's name, unless another file has it. A copy, which has mostly the same rows, shares it."""
    name = claims[0].name
    theirs = {stored.fingerprint for stored in documents.named_after(store, name).values()}
    ours = {claim.fingerprint for claim in claims}
    if not theirs or 2 * len(ours & theirs) > min(len(ours), len(theirs)):
        return name
    return next(n for n in _longer_names(path, name) if n not in used and not documents.named_after(store, n))


def _longer_names(path: str, name: str) -> Iterator[str]:
    parts = PurePath(path).parts
    yield from ("/".join(parts[-depth:]) for depth in range(name.count("/") + 2, len(parts)))
    yield from (f"{name} ({number})" for number in count(2))


def _follow_moved_rows(store: Store, claims: Sequence[Claim], stored: Mapping[str, documents.Stored]) -> None:
    """If rows have moved, each keeps its id and the new texts get new ones. Else an edit replaces its row."""
    free, found = dict(stored), dict[str, str]()
    # Metadata tells two rows of one text apart, unless it has changed too.
    for key in attrgetter("fingerprint"), attrgetter("digest"):
        for claim in claims:
            if claim.id not in found and claim.id in free and key(free[claim.id]) == key(claim):
                found[claim.id] = claim.id
                del free[claim.id]
        vacated: dict[str, deque[str]] = defaultdict(deque)
        for identifier in sorted(free):
            vacated[key(free[identifier])].append(identifier)
        for claim in claims:
            if claim.id not in found and vacated[key(claim)]:
                found[claim.id] = vacated[key(claim)].popleft()
                del free[found[claim.id]]
    if all(found.get(c.id, c.id) == c.id for c in claims if c.digest != documents.NO_TEXT):
        return
    log.info("%s: rows are not where they first were. Each text keeps its id.", claims[0].name)
    ids = (f"{claims[0].name}:{number}" for number in count(len(stored) + 1))
    unused = (identifier for identifier in ids if documents.find(store, identifier) is None)
    for claim in claims:
        claim.id = found.get(claim.id) or next(unused)
