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

# Tokens `start` to `end`, their lemma, their entry, and whether that is surely what they are: a name that is
# spelled like an everyday word is in doubt. A plain tuple, as there is one for every other token.
Match = tuple[int, int, str, Entry, bool]


class _Token(NamedTuple):
    """All that follows from a token's word, lemma and part of speech alone."""

    forms: tuple[str, ...]
    leads: frozenset[str]
    followers: frozenset[str]
    entry: Entry | None
    capitalised: bool


def entry_of(lexicon: Lexicon, forms: Sequence[str], pos: str) -> Entry | None:
    """The entry of the first form that has one. Taggers call codes anything, so own nouns match any tag."""
    for form in forms:
        entries = lexicon.lookup(form).entries
        if entry := entries.get(pos) or entries.get(ANY_POS):
            return entry
        if lexicon.own and pos not in ("VERB", "ADJ") and "NOUN" in entries:
            return entries["NOUN"]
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
        forms = (form_of(lemma),) if word == lemma else tuple(dict.fromkeys(map(form_of, (lemma, word))))
        if self.lexicon.own:
            forms = forms[::-1]
            # "IT" and "WHO" can be terms; "it" and "who" are not those.
            wanted = pos not in _FUNCTION or (len(word) > 1 and not word.isalpha()) or word[1:].isupper()
            opens = True
        else:
            wanted = opens = pos in _CONTENT
        capitalised = not self.lexicon.own and word != word.lower()
        # A tagger takes many a rare noun for a name, capital or not.
        entry = entry_of(self.lexicon, forms, "NOUN" if pos == "PROPN" else pos) if wanted else None
        followers: frozenset[str] = frozenset()
        if opens:
            followers = self.lexicon.lookup(forms[-1]).followers
            if self.lexicon.own:
                followers |= self.lexicon.lookup(forms[0]).followers
        return _Token(
            forms, frozenset([form.partition(" ")[0] for form in forms]), followers, entry, capitalised
        )

    def _words(self, parse: Parse, tokens: list[_Token]) -> list[Match]:
        matches: list[Match] = []
        own, lemmas = self.lexicon.own, parse.lemmas
        openers = {
            next((at for at in sentence if parse.pos[at] != "PUNCT"), -1) for sentence in parse.sentences
        }
        for at, (forms, _, _, entry, capitalised) in enumerate(tokens):
            if entry is None:
                continue
            if capitalised and (at not in openers or parse.pos[at] == "PROPN"):
                matches.append((at, at + 1, lemmas[at], *self._as_name(forms, entry, parse.pos[at])))
            else:
                matches.append((at, at + 1, entry.lemma if own else lemmas[at], entry, True))
        for at in [at for at, dep in enumerate(parse.deps) if dep == "prt"]:
            verb = parse.heads[at]
            if entry := self.lexicon.lookup(form_of(f"{lemmas[verb]} {lemmas[at]}")).entries.get("VERB"):
                matches.append((verb, verb + 1, entry.lemma, entry, True))
        return matches

    def _as_name(self, forms: Sequence[str], entry: Entry, pos: str) -> tuple[Entry, bool]:
        """A capitalised word is safe if the lexicon lists it as a name, or it is like "Pakistani"."""
        name = self.lexicon.lookup(forms[-1]).entries.get("PROPN")
        if name and pos in _NOMINAL:
            return name, True
        return entry, pos == "ADJ"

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
