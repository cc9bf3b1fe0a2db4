"""Readers for the lexicon files that users bring."""

from kgcluster.lexicon.formats.file import LexiconFile, read_file

__all__ = ["LexiconFile", "read_file"]
