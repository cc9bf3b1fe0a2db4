"""Tongyici Cilin: a code and some words on each line, with or without lines that give the classes titles."""

import re

from kgcluster.lexicon.formats.lines import entries, mostly_match
from kgcluster.lexicon.source import Draft, Sense, Source

NAMESPACE = "urn:kgcluster:cilin#"

# The lengths of the codes of a big, middle and small class, a paragraph and a word group: A, Ab, ... Ab04A01.
_LEVELS = (1, 2, 4, 5, 7)
_SMALL_CLASS = 4
_LINE = re.compile(r"([A-L](?:[a-z](?:\d\d(?:[A-Z](?:\d\d)?)?)?)?)(?:[=#@]\s*|\s+)(?=.*[\u3400-\u9fff])(.+)")


def is_cilin(lines: list[str]) -> bool:
    return mostly_match(_LINE, lines)


def read_cilin(lines: list[str]) -> Source:
    """Cilin gives each word its small class. A class with no title takes the first word under it."""
    listed = {match[1]: match[2].split() for match in entries(_LINE, lines, "Cilin")}
    divided = {code[:level] for code in listed for level in _LEVELS if level < len(code)}
    source = Source(NAMESPACE, own=False, complete=True)
    for code, words in listed.items():
        path = [code[:level] for level in _LEVELS if level <= len(code)]
        for depth, key in enumerate(path):
            if key not in source.concepts:
                source.concepts[key] = Draft(
                    " ".join(listed[key]) if key in listed and len(key) <= _SMALL_CLASS else words[0],
                    hypernyms=path[:depth][-1:],
                    thesaurus_class=key[:_SMALL_CLASS] if len(key) >= _SMALL_CLASS else None,
                )
        if code not in divided:
            source.concepts[code].synonyms = words
            # A group begins with the words that most plainly have its meaning.
            source.senses += (Sense(word, code, weight=rank**-0.5) for rank, word in enumerate(words, 1))
    return source
