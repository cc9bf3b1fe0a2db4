"""A built-in pipeline with its heavy networks compiled, and spaCy for its tokens, tags and lemmas."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.attrs import LOWER, NORM, PREFIX, SHAPE, SUFFIX
from spacy.strings import get_string_id

from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.compiled import CompiledNetworks, Tokens
from kgcluster.extract.pipeline.interface import Analysis, Entity
from kgcluster.extract.pipeline.stock import StockPipeline, columns


class HybridPipeline(StockPipeline):
    def __init__(self, language: Language) -> None:
        super().__init__(language, exclude=["tok2vec", "parser", "ner"])
        self._networks = CompiledNetworks(language.networks(), get_string_id)
        self.labels = self._networks.labels
        self._features = cache(self._features_of)
        # spaCy works out seventeen attributes of each new word, and the networks read these few.
        vocab: Any = self.nlp.vocab
        vocab.lex_attr_getters = {k: vocab.lex_attr_getters[k] for k in (LOWER, NORM, PREFIX, SUFFIX, SHAPE)}

    def analyse(self, pieces: Sequence[str]) -> Analysis:
        docs: list[Any] = list(map(self.nlp.tokenizer, pieces))
        lengths = list(map(len, docs))
        table = columns(docs, ["IDX", "LENGTH", "ORTH", *self._networks.attributes])
        starts, ends = table[:, :2].astype(np.int64).cumsum(axis=1).T
        vectors, heads, labels = self._networks.parse(
            Tokens(lengths, starts, ends, table[:, 2], table[:, 3:])
        )
        for doc, (start, stop) in zip(docs, pairwise(accumulate(lengths, initial=0)), strict=True):
            doc.tensor = vectors[start:stop]
            self.nlp(doc)
        return Analysis(lengths, *self.readings(docs), self._networks.named(labels), heads, starts, ends)

    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
        return self._networks.entities(texts, runs, self._features)

    def _features_of(self, word: str) -> tuple[int, ...]:
        lexeme = self.nlp.vocab[word]
        return lexeme.norm, lexeme.prefix, lexeme.suffix, lexeme.shape
