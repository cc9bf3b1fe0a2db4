"""Texts to annotations: runs each annotator over the parse and joins what they find."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from kgcluster.extract.annotations import Annotations, Argument, Event, Span, Word
from kgcluster.extract.chains import lexical_chains
from kgcluster.extract.clauses import clauses
from kgcluster.extract.frames import FrameTagger
from kgcluster.extract.names import Names, find_names
from kgcluster.extract.parser import Parser, batches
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
        self._parser = Parser(language)
        self._grammar = self._parser.language.grammar
        self._lexicons = lexicons
        self._senses = SenseTagger(lexicons)
        self._frames = FrameTagger() if self._grammar.framenet else None
        self._labeller = RoleLabeller() if self._grammar.framenet else None
        self._words = WordReader(self._grammar, self._parser.pipeline.stop_words, lexicons)

    def annotate(self, texts: Sequence[str]) -> Iterator[Annotations]:
        for _, sections in groupby(self._parsed(texts), lambda parsed: parsed[0].document):
            found = Annotations()
            for _, parse, names in sections:
                self._add(found, parse, names)
            found.chains = lexical_chains(list(found.words), self._lexicons)
            yield found

    def _parsed(self, texts: Sequence[str]) -> Iterator[tuple[_Section, Parse, Names]]:
        sections = (
            _Section(document, *part)
            for document, text in enumerate(texts)
            for part in cut(text, LONGEST_SECTION)
        )
        for batch in batches(sections, lambda section: len(section.text)):
            parses = list(self._parser.parse(section.text for section in batch))
            for section, parse in zip(batch, parses, strict=True):
                if section.offset:
                    parse.starts = [section.offset + start for start in parse.starts]
                    parse.ends = [section.offset + end for end in parse.ends]
            yield from zip(
                batch, parses, find_names(parses, self._parser.pipeline, self._grammar), strict=True
            )

    def _add(self, found: Annotations, parse: Parse, names: Names) -> None:
        read = clauses(parse, self._grammar)
        frames = self._frames.frames(parse, read) if self._frames else {}
        words = self._words.read(parse, self._senses.terms(parse), frames, read, names.of_token)
        openings = [sentence.start for sentence in parse.sentences]
        for clause in read:
            action = words.of_token[clause.verb]
            assert action is not None
            arguments = []
            for (token, slot, preposition), role in zip(
                clause.links, self._roles(parse, clause, action.frame), strict=True
            ):
                filler = names.of_token.get(token) or words.of_token[token]
                if filler or parse.pos[token] not in _NOT_FILLERS:
                    filler = filler or Word(parse.lemmas[token], parse.pos[token])
                    arguments.append(Argument(filler, slot, preposition, role))
            span = Span(parse.starts[clause.verb], parse.ends[clause.verb])
            sentence = len(found.sentences) + bisect_right(openings, clause.verb) - 1
            found.events.append(
                Event(action, tuple(arguments), span, sentence, clause.negated, clause.modality)
            )
        found.tokens += len(parse.words)
        found.sentences += [
            Span(parse.starts[tokens[0]], parse.ends[tokens[-1]]) for tokens in parse.sentences
        ]
        found.words.update(words.content)
        known = {mention.name for mention in found.mentions}
        found.mentions += [mention for mention in names.mentions if mention.name not in known]

    def _roles(self, parse: Parse, clause: Clause, frame: str | None) -> list[Role]:
        return (
            self._labeller.roles(parse, clause, frame) if self._labeller else [_NO_ROLE] * len(clause.links)
        )
