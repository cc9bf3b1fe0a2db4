"""Readers for the lexicon files that users bring."""

from pathlib import PurePath
from typing import NamedTuple

from kgcluster.errors import InputError
from kgcluster.lexicon.source import Source


class LexiconFile(NamedTuple):
    """A file's name and content, so that workers on other machines can open it too."""

    name: str
    data: bytes

    @property
    def suffix(self) -> str:
        return PurePath(self.name.lower().removesuffix(".gz")).suffix


def read_file(file: LexiconFile, language_code: str) -> Source:
    raise InputError(f"{file.name} is in no known lexicon format.")
