"""Restores ordinary case to lines in CAPITALS or Title Case, which a tagger takes for one long name."""

import re
from collections.abc import Callable

_WORD = re.compile(r"\w(?:\.\w)+\b|\w+")  # "U.S" is one word
_LONG_LOWER_CASE_WORD = re.compile(r"(?<!\S)(?!with |from |into |over )[a-zß-ÿ]{4}")
_SHORTEST_TITLE = 4
_LONGEST_ACRONYM = 4


def recased(lines: list[str], is_common: Callable[[str], bool]) -> list[str]:
    """The same lines, each as long as before. A word is spelt as in the other lines, if it is in them."""
    headlines = list(map(_is_headline, lines))
    if not any(headlines):
        return lines
    body = " ".join(line for line, headline in zip(lines, headlines, strict=True) if not headline)
    spellings = set(_WORD.findall(body))

    def recase(match: re.Match[str]) -> str:
        word = match[0]
        if "." in word:
            return word
        lower, title = word.lower(), word.capitalize()
        if lower in spellings:
            best = lower
        elif word in spellings and not word.istitle():
            best = word
        elif title in spellings and f". {title} " not in body:
            best = title
        elif word.isupper() and not match.string.isupper():
            best = word
        elif is_common(lower):
            best = lower
        else:
            best = title if word.isupper() and word.isalpha() and len(word) > _LONGEST_ACRONYM else word
        if match.start() == 0 and best == lower:
            best = title
        return best if len(best) == len(word) else word

    return [
        _WORD.sub(recase, line) if headline else line for line, headline in zip(lines, headlines, strict=True)
    ]


def _is_headline(line: str) -> bool:
    if _LONG_LOWER_CASE_WORD.search(line):
        return False
    words = [word for word in line.split() if word[0].isalpha()]
    capitalised = sum(word[0].isupper() for word in words)
    if line.isupper():
        return capitalised > 1
    return capitalised >= _SHORTEST_TITLE and 3 * capitalised >= 2 * len(words)
