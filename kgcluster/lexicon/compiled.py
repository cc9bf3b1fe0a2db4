"""The lexicon protocol over a compiled folder. It reads only what is asked for, and remembers that."""

import json
import sqlite3
import weakref
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from kgcluster.lexicon.compiler import DATABASE
from kgcluster.lexicon.protocol import Concept, Entry, Listing
from kgcluster.lexicon.signatures import Chooser, Signatures

REMEMBERED = 1 << 17

_UNLISTED = Listing({}, frozenset())


class CompiledLexicon:
    def __init__(self, folder: Path, name: str, version: str, iri: str, built_in: bool) -> None:
        self.name, self.version, self.iri, self.built_in = name, version, iri, built_in
        address = f"{(folder / DATABASE).absolute().as_uri()}?immutable=1"
        self._database = sqlite3.connect(address, uri=True, check_same_thread=False)
        weakref.finalize(self, self._database.close)
        self._database.execute(f"PRAGMA mmap_size = {1 << 30}")
        namespace, own, cue_count = self._database.execute("SELECT * FROM about").fetchone()
        self._namespace: str = namespace
        self.own = bool(own)
        self._chooser = Chooser(Signatures.load(folder), cue_count)
        self.lookup = lru_cache(REMEMBERED)(self._lookup)
        self.ties = lru_cache(REMEMBERED)(self._ties)

    def choose(self, entries: Sequence[Entry], trusted: Sequence[bool]) -> tuple[list[int], list[float]]:
        return self._chooser.choose([entry.key for entry in entries], trusted) if entries else ([], [])

    def concept(self, iri: str) -> Concept | None:
        if not (record := self._cell("record", iri)):
            return None
        *texts, hypernyms, ancestors, links, thesaurus_class, representative = json.loads(record)
        label, synonyms, definition, supersense = texts
        return Concept(
            iri,
            label,
            synonyms,
            definition,
            supersense,
            self._iris(hypernyms),
            self._iris(ancestors),
            [(relation, self._namespace + target) for relation, target in links],
            thesaurus_class and self._namespace + thesaurus_class,
            representative and self._namespace + representative,
        )

    def related_words(self, iri: str) -> Sequence[str]:
        concept = self.concept(iri)
        if not (concept and concept.representative):
            return ()
        words = self._cell("members", concept.representative).split()
        if not words:
            neighbours = filter(None, map(self.concept, self._iris(self._cell("neighbours", iri).split())))
            words = [word for near in (concept, *neighbours) for word in near.synonyms]
        return list(dict.fromkeys(word.lower() for word in words))

    def _lookup(self, form: str) -> Listing:
        query = "SELECT entries, followers FROM forms WHERE form = ?"
        if not (row := self._database.execute(query, (form,)).fetchone()):
            return _UNLISTED
        entries = {}
        for line in row[0].splitlines():
            pos, lemma, key, *ids = line.split("\t")
            entries[pos] = Entry(lemma, self._iris(ids), int(key))
        return Listing(entries, frozenset(row[1].split()) if row[1] else _UNLISTED.followers)

    def _ties(self, iri: str) -> Sequence[str]:
        return self._iris(self._cell("ties", iri).split())

    def _cell(self, column: str, iri: str) -> str:
        """One column of a concept's row, or nothing if the concept is not this lexicon's."""
        if not iri.startswith(self._namespace):
            return ""
        query = f"SELECT {column} FROM concepts WHERE id = ?"
        row = self._database.execute(query, (iri.removeprefix(self._namespace),)).fetchone()
        return str(row[0]) if row else ""

    def _iris(self, ids: Sequence[str]) -> tuple[str, ...]:
        return tuple([self._namespace + key for key in ids])
