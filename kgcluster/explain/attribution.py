"""A document's row in a model's space, as a sum of parts that each belong to one word or feature.

A score and a similarity are both dot products with that row, so they split as the row does. An encoder's
vector is a sum over tokens, the static vector one over words, and the topics one over the graph's features.
What the space then takes from a vector, such as the corpus's mean, is shared among its words in proportion to
their part in it. So is what the encoder puts on punctuation and on its own marks for a text's start and end.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.space import TINY, TOPICS, DenseChannel, Space, unit
from kgcluster.extract.vectors import Pieces
from kgcluster.features import Features, Floats, Ints
from kgcluster.labels.matching import WORD, Morphology

WORDS, IGNORED, WHOLE = "terms", "ignored", "whole"

# Another processor or release rounds the encoder's 8-bit sums differently. Under this, it read another text.
_SAME_READING = 0.95
_HAN = "\u3400-\u9fff"
_BREAK, _RUN = re.compile(rf"[{_HAN}-]"), re.compile(rf"(?P<han>[{_HAN}]+)|[^{_HAN}-]+")


class Source(NamedTuple):
    """A feature of a view. A word of the text is in `WORDS`, and an unsplit vector in `WHOLE`."""

    view: str
    name: str


class _Block(NamedTuple):
    """What one view adds to some dense `columns`: a vector for each of the `owners`."""

    view: str
    owners: Ints
    vectors: Floats
    columns: slice


@dataclass(frozen=True)
class Terms:
    """A dot product: `values` has a row for each of the `sources`, and a column for each of the `views`."""

    sources: Sequence[Source]
    views: Sequence[str]
    values: Floats

    @property
    def totals(self) -> Floats:
        totals: Floats = self.values.sum(axis=1)
        return totals


class Words:
    """Names the words of one document. The forms of a lemma are one word, spelt as the text has it."""

    def __init__(self, key: Callable[[str], str], text: str, lemmas: Collection[str]) -> None:
        self._key, self.text, self._lemmas = key, text, lemmas
        self._spelling: dict[str, str] = {}
        forms = dict.fromkeys(text[begin:end] for begin, end in self.spans(text))
        # The first form stands, unless a headline or the start of a sentence gave it its capitals.
        for word in sorted(forms, key=lambda form: (form.isupper(), form[0].isupper())):
            self._spelling.setdefault(key(word), _bare(word))

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Hyphens part words, and Chinese is cut, as the parser did: by the document's own lemmas."""
        for match in WORD.finditer(text.replace("’", "'")):
            if not _BREAK.search(match[0]) or match[0].lower() in self._lemmas:
                yield match.span()
                continue
            for run in _RUN.finditer(text, *match.span()):
                at, stop = run.span()
                while at < stop:
                    ends = (to for to in range(min(at + 8, stop), at, -1) if text[at:to] in self._lemmas)
                    to = next(ends, at + 1) if run["han"] else stop
                    yield at, to
                    at = to

    def __contains__(self, word: str) -> bool:
        return self._key(word) in self._spelling

    def name(self, word: str) -> str:
        if (key := self._key(word)) not in self._spelling:  # a name of several words, or an odd lemma
            uses = re.findall(re.escape(word), self.text, re.IGNORECASE) if " " in word else []
            self._spelling[key] = min(uses, key=str.isupper, default=word)
        return self._spelling[key]

    def of(self, text: str) -> set[str]:
        return {self.name(text[begin:end]) for begin, end in self.spans(text)}

    def vectors(self, pieces: Pieces) -> tuple[list[str], Floats]:
        """The words that an encoder read, and each one's vector. Those of one token share it equally."""
        spans = np.array(list(self.spans(pieces.text)), np.int64).reshape(-1, 2)
        first = np.searchsorted(spans[:, 1], pieces.spans[:, 0], "right")
        covered = (np.searchsorted(spans[:, 0], pieces.spans[:, 1]) - first).clip(0)
        tokens = np.repeat(np.arange(len(covered)), covered)
        places = first[tokens] + np.arange(len(tokens)) - (covered.cumsum() - covered)[tokens]
        rows: dict[str, int] = defaultdict(count().__next__)
        owners = [rows[self.name(pieces.text[begin:end])] for begin, end in spans[places].tolist()]
        shares = csr_array((1 / covered[tokens], (owners, tokens)), (len(rows), len(covered)))
        return list(rows), shares @ pieces.vectors


@dataclass(frozen=True)
class Attribution:
    """One row. Its sparse `cells` lie in `columns`, and each has a view and one of the `sources` as owner."""

    words: Words
    sources: list[Source]
    views: list[str]
    owners: Ints
    cell_views: Ints
    columns: Ints
    cells: Floats
    blocks: list[_Block]

    def dot(self, sparse: Floats, dense: Floats) -> Terms:
        """With a vector that has a value for each of the space's sparse columns, and each dense one."""
        values = np.zeros((len(self.sources), len(self.views)))
        np.add.at(values, (self.owners, self.cell_views), self.cells * sparse[self.columns])
        for view, owners, vectors, columns in self.blocks:
            np.add.at(values[:, self.views.index(view)], owners, vectors @ dense[columns])
        return Terms(self.sources, self.views, values)


class Attributor:
    """Splits any row of `features`."""

    def __init__(self, space: Space, features: Features, morphology: Morphology) -> None:
        self._space, self._features, self.rows = space, features, space.embed(features)
        self.key = cache(lambda word: morphology.stems([_bare(word)])[0])
        self._columns = [Source(channel.view, name) for channel in space.sparse for name in channel.names]
        self._views = [*(channel.view for channel in space.sparse), *(part.view for part in space.dense)]
        self._terms = features.views[WORDS]
        languages = features.by_language() if any(channel.offsets for channel in space.dense) else {}
        self._language = {row: code for code, rows in languages.items() for row in rows.tolist()}
        effects = space.ignored_effects
        self._ignored = set(map(self.key, effects.words if effects else ()))
        self._effects = effects.of(self._terms) if effects else np.zeros_like(self.rows.dense)

    def attribute(self, row: int, text: str, pieces: Mapping[str, Pieces]) -> Attribution:
        """`text` is without its wrapping. A dense view that has no `pieces` stays whole."""
        counts, sparse = self._terms.counts, self.rows.sparse
        lemmas = {self._terms.names[at] for at in counts.indices[slice(*counts.indptr[row : row + 2])]}
        words, span = Words(self.key, text, lemmas), slice(*sparse.indptr[row : row + 2])
        places: dict[Source, int] = defaultdict(count().__next__)

        def own(sources: Iterable[Source]) -> Ints:
            return np.array([places[self._as_word(source, words)] for source in sources], np.int64)

        columns, cells = sparse.indices[span], sparse.data[span]
        features = [self._columns[column] for column in columns]
        owners, blocks, start = own(features), [], 0
        for channel in self._space.dense:
            where = slice(start, start := start + len(channel.centre))
            target = self.rows.dense[row, where] + self._effects[row, where]
            parts = None
            if channel.view == TOPICS:
                whose, parts = owners, cells[:, None] * self._space.topic_axes[columns]
                whole = parts.sum(axis=0)
            elif read := pieces.get(channel.view):
                whole = self._features.vectors[channel.view][row]
                if _cosine(read.vectors.sum(axis=0), whole) > _SAME_READING:
                    names, parts = words.vectors(read)
                    whose = own(Source(WORDS, name) for name in names)
            if parts is not None and (parts.sum(axis=0) @ whole) > 0:
                vectors = self._embedded(channel, row, parts, whole, target)
                blocks.append(_Block(channel.view, whose, vectors, where))
            elif target.any():
                blocks.append(_Block(channel.view, own([Source(WHOLE, channel.view)]), target[None], where))
            if (effect := self._effects[row, where]).any():
                blocks.append(_Block(channel.view, own([Source(IGNORED, "")]), -effect[None], where))
        views = np.array([self._views.index(feature.view) for feature in features], np.int64)
        return Attribution(words, list(places), self._views, owners, views, columns, cells, blocks)

    def _embedded(
        self, channel: DenseChannel, row: int, parts: Floats, whole: Floats, target: Floats
    ) -> Floats:
        """The `parts` of `whole`, projected and scaled as it was. They share what they lack of `target`."""
        language = {self._language[row]: np.arange(1)} if row in self._language else {}
        length = np.linalg.norm(whole) * np.linalg.norm(channel.centred(whole[None], language))
        scaled = parts * np.sqrt(channel.weight) / max(float(length), TINY)
        if channel.projection is not None:
            scaled = scaled @ channel.projection
        along = parts @ whole
        embedded: Floats = scaled + np.outer(along / along.sum(), target - scaled.sum(axis=0))
        return embedded

    def _as_word(self, source: Source, words: Words) -> Source:
        """A lemma counts towards its word of the text. So does a name or a lens's feature that is one."""
        is_word = source.view in ("names", self._features.focus.view) and source.name in words
        if source.view != WORDS and not is_word:
            return source
        ignored = self.key(source.name) in self._ignored
        return Source(IGNORED, "") if ignored else Source(WORDS, words.name(source.name))


def _bare(word: str) -> str:
    return word.replace("’", "'").removesuffix("'s")


def _cosine(one: Floats, other: Floats) -> float:
    return float(unit(np.array([one, other])).prod(axis=0).sum())
