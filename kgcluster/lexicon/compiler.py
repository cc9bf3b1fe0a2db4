"""Turning a source into a folder of tables that opens at once: SQLite for look-ups, arrays for signatures."""

import json
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from operator import itemgetter
from pathlib import Path

from kgcluster.lexicon.forms import form_of, other_number
from kgcluster.lexicon.hierarchy import Hierarchy
from kgcluster.lexicon.protocol import ANY_POS
from kgcluster.lexicon.signatures import build_signatures
from kgcluster.lexicon.source import Source

DATABASE = "lexicon.sqlite"

_SCHEMA = """
PRAGMA journal_mode = OFF;
CREATE TABLE about (namespace TEXT, own INTEGER, cue_count INTEGER);
CREATE TABLE forms (form TEXT PRIMARY KEY, entries TEXT, followers TEXT) WITHOUT ROWID;
CREATE TABLE concepts (id TEXT PRIMARY KEY, ties TEXT, neighbours TEXT, members TEXT, record TEXT);
"""

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode

# By form and part of speech: the term as it is first spelled, and its concepts' weights, greatest first.
_Entries = dict[tuple[str, str], tuple[str, dict[str, float]]]


def compile_lexicon(source: Source, folder: Path) -> None:
    _tidy(source)
    hierarchy, entries = Hierarchy(source), _entries(source)
    signatures, cue_count = build_signatures(
        source, hierarchy.ancestors, [weights for _, weights in entries.values()]
    )
    folder.mkdir()
    signatures.save(folder)
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        database.executescript(_SCHEMA)
        database.execute("INSERT INTO about VALUES (?, ?, ?)", (source.namespace, source.own, cue_count))
        database.executemany("INSERT INTO forms VALUES (?, ?, ?)", _form_rows(entries))
        database.executemany("INSERT INTO concepts VALUES (?, ?, ?, ?, ?)", _concept_rows(source, hierarchy))


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _tidy(source: Source) -> None:
    """Compose accents. Remove repeats, and references from a concept to itself or to none."""
    known = source.concepts
    for key, draft in known.items():
        draft.label = _composed(draft.label)
        draft.synonyms = list(dict.fromkeys(map(_composed, draft.synonyms)))
        draft.hypernyms = [to for to in dict.fromkeys(draft.hypernyms) if to != key and to in known]
        draft.links = [(how, to) for how, to in dict.fromkeys(draft.links) if to != key and to in known]


def _entries(source: Source) -> _Entries:
    entries: _Entries = {}
    for term, concept, pos, weight in source.senses:
        if form := form_of(term):
            entries.setdefault((form, pos), (term.lower(), {}))[1].setdefault(concept, weight)
    if source.own:
        # A lemmatiser leaves unknown words and names as they are, and thesauri list plurals.
        listed = {form for form, _ in entries}
        for term, concept, pos, weight in source.senses:
            if pos in (ANY_POS, "NOUN") and (form := form_of(other_number(term))) not in listed:
                entries.setdefault((form, "NOUN"), (term.lower(), {}))[1].setdefault(concept, weight)
    return {
        key: (lemma, dict(sorted(weights.items(), key=itemgetter(1), reverse=True)))
        for key, (lemma, weights) in entries.items()
    }


def _form_rows(entries: _Entries) -> Iterator[tuple[str, str, str]]:
    listed, followers = defaultdict(list), defaultdict(set)
    first_sense = 0
    for (form, pos), (lemma, weights) in entries.items():
        listed[form].append("\t".join((pos, " ".join(_composed(lemma).split()), str(first_sense), *weights)))
        first_sense += len(weights)
        while " " in form:
            form, _, last = form.rpartition(" ")
            followers[form].add(last)
    for form in sorted(listed.keys() | followers.keys()):
        yield form, "\n".join(listed.get(form, ())), " ".join(sorted(followers.get(form, ())))


def _concept_rows(source: Source, hierarchy: Hierarchy) -> Iterator[tuple[str, ...]]:
    for key, draft in source.concepts.items():
        record = (
            draft.label,
            draft.synonyms,
            draft.definition,
            draft.supersense,
            draft.hypernyms,
            hierarchy.ancestors[key],
            draft.links,
            hierarchy.thesaurus_class(key),
            hierarchy.representative(key),
        )
        ties, neighbours = " ".join(hierarchy.ties(key)), " ".join(hierarchy.neighbours(key))
        yield key, ties, neighbours, " ".join(draft.members), _to_json(record)
