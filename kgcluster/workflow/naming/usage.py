"""How a language builds short phrases. One that is not listed gets runs of adjacent words alone."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import Stemmer

from kgcluster.extract.languages import Language, stop_words

# Also "U.S.", "asp.net", "top-up" and "C++".
WORD = re.compile(r"(?:\w\.){2,}(?!\w)|\w+(?:[.'&-]\w+)*[+#]*")


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


@dataclass(frozen=True)
class Usage:
    determiners: frozenset[str] = frozenset()
    """Dropped between a verb and its object: "activate my card"."""
    auxiliaries: frozenset[str] = frozenset()
    """Dropped between a subject and its verb: "card was declined"."""
    negators: frozenset[str] = frozenset()
    """These become `negation`, lest "card isn't working" be shortened to its opposite."""
    negation: str = ""
    prepositions: frozenset[str] = frozenset()
    """The nouns around one make a compound: "fee for a transfer" is "transfer fee"."""
    particles: frozenset[str] = frozenset()
    fillers: frozenset[str] = frozenset()
    """Lemmas that frame a request or a report, and seldom say what it is about."""
    oblique: tuple[tuple[str, ...], str] = ((), "")
    """An adjective's endings for other cases, and the one for a title: "fremden Stadt", "fremde Stadt"."""
    topic_endings: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By part of speech. A topic is "films" or "not working", where texts say "film" or "doesn't work"."""
    irregular: Mapping[str, str] = field(default_factory=dict)
    """The lemmas of forms that a stemmer cannot reach."""


_ENGLISH = Usage(
    determiners=_words("a an the my your his her its our their this that these those some any another me"),
    auxiliaries=_words("am is are was were be been being has have had do does did will get gets got still"),
    negators=_words("not never cannot isn't aren't wasn't hasn't haven't doesn't don't didn't won't can't"),
    negation="not",
    prepositions=_words("of for on in"),
    particles=_words("up off out down"),
    fillers=_words(
        "able actually ago ask guy help kind know let like need okay say sort stuff tell thing think "
        "today tomorrow tonight try use want way wish yesterday"
    ),
    topic_endings={"NOUN": ("s",), "VERB": ("ed", "ing", "en")},
    irregular=dict(
        pair.split(":")
        for pair in _words(
            "bought:buy broke:break broken:break brought:bring built:build caught:catch children:child "
            "chosen:choose drove:drive feet:foot fell:fall forgot:forget forgotten:forget fought:fight "
            "found:find froze:freeze frozen:freeze grew:grow held:hold hidden:hide lost:lose men:man "
            "mice:mouse paid:pay rose:rise sent:send shot:shoot sold:sell spent:spend stole:steal "
            "stolen:steal stuck:stick teeth:tooth thrown:throw withdrawn:withdraw withdrew:withdraw "
            "women:woman won:win written:write"
        )
    ),
)

_USAGES = {"en": _ENGLISH, "de": Usage(oblique=(("en", "em"), "e"))}


class Spelling:
    """A language's usage, and the stems under which its written forms meet their lemmas."""

    def __init__(self, language: Language) -> None:
        self.grammar = language.grammar
        self.usage = _USAGES.get(language.code, Usage())
        self._stop_words = stop_words(language.code) - self.grammar.content_words
        self.glue = " " if self.grammar.spaced else ""
        try:
            self._stemmer = Stemmer.Stemmer(language.code, 0)
        except KeyError:  # Chinese, for one, has no inflections to strip
            self._stemmer = None
        self.fillers = frozenset(self.stems(self.usage.fillers))

    def is_stop_word(self, word: str) -> bool:
        """The tagger takes some for names. A short one in capitals may be one: "US", "WHO"."""
        return word.lower() in self._stop_words and not (word.isupper() and 1 < len(word) <= 3)

    def stems(self, words: Iterable[str]) -> list[str]:
        irregular = self.usage.irregular
        plain = [self._joined(word) if "-" in word else word.rstrip(".") for word in map(str.lower, words)]
        forms = [irregular.get(form, form) for form in plain]
        return self._stemmer.stemWords(forms) if self._stemmer else forms

    def stems_in(self, text: str) -> tuple[str, ...]:
        return tuple(self.stems(text.split()))

    def repeats(self, stems: Iterable[str], others: Iterable[str]) -> bool:
        """Whether the two have a word in common, or nearly: "Japan" and "Japanese", "Öl" and "Ölpreis"."""
        others = list(others)
        return any(self._akin(stem, other) for stem in stems for other in others)

    def _joined(self, word: str) -> str:
        """So that "e-mail" is "email", and "top-up" goes with the "top" of "top up"."""
        head, _, tail = word.rpartition("-")
        return (head if tail.removesuffix("s") in self.usage.particles else word).replace("-", "")

    def _akin(self, one: str, other: str) -> bool:
        short, long = sorted((one, other), key=len)
        if not self.grammar.spaced:
            return short in long
        return short == long or (len(short) > 2 and long.startswith(short)) or short[:5] == long[:5]
