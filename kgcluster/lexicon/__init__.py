"""Lexicons, read from their makers' files into tables."""

from kgcluster.lexicon.formats import LexiconFile
from kgcluster.lexicon.opening import open_lexicons
from kgcluster.lexicon.protocol import Concept, Lexicon

__all__ = ["Concept", "Lexicon", "LexiconFile", "open_lexicons"]
