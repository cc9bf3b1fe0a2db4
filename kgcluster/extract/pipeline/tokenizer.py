"""spaCy's English tokenizer, from its exported rules. Each run of text between spaces is split only once."""

import re
import struct
from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from kgcluster.extract.pipeline.compiled import Tokens
from kgcluster.extract.pipeline.hashing import hash_string

_KEPT_WHOLE = re.compile(r"[A-Za-z](?:#|\+\+|-[A-Za-z]{2,})|\d[\d.]*m")  # C#, c++, e-mail, 20m
_LONGEST_SUFFIX = 8
_LONGEST_SHAPE = 99
_REPEATS = re.compile(r"(.)\1{4,}")
# A token's offset in its chunk, length, hash, four features, and whether a space follows it and it is one.
_ROW = struct.Struct("=9Q")

_Token = tuple[str, str | None]  # the text, and the normal form if an exception gives one


class Tokenizer:
    def __init__(self, rules: dict[str, Any]) -> None:
        self._prefix, self._suffix, self._infix = (
            re.compile(rules[k]) for k in ("prefix", "suffix", "infix")
        )
        self._url: str = rules["url"]
        self._exceptions: dict[str, list[_Token]] = rules["exceptions"]
        self._norms: dict[int, str] = dict(rules["norms"])
        self._symbols: dict[str, int] = rules["symbols"]
        self.words: dict[int, str] = {}
        """The text of each hash in the tokens so far."""
        self.string_id = cache(self._string_id)
        self.features = cache(self._features)
        self._rows = cache(self._pack)

    def __len__(self) -> int:
        return self._rows.cache_info().currsize

    def __call__(self, pieces: Sequence[str]) -> Tokens:
        by_piece = [piece.split(" ") for piece in pieces]
        chunks = list(chain.from_iterable(by_piece))
        packed = list(map(self._rows, chunks))
        table = np.frombuffer(bytearray().join(packed), np.uint64).reshape(-1, _ROW.size // 8)
        counts = np.fromiter(map(len, packed), np.int64) // _ROW.size
        widths = np.fromiter(map(len, chunks), np.int64) + 1
        sizes = np.fromiter(map(len, by_piece), np.int64)
        firsts, offsets = sizes.cumsum() - sizes, widths.cumsum() - widths
        starts = (offsets - offsets[firsts].repeat(sizes)).repeat(counts) + table[:, 0].astype(np.int64)
        lengths = np.add.reduceat(counts, firsts)
        table[lengths.cumsum() - 1, -2] = 0  # No space follows a piece.
        return Tokens(
            lengths.tolist(), starts, starts + table[:, 1].astype(np.int64), table[:, 2], table[:, 3:]
        )

    def _string_id(self, text: str) -> int:
        return self._symbols.get(text) or hash_string(text)

    def _features(self, word: str, norm: str | None = None) -> tuple[int, ...]:
        """spaCy's NORM, PREFIX, SUFFIX and SHAPE."""
        norm = norm or self._norms.get(self.string_id(word)) or word.lower()
        return tuple(map(self.string_id, (norm, word[0], word[-3:], _shape(word))))

    def _pack(self, chunk: str) -> bytes:
        rows, start = b"", 0
        for word, norm in self._split(chunk):
            orth, end = self.string_id(word), start + len(word)
            self.words[orth] = word
            rows += _ROW.pack(start, len(word), orth, *self.features(word, norm), end == len(chunk), False)
            start = end
        return rows

    def _split(self, chunk: str) -> list[_Token]:
        """Peel marks off both ends until a known word is left, then split that at its infixes."""
        before: list[_Token] = []
        after: list[_Token] = []
        while chunk and not self._is_whole(chunk):
            head = match[0] if (match := self._prefix.search(chunk)) else ""
            rest = chunk[len(head) :]
            match = None if self._is_whole(rest) else self._suffix.search(rest, len(rest) - _LONGEST_SUFFIX)
            tail = match[0] if match else ""
            if tail and chunk.removesuffix(tail) in self._exceptions:
                head = ""
            if not head and not tail:
                return before + self._split_inside(chunk) + after
            before += [(head, None)] * bool(head)
            after = [(tail, None)] * bool(tail) + after
            chunk = chunk[len(head) : len(chunk) - len(tail)]
        return before + self._exceptions.get(chunk, [(chunk, None)] * bool(chunk)) + after

    def _is_whole(self, text: str) -> bool:
        return text.isalpha() or text in self._exceptions or _KEPT_WHOLE.fullmatch(text) is not None

    def _split_inside(self, text: str) -> list[_Token]:
        cuts = [at for match in self._infix.finditer(text) if match.start() for at in match.span()]
        if cuts and "." in text and re.match(self._url, text):
            cuts = []
        parts = (text[start:end] for start, end in zip((0, *cuts), (*cuts, len(text)), strict=True))
        return [(part, None) for part in parts if part]


def _shape(word: str) -> str:
    """The pattern of a word's characters: "Xxxxx-dd" for "Boeing-47"."""
    if len(word) > _LONGEST_SHAPE:
        return "LONG"
    if word.isascii() and word.isalpha() and word.islower():
        return "xxxx"[: len(word)]
    shape = "".join(
        [("X" if c.isupper() else "x") if c.isalpha() else "d" if c.isdigit() else c for c in word]
    )
    return _REPEATS.sub(lambda match: match[1] * 4, shape)
