"""Texts to annotations: runs each annotator over the parse and joins what they find."""

import gc
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from itertools import groupby
from typing import NamedTuple

from kgcluster.extract.annotations import Annotations, Argument, Event, Span, Word
from kgcluster.extract.batching import batches
from kgcluster.extract.chains import lexical_chains
from kgcluster.extract.clauses import clauses
from kgcluster.extract.fillers import telling_token
from kgcluster.extract.frames import FrameTagger
from kgcluster.extract.names import Names, find_names
from kgcluster.extract.parser import BATCH_CHARACTERS, Parser
from kgcluster.extract.roles import RoleLabeller
from kgcluster.extract.senses import SenseTagger
from kgcluster.extract.syntax import Clause, Parse, Role
from kgcluster.extract.tidying import cut
from kgcluster.extract.words import WordReader
from kgcluster.lexicon import Lexicon

LONGEST_SECTION = 100_000
"""A longer text is read a section at a time, so that its parse is never all in memory."""

_NO_ROLE = Role(None, None)
_NOT_FILLERS = frozenset({"PUNCT", "SYM", "ADP", "PART", "CCONJ", "SCONJ"})


class _Section(NamedTuple):
    document: int
    offset: int
    text: str


class Annotator:
    """A text's annotations depend on that text alone. Many texts a call are read much faster than one."""

    def __init__(self, language: str = "en", lexicons: Sequence[Lexicon] = ()) -> None:
        with _collector_paused():
            self._parser = Parser(language)
            self._grammar = self._parser.language.grammar
            self._lexicons = lexicons
            self._senses = SenseTagger(lexicons)
            self._frames = FrameTagger() if self._grammar.framenet else None
            self._labeller = RoleLabeller() if self._grammar.framenet else None
            self._words = WordReader(self._grammar, self._parser.pipeline.stop_words, lexicons)

    def annotate(self, texts: Sequence[str]) -> Iterator[Annotations]:
        for _, sections in groupby(self._sections(texts), lambda pair: pair[0].document):
            found = reduce(_extended, (section for _, section in sections))
            found.chains = lexical_chains(list(found.words), self._lexicons)
            yield found

    def _sections(self, texts: Sequence[str]) -> Iterator[tuple[_Section, Annotations]]:
        parts = (_Section(i, *part) for i, text in enumerate(texts) for part in cut(text, LONGEST_SECTION))
        for batch in batches(parts, lambda section: len(section.text) + 1, BATCH_CHARACTERS):
            with _collector_paused():
                read = self._read_batch(batch)
            yield from zip(batch, read, strict=True)

    def _read_batch(self, batch: Sequence[_Section]) -> list[Annotations]:
        parses = list(self._parser.parse(section.text for section in batch))
        for section, parse in zip(batch, parses, strict=True):
            if section.offset:
                parse.starts = [section.offset + start for start in parse.starts]
                parse.ends = [section.offset + end for end in parse.ends]
        return list(map(self._read, parses, find_names(parses, self._parser.pipeline, self._grammar)))

    def _read(self, parse: Parse, names: Names) -> Annotations:
        starts, ends = parse.starts, parse.ends
        read = clauses(parse, self._grammar)
        frames = self._frames.frames(parse, read) if self._frames else {}
        words = self._words.read(parse, self._senses.terms(parse), frames, read, names.of_token)
        sentences = [Span(starts[tokens[0]], ends[tokens[-1]]) for tokens in parse.sentences]
        found = Annotations(len(starts), sentences, mentions=names.mentions)
        found.words.update(words.content)
        openings = [tokens.start for tokens in parse.sentences]
        for clause, action in zip(read, words.actions, strict=True):
            arguments = []
            roles = self._roles(parse, clause, action.frame)
            for (head, slot, preposition), role in zip(clause.links, roles, strict=True):
                token = telling_token(parse, head, self._grammar, names.of_token)
                if filler := names.of_token.get(token) or words.of_token[token] or _plain_word(parse, token):
                    arguments.append(Argument(filler, slot, preposition, role))
            span = Span(starts[clause.verb], ends[clause.verb])
            sentence = bisect_right(openings, clause.verb) - 1
            found.events.append(
                Event(action, tuple(arguments), span, sentence, clause.negated, clause.modality)
            )
        return found

    def _roles(self, parse: Parse, clause: Clause, frame: str | None) -> list[Role]:
        return (
            self._labeller.roles(parse, clause, frame) if self._labeller else [_NO_ROLE] * len(clause.links)
        )


def _plain_word(parse: Parse, token: int) -> Word | None:
    """An argument that is no content word: a pronoun or a number, say."""
    return None if parse.pos[token] in _NOT_FILLERS else Word(parse.lemmas[token], parse.pos[token])


def _extended(found: Annotations, more: Annotations) -> Annotations:
    found.tokens += more.tokens
    found.events += [event._replace(sentence=len(found.sentences) + event.sentence) for event in more.events]
    found.sentences += more.sentences
    found.words.update(more.words)
    known = {mention.name for mention in found.mentions}
    found.mentions += [mention for mention in more.mentions if mention.name not in known]
    return found


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A batch makes a great many small objects and no cycles. Looking for some took a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
