"""The spelling under which terms are listed, which is the same however a tokenizer cuts them."""

import re
import unicodedata

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\U00020000-\U0003134f"  # kana and Han
_PIECE = re.compile(rf"\d+|[^\W\d_{_UNSPACED}]+|[^\0-\x1f\s_\u00ad\u2010-\u2013-]")
_NUMBER_RULES = [
    (re.compile(pattern), ending)
    for pattern, ending in (
        (r"(?<=[a-z]{2})ies$", "y"),
        (r"(ss|x|ch|sh)es$", r"\1"),
        (r"(?<=[a-z][^\Wisu])s$", ""),
        (r"(?<=[^aeiou])y$", "ies"),
        (r"(s|x|ch|sh)$", r"\1es"),
        (r"(?<=[A-Za-z0-9])$", "s"),
    )
]


def form_of(text: str) -> str:
    """Runs of letters, runs of digits and single other characters, in lower case and without hyphens.

    >>> form_of("ZX-4410"), form_of("zx4410"), form_of("C++"), form_of("苹果")
    ('zx 4410', 'zx 4410', 'c + +', '苹 果')
    """
    if text.isascii() and text.isalpha():
        return text.lower()
    return " ".join(_PIECE.findall(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")))


def other_number(term: str) -> str:
    """The singular of what looks like a regular English plural, else the plural.

    >>> [other_number(term) for term in ("Batteries", "Switches", "pumps", "proxy", "glass", "AIDS")]
    ['Battery', 'Switch', 'pump', 'proxies', 'glasses', 'AIDSs']
    """
    for pattern, ending in _NUMBER_RULES:
        if pattern.search(term):
            return pattern.sub(ending, term)
    return term
