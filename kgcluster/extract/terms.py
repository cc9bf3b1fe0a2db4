"""Finding a lexicon's terms in a parse."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from kgcluster.extract.syntax import Parse
from kgcluster.lexicon import Lexicon
from kgcluster.lexicon.compiled import REMEMBERED
from kgcluster.lexicon.forms import form_of
from kgcluster.lexicon.protocol import ANY_POS, Entry

_CONTENT = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV"})
_FUNCTION = frozenset({"ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "SCONJ"})
_NOMINAL = ("NOUN", "PROPN")
_NOTHING: frozenset[str] = frozenset()


@dataclass(slots=True)
class Reading:
    """What some tokens are in a lexicon. One that `may_be_name` is an everyday word with a capital."""

    lemma: str
    entry: Entry
    may_be_name: bool = False


class Found(NamedTuple):
    """Single `words` by token, which of those are used as `names`, and `phrases` by start and end."""

    words: dict[int, Reading]
    names: set[int]
    phrases: dict[tuple[int, int], Reading]


@dataclass(slots=True)
class _Token:
    """All that follows from a token's word, lemma and part of speech.

    `forms` are the word's and the lemma's. `leads` are the first pieces of those, and `followers` the leads
    that could continue a term from here. A hyphen's form is empty.
    """

    forms: tuple[str, ...]
    leads: tuple[str, ...]
    followers: frozenset[str]
    reading: Reading | None


def entry_of(lexicon: Lexicon, forms: Sequence[str], pos: str) -> Entry | None:
    """The entry of the first form that has one.

    A tagger takes many a rare noun for a name, and a product code for anything at all.
    """
    if pos == "PROPN" or (lexicon.own and pos not in _CONTENT):
        pos = "NOUN"
    for form in forms:
        entries = lexicon.lookup(form).entries
        if entry := entries.get(pos) or entries.get(ANY_POS):
            return entry
    return None


class TermFinder:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._token = lru_cache(REMEMBERED)(self._study)

    def find(self, parse: Parse) -> Found:
        """Every single word, and from left to right the longest terms of several tokens."""
        tokens = list(map(self._token, parse.words, parse.lemmas, parse.pos))
        words = {at: token.reading for at, token in enumerate(tokens) if token.reading}
        if "prt" in parse.deps:
            words.update(self._phrasal_verbs(parse))
        capitalised = [at for at, reading in words.items() if reading.may_be_name]
        names = _names(parse, capitalised) if capitalised else set()
        return Found(words, names, dict(self._phrases(parse, tokens)))

    def _study(self, word: str, lemma: str, pos: str) -> _Token:
        lexicon, written = self.lexicon, form_of(word)
        forms = (written,) if lemma in (word, written) else (written, form_of(lemma))
        followers, reading = _NOTHING, None
        if lexicon.own:
            followers = lexicon.lookup(written).followers | lexicon.lookup(forms[-1]).followers
            # "IT" and "WHO" can be terms, which "it" and "who" are not.
            could_be_term = pos not in _FUNCTION or not word.isalpha() or word[1:].isupper()
            if could_be_term and (entry := entry_of(lexicon, forms, pos)):
                reading = Reading(entry.lemma, entry)
        elif pos in _CONTENT:
            followers = lexicon.lookup(written).followers
            capitalised = pos != "ADJ" and word != word.lower()
            if capitalised and pos in _NOMINAL and (entry := self._known_name(written)):
                reading = Reading(lemma, entry)
            elif entry := entry_of(lexicon, forms[::-1], pos):
                reading = Reading(lemma, entry, capitalised)
        return _Token(forms, tuple([form.partition(" ")[0] for form in forms]), followers, reading)

    def _known_name(self, form: str) -> Entry | None:
        """The entry of a name such as "Britain" or "Russians". "CSS" is no plural."""
        entry = self.lexicon.lookup(form).entries.get("PROPN")
        if not entry and len(form) > 4 and form.endswith("s"):
            return self.lexicon.lookup(form[:-1]).entries.get("PROPN")
        return entry

    def _phrasal_verbs(self, parse: Parse) -> Iterator[tuple[int, Reading]]:
        for particle in [at for at, dep in enumerate(parse.deps) if dep == "prt"]:
            verb = parse.heads[particle]
            form = form_of(f"{parse.lemmas[verb]} {parse.lemmas[particle]}")
            if entry := entry_of(self.lexicon, [form], "VERB"):
                yield verb, Reading(entry.lemma, entry)

    def _phrases(self, parse: Parse, tokens: list[_Token]) -> Iterator[tuple[tuple[int, int], Reading]]:
        starts = [
            at
            for at, (token, following) in enumerate(pairwise(tokens))
            if token.followers and not (following.leads[0] and token.followers.isdisjoint(following.leads))
        ]
        end = 0
        for start in starts:
            if start >= end and (longest := self._longest(parse, tokens, start)):
                end, entry = longest
                yield (start, end), Reading(entry.lemma, entry)

    def _longest(self, parse: Parse, tokens: list[_Token], start: int) -> tuple[int, Entry] | None:
        lexicon, longest = self.lexicon, None
        prefixes: Sequence[str] = tokens[start].forms
        for at in range(start + 1, len(tokens)):
            token = tokens[at]
            if not token.forms[0]:
                if parse.starts[at] > parse.ends[at - 1]:  # A hyphen joins, but a dash after a space parts.
                    break
                continue
            prefixes = [
                f"{prefix} {form}"
                for prefix in prefixes
                for form, lead in zip(token.forms, token.leads, strict=True)
                if lead in lexicon.lookup(prefix).followers
            ]
            if not prefixes:
                break
            if (lexicon.own or parse.pos[at] in _NOMINAL) and (entry := entry_of(lexicon, prefixes, "NOUN")):
                longest = at + 1, entry
        return longest


def _names(parse: Parse, capitalised: list[int]) -> set[int]:
    """The tokens whose word has a capital elsewhere than at a sentence's start or in one all in capitals."""
    words, pos = parse.words, parse.pos
    explained: set[int] = set()
    for sentence in parse.sentences:
        opener = sentence.start + (pos[sentence.start] == "PUNCT" and len(sentence) > 1)
        if len(sentence) > 3 and all(words[at] == words[at].upper() for at in sentence):
            explained.update(sentence)
        elif pos[opener] != "PROPN":
            explained.add(opener)
    names = {words[at] for at in capitalised if at not in explained}
    return {at for at in capitalised if words[at] in names}
