"""The parser and the name recogniser of a built-in pipeline: spaCy's weights at several times its speed."""

import json
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from kgcluster.extract.pipeline.interface import Entity, Floats, Hashes, Ints
from kgcluster.extract.pipeline.networks import Encoder, Scorer
from kgcluster.extract.pipeline.transitions import ArcEager, Biluo

_LONGEST_SENTENCE = 150
_MARKS: dict[str, Sequence[str]] = {
    "full stop": ".!?",
    "wide full stop": "。！？",
    "pause": ".!?;:,；，",
    "capitalised": ("X", "Xx", "Xxx", "Xxxx", "Xxxxx"),
    "uncased": ("x", "xx", "xxx", "xxxx"),
}


class Tokens(NamedTuple):
    """The tokens of some pieces, end to end. `features` has a column for each attribute of the encoder."""

    lengths: list[int]
    starts: Ints
    ends: Ints
    orths: Hashes
    features: Hashes


class CompiledNetworks:
    def __init__(self, folder: Path, string_id: Callable[[str], int]) -> None:
        layout = json.loads((folder / "layout.json").read_bytes())
        self._encoder = Encoder(folder / "parser", layout["parser"])
        self._parser = ArcEager(Scorer(folder / "parser", layout["parser"]))
        self._name_encoder = Encoder(folder / "ner", layout["ner"])
        self._recogniser = Biluo(Scorer(folder / "ner", layout["ner"]))
        self._marks = {kind: np.fromiter(map(string_id, marks), np.uint64) for kind, marks in _MARKS.items()}
        self.attributes, self.labels = self._encoder.attributes, self._parser.labels
        self.tags: list[str] = layout["tags"]

    def parse(self, tokens: Tokens) -> tuple[Floats, Ints, Ints]:
        """Each token's vector, head, and index in `labels`."""
        vectors = self._encoder(tokens.features, tokens.lengths)
        return vectors, *self._parser.parse(vectors, self._sure_starts(tokens))

    def named(self, labels: Ints) -> list[str]:
        return list(map(self.labels.__getitem__, labels.tolist()))

    def entities(
        self,
        texts: Sequence[list[str]],
        runs: Sequence[list[range]],
        features_of: Callable[[str], tuple[int, ...]],
    ) -> list[list[Entity]]:
        features = np.array(list(map(features_of, chain.from_iterable(texts))), np.uint64)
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

    def _sure_starts(self, tokens: Tokens) -> Ints:
        """The tokens that surely begin a sentence. The parser finds the others.

        The stretches between them are parsed side by side, so the longest sets the number of steps.
        """
        marks, before = self._marks, tokens.orths[:-1]
        shapes = tokens.features[1:, self.attributes.index("SHAPE")]
        spaced = tokens.starts[1:] > tokens.ends[:-1]
        sure = tokens.starts == 0
        sure[1:] |= np.isin(before, marks["full stop"]) & np.isin(shapes, marks["capitalised"]) & spaced
        sure[1:] |= np.isin(before, marks["wide full stop"]) & np.isin(shapes, marks["uncased"])
        bounds = np.append(np.flatnonzero(sure), len(sure))
        for stretch in np.flatnonzero(np.diff(bounds) > _LONGEST_SENTENCE):
            start, stop = bounds[stretch : stretch + 2]
            while stop - start > _LONGEST_SENTENCE:
                pauses = np.flatnonzero(np.isin(before[start : start + _LONGEST_SENTENCE], marks["pause"]))
                start += pauses[-1] + 1 if len(pauses) else _LONGEST_SENTENCE
                sure[start] = True
        return np.flatnonzero(sure)
