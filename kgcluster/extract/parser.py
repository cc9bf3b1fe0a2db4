"""Texts to tags, lemmas and dependency trees."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from kgcluster.extract.batching import batches
from kgcluster.extract.headlines import recased
from kgcluster.extract.languages import language_of
from kgcluster.extract.mending import (
    mend_false_passives,
    mend_imperatives,
    mend_prefixed_verbs,
    mend_semi_modals,
    mend_verbless,
)
from kgcluster.extract.pipeline import Analysis, Ints, open_pipeline
from kgcluster.extract.schemes import scheme_of
from kgcluster.extract.syntax import Parse
from kgcluster.extract.tidying import TidyText, cut

BATCH_CHARACTERS = 100_000
_LONGEST_PIECE = 5_000
_LARGEST_VOCABULARY = 200_000


class Parser:
    """A text's parse depends on that text alone. Many texts a call are parsed much faster than one."""

    def __init__(self, language: str = "en") -> None:
        self.language = language_of(language)
        self.pipeline = open_pipeline(self.language)
        self._scheme = scheme_of(self.pipeline.labels)

    def parse(self, texts: Iterable[str]) -> Iterator[Parse]:
        for batch in batches(texts, lambda text: len(text) + 1, BATCH_CHARACTERS):
            if self.pipeline.new_words > _LARGEST_VOCABULARY:  # spaCy never forgets a word
                self.pipeline = open_pipeline(self.language)
            yield from self._parse_batch(batch)

    def _parse_batch(self, texts: Sequence[str]) -> Iterator[Parse]:
        grammar = self.language.grammar
        tidied = [TidyText(text, grammar) for text in texts]
        by_text = [list(self._pieces(tidy.text)) for tidy in tidied]
        pieces = [piece for some in by_text for piece in some]
        found = self.pipeline.analyse([piece for _, piece in pieces]) if pieces else Analysis.of_nothing()
        offsets = np.repeat(np.array([offset for offset, _ in pieces], np.int64), found.lengths)
        spans = np.stack([found.starts, found.ends]) + offsets
        opens_sentence = _sentence_openings(found.heads)
        first_tokens = list(accumulate(found.lengths, initial=0))
        bounds = pairwise(first_tokens[piece] for piece in accumulate(map(len, by_text), initial=0))
        for tidy, (start, stop) in zip(tidied, bounds, strict=True):
            words, lemmas, pos, tags, deps = (list(column[start:stop]) for column in found[1:6])
            heads = (found.heads[start:stop] - start).tolist()
            starts, ends = tidy.original(spans[:, start:stop]).tolist()
            openings = [*opens_sentence[start:stop].nonzero()[0].tolist(), stop - start]
            sentences = [range(*sentence) for sentence in pairwise(openings)]
            parse = Parse(words, lemmas, pos, tags, deps, heads, _children(heads), starts, ends, sentences)
            self._scheme(parse, grammar)
            mend_prefixed_verbs(parse, grammar)
            mend_verbless(parse, self.pipeline.is_verb)
            mend_imperatives(parse, self.pipeline.is_verb)
            mend_semi_modals(parse, grammar)
            mend_false_passives(parse, grammar)
            yield parse

    def _pieces(self, text: str) -> Iterator[tuple[int, str]]:
        """What the pipeline reads at once, with its offset: a line, or a part of a very long one."""
        offset = 0
        for line in recased(text.split("\n"), self.pipeline.is_common):
            for start, part in cut(line, _LONGEST_PIECE):
                if piece := part.strip():
                    yield offset + start + part.index(piece[0]), piece
            offset += len(line) + 1


def _sentence_openings(heads: Ints) -> NDArray[np.bool_]:
    """A sentence opens wherever no arc crosses."""
    tokens = np.arange(len(heads))
    opens = np.minimum.accumulate(heads[::-1])[::-1] >= tokens
    opens[1:] &= np.maximum.accumulate(heads)[:-1] < tokens[1:]
    return opens


def _children(heads: list[int]) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in heads]
    for token, head in enumerate(heads):
        if head != token:
            children[head].append(token)
    return children
