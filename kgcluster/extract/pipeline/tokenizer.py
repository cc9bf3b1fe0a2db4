"""spaCy's rule-based tokenizer, made quicker and taught some jargon."""

import re
from collections.abc import Iterable

from spacy.tokenizer import Tokenizer

_KEPT_WHOLE = re.compile(r"[A-Za-z](?:#|\+\+|-[A-Za-z]{2,})\Z")  # C#, c++, e-mail
_LONGEST_SUFFIX = 8
_CACHED_WORDS = 200_000


def tuned(stock: Tokenizer) -> Tokenizer:
    """The same rules behind cheap tests that spare most words the long regular expressions."""
    suffix, infixes, url = stock.suffix_search, stock.infix_finditer, stock.url_match
    assert suffix and infixes and url

    def find_suffix(word: str) -> re.Match[str] | None:
        return None if word.isalpha() else suffix(word, max(0, len(word) - _LONGEST_SUFFIX))

    def find_infixes(word: str) -> Iterable[re.Match[str]]:
        return () if word.isalpha() else infixes(word)

    def match_url(word: str) -> re.Match[str] | None:
        return url(word) if "." in word else None

    return Tokenizer(
        stock.vocab,
        stock.rules,
        stock.prefix_search,
        find_suffix,
        find_infixes,
        _KEPT_WHOLE.match,
        match_url,
        max_cache_size=_CACHED_WORDS,
    )
