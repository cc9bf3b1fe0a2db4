"""The English pipeline's attribute ruler and lemmatizer, asked once for each word, tag and label."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from spacy.tokens import Doc

Reading = tuple[str, str, str, str]  # word, lemma, universal tag, own tag

_INFLECTED = ("noun", "verb", "adj", "adv")


class _Ruling(NamedTuple):
    pos: str
    morphology: str
    lemma: str
    inflected: bool


class Rules(dict[tuple[int, int, int], Reading]):
    """Maps a word's hash and the indices of its tag and dependency label to its reading."""

    def __init__(self, nlp: Any, tags: Sequence[str], labels: Sequence[str]) -> None:
        self._vocab, self._tags, self._labels = nlp.vocab, tags, labels
        self._ruler, self._lemmatizer = nlp.get_pipe("attribute_ruler"), nlp.get_pipe("lemmatizer")
        lookups = self._lemmatizer.lookups
        index = lookups.get_table("lemma_index")
        for pos in _INFLECTED:
            index[pos] = frozenset(index[pos])  # shipped as lists, and searched for every word
        self.verbs: frozenset[str] = index["verb"]
        self._tables = [
            (index[pos], lookups.get_table("lemma_exc")[pos], lookups.get_table("lemma_rules").get(pos, []))
            for pos in _INFLECTED
        ]
        self._ruled_words = self._mentioned_words()
        self._rulings: dict[tuple[str, int, int], _Ruling] = {}
        self._lemmas: dict[tuple[str, _Ruling], str] = {}

    def knows(self, word: str) -> bool:
        """Whether a word in lower case is a form of one in the lemmatizer's dictionary."""
        return any(
            word in index
            or word in exceptions
            or any(word.endswith(old) and word.removesuffix(old) + new in index for old, new in endings)
            for index, exceptions, endings in self._tables
        )

    def __missing__(self, key: tuple[int, int, int]) -> Reading:
        orth, tag, label = key
        word = self._vocab.strings[orth]
        lower = word.lower()
        ruled = (lower if lower in self._ruled_words else "word", tag, label)
        ruling = self._rulings.get(ruled) or self._rulings.setdefault(ruled, self._rule(*ruled))
        lemma = ruling.lemma or (self._lemma(lower, ruling) if ruling.inflected else lower)
        reading = self[key] = (word, lemma, ruling.pos, self._tags[tag])
        return reading

    def _rule(self, word: str, tag: int, label: int) -> _Ruling:
        doc = Doc(self._vocab, [word])
        token = doc[0]
        token.tag_, token.dep_ = self._tags[tag], self._labels[label]
        self._ruler(doc)
        inflected = token.pos_.lower() in _INFLECTED and not self._lemmatizer.is_base_form(token)
        return _Ruling(token.pos_, str(token.morph), token.lemma_.lower(), inflected)

    def _lemma(self, word: str, ruling: _Ruling) -> str:
        if (word, ruling) not in self._lemmas:
            token = Doc(self._vocab, [word])[0]
            token.pos_ = ruling.pos
            token.set_morph(ruling.morphology)
            self._lemmas[word, ruling] = self._lemmatizer.lemmatize(token)[0]
        return self._lemmas[word, ruling]

    def _mentioned_words(self) -> frozenset[str]:
        tests = (
            token.get("LOWER", {})
            for rule in self._ruler.patterns
            for pattern in rule["patterns"]
            for token in pattern
        )
        return frozenset(
            word for test in tests for word in ([test] if isinstance(test, str) else test.get("IN", ()))
        )
