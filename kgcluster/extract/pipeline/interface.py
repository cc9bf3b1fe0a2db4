"""What the parser asks of a pipeline, however that runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float32]
Hashes = NDArray[np.uint64]

Readings = tuple[list[str], list[str], list[str], list[str]]
"""Each token's word, lemma, universal tag and own tag."""


class Analysis(NamedTuple):
    """An item for each token of some pieces, end to end. Labels are the pipeline's own.

    `heads` index these columns, and `starts` and `ends` are offsets in the token's piece.
    """

    lengths: list[int]
    words: Sequence[str]
    lemmas: Sequence[str]
    pos: Sequence[str]
    tags: Sequence[str]
    deps: Sequence[str]
    heads: Ints
    starts: Ints
    ends: Ints

    @classmethod
    def of_nothing(cls) -> "Analysis":
        empty = np.zeros(0, np.int64)
        return cls([], (), (), (), (), (), empty, empty, empty)


class Entity(NamedTuple):
    start: int
    stop: int
    label: str


class Pipeline(ABC):
    stop_words: frozenset[str]
    labels: Sequence[str]

    @property
    @abstractmethod
    def new_words(self) -> int:
        """How many words it has come to remember since it was opened."""

    def is_common(self, word: str) -> bool:
        """Whether a word in lower case is known to be an ordinary one."""
        return word in self.stop_words

    def is_verb(self, word: str) -> bool:
        """Whether a word is known to be the base form of a verb."""
        return False

    @abstractmethod
    def analyse(self, pieces: Sequence[str]) -> Analysis:
        """Each piece is one line, with single spaces between its words."""

    @abstractmethod
    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
        """The named entities within the given runs of each text's words."""
