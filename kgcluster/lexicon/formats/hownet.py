"""The HowNet glossary: a word, its part of speech and the sememes of one of its senses on each line."""

import re
from collections import defaultdict
from urllib.parse import quote

from kgcluster.lexicon.formats.lines import entries, mostly_match
from kgcluster.lexicon.source import Draft, Sense, Source

NAMESPACE = "urn:kgcluster:hownet#"

# A function word has a role in braces where others have sememes.
_LINE = re.compile(r"(.+?)[/\s]+[A-Z]+[/\s]+(.*\w\|\w.*|\{\w+\}.*)")
_SEMEME = re.compile(r"\w+\|\w+")


def is_hownet(lines: list[str]) -> bool:
    return mostly_match(_LINE, lines)


def read_hownet(lines: list[str]) -> Source:
    """A concept for each sememe and each list of sememes, which is a kind of the first in the list.

    A sense's related set is the words that share its most specific sememe, and that sememe represents it.
    """
    listed = (entry.groups() for entry in entries(_LINE, lines, "HowNet"))
    senses = [(word, tuple(dict.fromkeys(_SEMEME.findall(sense)))) for word, sense in listed if "|" in sense]
    words_with: dict[str, dict[str, None]] = defaultdict(dict)
    for word, sememes in senses:
        for sememe in sememes:
            words_with[sememe][word] = None

    def generality(sememe: str) -> tuple[bool, int]:
        """A sememe of one word alone relates it to nothing, so it comes last."""
        return len(words_with[sememe]) == 1, len(words_with[sememe])

    source = Source(NAMESPACE, own=False, complete=True)
    for sememe, words in words_with.items():
        key = _id(sememe)
        source.concepts[key] = Draft(_label(sememe), [], sememe, members=list(words), representative=key)
    for word, sememes in senses:
        if (key := _id(*sememes)) not in source.concepts:
            source.concepts[key] = Draft(
                _label(*sememes),
                definition=",".join(sememes),
                hypernyms=[_id(sememes[0])],
                links=[("also", _id(sememe)) for sememe in sememes[1:]],
                representative=_id(min(sememes, key=generality)),
            )
        source.concepts[key].synonyms.append(word)
        source.senses.append(Sense(word, key))
    return source


def _id(*sememes: str) -> str:
    return ",".join(quote(sememe.replace("|", "-")) for sememe in sememes)


def _label(*sememes: str) -> str:
    return " ".join(sememe.partition("|")[2] for sememe in sememes)
