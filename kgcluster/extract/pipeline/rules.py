"""The English pipeline's attribute ruler and lemmatizer, asked once for each word, tag and label."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

Reading = tuple[str, str, str, str]  # word, lemma, universal tag, own tag

_BASE_FORMS = frozenset({"NN", "VB", "VBP", "JJ"})
_BARE_CLITICS = frozenset({"s", "m", "am"})  # of "whats" and "im"
_VERB_ENDING = re.compile(r"(?<=\w\w)(?:ing|ed)$")
_DOUBLED = re.compile(r"([bdgmnprt])\1$")
_DROPPED_E = re.compile(r"(?:[^aeiou](?:[aiu][dklrs]|at|ol)|[^aeioulr]l|[iy][sz]|[cuv])$")


class _Inflection(NamedTuple):
    lemmas: frozenset[str]
    irregular: dict[str, list[str]]
    endings: list[tuple[str, str]]

    def stems(self, word: str) -> list[str]:
        stems = (word.removesuffix(old) + new for old, new in self.endings if word.endswith(old))
        return list(filter(None, stems))

    def candidates(self, word: str) -> list[str]:
        """A word's possible lemmas, in spaCy's order."""
        stems = self.stems(word)
        regular = [stem for stem in stems if stem in self.lemmas] + [s for s in stems if not s.isalpha()]
        irregular = [lemma for lemma in reversed(self.irregular.get(word, ())) if lemma not in regular]
        return irregular + regular or stems[:1] or [word]


class Rules(dict[tuple[int, int, int], Reading]):
    """Maps a word's hash and the indices of its tag and dependency label to its reading."""

    def __init__(
        self, rules: dict[str, Any], words: Mapping[int, str], tags: Sequence[str], labels: Sequence[str]
    ) -> None:
        self._words, self._tags, self._labels = words, tags, labels
        self._inflections = {
            pos: _Inflection(frozenset(lemmas), *rest)
            for pos, (lemmas, *rest) in rules["inflections"].items()
        }
        self.verbs = self._inflections["VERB"].lemmas
        rulings = rules["rulings"]
        self._rulings = {tag: [rule for rule in rulings if tag in rule.get("TAG", tags)] for tag in tags}
        self._ruled_words = frozenset(word for rule in rulings for word in rule.get("LOWER", ()))
        self._ruling, self._lemma = cache(self._rule), cache(self._lemmatise)

    def knows(self, word: str) -> bool:
        """Whether a word in lower case is a form of one in the lemmatizer's dictionary."""
        return any(
            word in known.lemmas or word in known.irregular or not known.lemmas.isdisjoint(known.stems(word))
            for known in self._inflections.values()
        )

    def __missing__(self, key: tuple[int, int, int]) -> Reading:
        word, tag = self._words[key[0]], self._tags[key[1]]
        lower = word.lower()
        pos, lemma = self._ruling(lower if lower in self._ruled_words else "", tag, self._labels[key[2]])
        if lower in _BARE_CLITICS and tag.startswith("VB"):
            lemma = "be"
        elif not lemma:
            lemma = self._lemma(lower, pos) if pos in self._inflections and tag not in _BASE_FORMS else lower
        reading = self[key] = (word, lemma, pos, tag)
        return reading

    def _rule(self, word: str, tag: str, label: str) -> tuple[str, str]:
        """The universal tag, and the lemma if a rule gives one. Later rules prevail."""
        pos = lemma = ""
        for rule in self._rulings[tag]:
            if word in rule.get("LOWER", (word,)) and label in rule.get("DEP", (label,)):
                pos, lemma = rule.get("POS", pos), rule.get("LEMMA", lemma)
        return pos, lemma.lower()

    def _lemmatise(self, word: str, pos: str) -> str:
        """spaCy takes the first candidate: "medium" for "media", "taxis" for "taxes", and "instal"."""
        if pos == "NOUN" and word.endswith("a"):
            return word
        inflection = self._inflections[pos]
        first, *others = inflection.candidates(word)
        if pos == "VERB" and word not in inflection.irregular and first not in inflection.lemmas:
            return self._new_verb(word, first)
        return others[0] if others and (first.endswith("is") or others[0] == f"{first}l") else first

    def _new_verb(self, word: str, guess: str) -> str:
        """The lemma of a verb that the dictionary lacks, where spaCy makes up "versione" and "pende"."""
        nouns = self._inflections["NOUN"]
        stem = _VERB_ENDING.sub("", word)
        if stem == word:
            return next((noun for noun in nouns.stems(word) if noun in nouns.lemmas), guess)
        if word in self._inflections["ADJ"].lemmas:
            return word
        if stem in nouns.lemmas:
            return stem
        if f"{stem}e" in nouns.lemmas or _DROPPED_E.search(stem):
            return f"{stem}e"
        return f"{stem[:-1]}y" if word.endswith("ied") else _DOUBLED.sub(r"\1", stem)
