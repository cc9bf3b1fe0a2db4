"""Any spaCy pipeline, run as it ships."""

from collections.abc import Sequence

import numpy as np
import spacy
from spacy.attrs import IDS
from spacy.tokens import Doc

from kgcluster.errors import ResourceError
from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.interface import Analysis, Entity, Hashes, Pipeline, Readings


class StockPipeline(Pipeline):
    def __init__(self, language: Language, exclude: Sequence[str] = ()) -> None:
        folder = language.prepare()
        try:
            self.nlp = spacy.load(folder, exclude=["senter", *exclude])
        except (ImportError, OSError, ValueError) as error:
            raise ResourceError(f"spaCy cannot load the pipeline in {folder}: {error}") from error
        self.stop_words = frozenset(self.nlp.Defaults.stop_words)
        self.labels = self.nlp.pipe_labels.get("parser", ())
        self._words_at_first = len(self.nlp.vocab)

    @property
    def new_words(self) -> int:
        return len(self.nlp.vocab) - self._words_at_first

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

    def readings(self, docs: Sequence[Doc]) -> Readings:
        """The words, lemmas, universal tags and own tags that the pipeline left on `docs`."""
        tokens = [token for doc in docs for token in doc]
        return (
            [token.text for token in tokens],
            [(token.lemma_ or token.text).lower() for token in tokens],
            [token.pos_ for token in tokens],
            [token.tag_ for token in tokens],
        )

    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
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


def columns(docs: Sequence[Doc], attributes: Sequence[str]) -> Hashes:
    """Token attributes as one array, with a row for each token."""
    ids = [IDS[name] for name in attributes]
    return np.concatenate([doc.to_array(ids) for doc in docs])
