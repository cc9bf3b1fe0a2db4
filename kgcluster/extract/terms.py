"""Finding a lexicon's terms in a parse."""

from collections.abc import Iterator, Sequence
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
_NONE: frozenset[str] = frozenset()

# Tokens `start` to `end`, their lemma, their entry, and whether that is surely what they are: a name that is
# spelled like an everyday word is in doubt. A plain tuple, as there is one for every other token.
Match = tuple[int, int, str, Entry, bool]


class _Token(NamedTuple):
    """All that follows from a token's word, lemma and part of speech alone."""

    forms: tuple[str, ...]
    leads: frozenset[str]
    followers: frozenset[str]
    lemma: str
    entry: Entry | None
    may_be_name: bool


def entry_of(lexicon: Lexicon, forms: Sequence[str], pos: str) -> Entry | None:
    """The entry of the first form that has one.

    A tagger takes many a rare noun for a name, and a product code for anything at all.
    """
    as_noun = pos == "PROPN" or (lexicon.own and pos not in ("VERB", "ADJ"))
    for form in forms:
        entries = lexicon.lookup(form).entries
        if entry := (as_noun and entries.get("NOUN")) or entries.get(pos) or entries.get(ANY_POS):
            return entry
    return None


class TermFinder:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        self._token = lru_cache(REMEMBERED)(self._study)

    def find(self, parse: Parse) -> tuple[list[Match], list[Match]]:
        """The single words, and the longest terms of several tokens that do not overlap."""
        tokens = list(map(self._token, parse.words, parse.lemmas, parse.pos))
        return self._words(parse, tokens), list(self._phrases(parse, tokens))

    def _study(self, word: str, lemma: str, pos: str) -> _Token:
        lexicon, written = self.lexicon, form_of(word)
        forms = (written,) if lemma in (word, written) else (written, form_of(lemma))
        followers, entry, may_be_name = _NONE, None, False
        if lexicon.own:
            followers = lexicon.lookup(written).followers | lexicon.lookup(forms[-1]).followers
            # "IT" and "WHO" can be terms, which "it" and "who" are not.
            if pos not in _FUNCTION or not word.isalpha() or word[1:].isupper():
                entry = entry_of(lexicon, forms, pos)
                lemma = entry.lemma if entry else lemma
        elif pos in _CONTENT:
            followers = lexicon.lookup(written).followers
            entry = entry_of(lexicon, forms[::-1], pos)
            if pos != "ADJ" and word != word.lower():
                name = self._name(written) if pos in _NOMINAL else None
                entry, may_be_name = name or entry, not name
        leads = frozenset([form.partition(" ")[0] for form in forms])
        return _Token(forms, leads, followers, lemma, entry, may_be_name)

    def _name(self, form: str) -> Entry | None:
        """The entry of a name that the lexicon knows, such as "Britain" or "Russians"."""
        lookup = self.lexicon.lookup
        return lookup(form).entries.get("PROPN") or lookup(form.removesuffix("s")).entries.get("PROPN")

    def _words(self, parse: Parse, tokens: list[_Token]) -> list[Match]:
        names = _names(parse, [at for at, token in enumerate(tokens) if token.may_be_name])
        matches = [
            (at, at + 1, token.lemma, token.entry, at not in names)
            for at, token in enumerate(tokens)
            if token.entry
        ]
        for at in [at for at, dep in enumerate(parse.deps) if dep == "prt"]:
            verb = parse.heads[at]
            form = form_of(f"{parse.lemmas[verb]} {parse.lemmas[at]}")
            if entry := self.lexicon.lookup(form).entries.get("VERB"):
                matches.append((verb, verb + 1, entry.lemma, entry, True))
        return matches

    def _phrases(self, parse: Parse, tokens: list[_Token]) -> Iterator[Match]:
        starts = [
            at
            for at, (token, following) in enumerate(pairwise(tokens))
            if token.followers and ("" in following.leads or not token.followers.isdisjoint(following.leads))
        ]
        free = 0
        for start in starts:
            if start >= free and (match := self._longest(parse, tokens, start)):
                free = match[1]
                yield match

    def _longest(self, parse: Parse, tokens: list[_Token], start: int) -> Match | None:
        lexicon, longest = self.lexicon, None
        prefixes = list(tokens[start].forms)
        for at in range(start + 1, len(tokens)):
            if not any(tokens[at].forms):  # A hyphen joins, but a dash between spaces parts.
                if parse.starts[at] > parse.ends[at - 1]:
                    break
                continue
            forms = [
                f"{prefix} {form}"
                for prefix in prefixes
                for form in tokens[at].forms
                if form.partition(" ")[0] in lexicon.lookup(prefix).followers
            ]
            if not forms:
                break
            if (lexicon.own or parse.pos[at] in _NOMINAL) and (entry := entry_of(lexicon, forms, "NOUN")):
                longest = (start, at + 1, entry.lemma, entry, True)
            prefixes = forms
        return longest


def _names(parse: Parse, capitalised: list[int]) -> set[int]:
    """The tokens whose capital is not explained by opening a sentence, or by a sentence all in capitals."""
    words, explained = parse.words, set()
    for sentence in parse.sentences if capitalised else ():
        opener = next((at for at in sentence if parse.pos[at] != "PUNCT"), sentence.start)
        if len(sentence) > 3 and all(words[at] == words[at].upper() for at in sentence):
            explained.update(sentence)
        elif parse.pos[opener] != "PROPN":
            explained.add(opener)
    names = {words[at] for at in capitalised if at not in explained}
    return {at for at in capitalised if words[at] in names}
