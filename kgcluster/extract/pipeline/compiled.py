"""kgcluster's own pipelines, with spaCy's weights and rules but several times its speed."""

import json
from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate, chain, pairwise
from operator import itemgetter

import numpy as np
from spacy.attrs import LOWER, NORM, PREFIX, SHAPE, SUFFIX
from spacy.strings import get_string_id
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.networks import Encoder, Floats, Hashes, Network, Scorer
from kgcluster.extract.pipeline.rules import Rules
from kgcluster.extract.pipeline.stock import Analysis, Entity, Ints, Pipeline, columns
from kgcluster.extract.pipeline.tokenizer import tuned
from kgcluster.extract.pipeline.transitions import ArcEager, Biluo

_LONGEST_SENTENCE = 150
_FULL_STOPS = [get_string_id(mark) for mark in ".!?"]
_WIDE_FULL_STOPS = [get_string_id(mark) for mark in "。！？"]
_PAUSES = [get_string_id(mark) for mark in ".!?;:,；，"]
_CAPITALISED = [get_string_id(shape) for shape in ("X", "Xx", "Xxx", "Xxxx", "Xxxxx")]
_UNCASED = [get_string_id("x" * length) for length in range(1, 5)]


class CompiledPipeline(Pipeline):
    def __init__(self, language: Language) -> None:
        by_rules = language.grammar.rule_lemmas
        super().__init__(language, ["tok2vec", "parser", "ner", *(["tagger", "strings"] if by_rules else [])])
        folder = language.networks()
        layout = json.loads((folder / "layout.json").read_text(encoding="utf-8"))
        self._encoder = Encoder(folder / "parser", layout["parser"])
        self._parser = ArcEager(Scorer(folder / "parser", layout["parser"]))
        self.labels = self._parser.labels
        self._name_encoder = Encoder(folder / "ner", layout["ner"])
        self._recogniser = Biluo(Scorer(folder / "ner", layout["ner"]))
        self._tagger = Network(folder / "tagger.onnx")
        self._rules = Rules(self.nlp, layout["tags"], self.labels) if by_rules else None
        self._name_features = cache(partial(_features, self.nlp.vocab))
        if isinstance(self.nlp.tokenizer, Tokenizer):
            self.nlp.tokenizer = tuned(self.nlp.tokenizer)
        # spaCy works out seventeen attributes of each new word, and the networks read these few.
        getters = self.nlp.vocab.lex_attr_getters
        self.nlp.vocab.lex_attr_getters = {key: getters[key] for key in (LOWER, NORM, PREFIX, SUFFIX, SHAPE)}

    def is_common(self, word: str) -> bool:
        return super().is_common(word) or (self._rules is not None and self._rules.knows(word))

    def is_verb(self, word: str) -> bool:
        return self._rules is not None and word in self._rules.verbs

    def analyse(self, pieces: Sequence[str]) -> Analysis:
        docs = list(map(self.nlp.tokenizer, pieces))
        lengths = list(map(len, docs))
        table = columns(docs, ["ORTH", "SHAPE", "IDX", "LENGTH", *self._encoder.attributes])
        orths, shapes = table[:, 0], table[:, 1]
        starts, ends = table[:, 2].astype(np.int64), (table[:, 2] + table[:, 3]).astype(np.int64)
        vectors = self._encoder(table[:, 4:], lengths)
        heads, labels = self._parser.parse(vectors, _sure_starts(orths, shapes, starts, ends))
        deps = np.array(self.labels, object)[labels].tolist()
        return Analysis(lengths, *self._read(docs, orths, vectors, labels), deps, heads, starts, ends)

    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
        features = np.array(list(map(self._name_features, chain.from_iterable(texts))), np.uint64)
        lengths = list(map(len, texts))
        places = [(text, token) for text, wanted in enumerate(runs) for run in wanted for token in run]
        owners, tokens = np.array(places).T
        vectors = self._name_encoder(features, lengths)[np.cumsum([0, *lengths])[owners] + tokens]
        starts = np.cumsum([0, *(len(run) for wanted in runs for run in wanted)])[:-1]
        found: list[list[Entity]] = [[] for _ in texts]
        for start, stop, label in self._recogniser.recognise(vectors, starts):
            text, token = places[start]
            found[text].append(Entity(token, token + stop - start, label))
        return found

    def _read(self, docs: list[Doc], orths: Hashes, vectors: Floats, labels: Ints) -> Sequence[Sequence[str]]:
        if self._rules is not None:
            tags = self._tagger.by_block(vectors).argmax(axis=1)
            keys = zip(orths.tolist(), tags.tolist(), labels.tolist(), strict=True)
            readings = list(map(self._rules.__getitem__, keys))
            return [list(map(itemgetter(column), readings)) for column in range(4)]
        for doc, (start, stop) in zip(docs, pairwise(accumulate(map(len, docs), initial=0)), strict=True):
            doc.tensor = vectors[start:stop]
            self.nlp(doc)
        return self.readings(docs)


def _features(vocab: Vocab, word: str) -> tuple[int, int, int, int]:
    lexeme = vocab[word]
    return lexeme.norm, lexeme.prefix, lexeme.suffix, lexeme.shape


def _sure_starts(orths: Hashes, shapes: Hashes, starts: Ints, ends: Ints) -> Ints:
    """The tokens that surely begin a sentence. The parser finds the others.

    The stretches between them are parsed side by side, so the longest sets the number of steps.
    """
    sure = starts == 0
    sure[1:] |= (
        np.isin(orths[:-1], _FULL_STOPS) & np.isin(shapes[1:], _CAPITALISED) & (starts[1:] > ends[:-1])
    )
    sure[1:] |= np.isin(orths[:-1], _WIDE_FULL_STOPS) & np.isin(shapes[1:], _UNCASED)
    bounds = np.append(np.flatnonzero(sure), len(sure))
    for stretch in np.flatnonzero(np.diff(bounds) > _LONGEST_SENTENCE):
        start, stop = bounds[stretch : stretch + 2]
        while stop - start > _LONGEST_SENTENCE:
            pauses = np.flatnonzero(np.isin(orths[start : start + _LONGEST_SENTENCE], _PAUSES))
            start += pauses[-1] + 1 if len(pauses) else _LONGEST_SENTENCE
            sure[start] = True
    return np.flatnonzero(sure)
