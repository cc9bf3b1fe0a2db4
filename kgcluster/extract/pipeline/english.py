"""spaCy's small English pipeline from its exported weights and rules, which starts far sooner than spaCy."""

import json
from collections.abc import Sequence
from operator import itemgetter

from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.compiled import CompiledNetworks
from kgcluster.extract.pipeline.interface import Analysis, Entity, Pipeline
from kgcluster.extract.pipeline.networks import Network
from kgcluster.extract.pipeline.rules import Rules
from kgcluster.extract.pipeline.tokenizer import Tokenizer


class EnglishPipeline(Pipeline):
    def __init__(self, language: Language) -> None:
        rules, folder = json.loads(language.rules().read_bytes()), language.networks()
        self._tokenizer = Tokenizer(rules["tokens"])
        self._networks = CompiledNetworks(folder, self._tokenizer.string_id)
        self._tagger = Network(folder / "tagger.onnx")
        self.stop_words, self.labels = frozenset(rules["stop_words"]), self._networks.labels
        self._rules = Rules(rules, self._tokenizer.words, self._networks.tags, self.labels)

    @property
    def new_words(self) -> int:
        return len(self._tokenizer)

    def is_common(self, word: str) -> bool:
        return super().is_common(word) or self._rules.knows(word)

    def is_verb(self, word: str) -> bool:
        return word in self._rules.verbs

    def analyse(self, pieces: Sequence[str]) -> Analysis:
        tokens = self._tokenizer(pieces)
        vectors, heads, labels = self._networks.parse(tokens)
        tags = self._tagger.by_block(vectors).argmax(axis=1)
        keys = zip(tokens.orths.tolist(), tags.tolist(), labels.tolist(), strict=True)
        readings = list(map(self._rules.__getitem__, keys))
        words, lemmas, pos, own = (list(map(itemgetter(column), readings)) for column in range(4))
        deps = self._networks.named(labels)
        return Analysis(tokens.lengths, words, lemmas, pos, own, deps, heads, tokens.starts, tokens.ends)

    def entities(self, texts: Sequence[list[str]], runs: Sequence[list[range]]) -> list[list[Entity]]:
        return self._networks.entities(texts, runs, self._tokenizer.features)
