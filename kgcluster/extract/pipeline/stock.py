"""Any spaCy pipeline, run as it ships."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kgcluster.errors import ResourceError
from kgcluster.extract.languages import Language

if TYPE_CHECKING:
    from spacy.tokens import Doc

Ints = NDArray[np.int64]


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


class Pipeline:
    def __init__(self, language: Language, exclude: Sequence[str] = ()) -> None:
        import spacy

        folder = language.prepare()
        try:
            self.nlp = spacy.load(folder, exclude=["senter", *exclude])
        except (ImportError, OSError, ValueError) as error:
            raise ResourceError(f"spaCy cannot load the pipeline in {folder}: {error}") from error
        self.stop_words = frozenset(self.nlp.Defaults.stop_words)
        self.labels: Sequence[str] = self.nlp.pipe_labels.get("parser", ())
        self._words_at_first = len(self.nlp.vocab)

    @property
    def new_words(self) -> int:
        return len(self.nlp.vocab) - self._words_at_first

    def is_common(self, word: str) -> bool:
        """Whether a word in lower case is known to be an ordinary one."""
        return word in self.stop_words

    def is_verb(self, word: str) -> bool:
        """Whether a word is known to be the base form of a verb."""
        return False

    def analyse(self, pieces: Sequence[str]) -> Analysis:
        # One piece a call: in a batch, a piece's numbers shift with its neighbours.
        docs = [self.nlp(piece, disable=["ner"]) for piece in pieces]
        offsets, starts, lengths = columns(docs, ["HEAD", "IDX", "LENGTH"]).astype(np.int64).T
        return Analysis(
            [len(doc) for doc in docs],
            *self.readings(docs),
            [token.dep_ for doc in docs for token in doc],
            np.arange(len(offsets)) + offsets,
            starts,
            starts + lengths,
        )

    def readings(self, docs: Sequence["Doc"]) -> tuple[list[str], list[str], list[str], list[str]]:
        """The words, lemmas, universal tags and own tags that the pipeline left on `docs`."""
        tokens = [token for doc in docs for token in doc]
        return (
            [token.text for token in tokens],
            [(token.lemma_ or token.text).lower() for token in tokens],
            [token.pos_ for token in tokens],
            [token.tag_ for token in tokens],
        )

    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
        """The named entities within the given runs of each text's words."""
        from spacy.tokens import Doc

        found = []
        for words, wanted in zip(texts, runs, strict=True):
            spans = self.nlp(Doc(self.nlp.vocab, words)).ents
            clipped = (
                Entity(max(span.start, run.start), min(span.end, run.stop), span.label_)
                for run in wanted
                for span in spans
                if span.start < run.stop and run.start < span.end
            )
            found.append(list(clipped))
        return found


def columns(docs: Sequence["Doc"], attributes: Sequence[str]) -> NDArray[np.uint64]:
    """Token attributes as one array, with a row for each token."""
    from spacy.attrs import IDS

    ids = [IDS[name] for name in attributes]
    return np.concatenate([doc.to_array(ids) for doc in docs])
