"""Texts to annotations: parses them, and runs each annotator in turn."""

import gc
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import date
from functools import reduce
from itertools import groupby, repeat
from typing import NamedTuple

from kgcluster.extract.aliases import NameLinker
from kgcluster.extract.amounts import AmountFinder, repair_measures
from kgcluster.extract.annotations import Annotations, Clause, Parse, Role, Term, Word
from kgcluster.extract.dates import find_dates
from kgcluster.extract.events import clauses
from kgcluster.extract.facts import EventBuilder, Referents, attach_values
from kgcluster.extract.frames import FrameTagger, RoleLabeller, priced_verbs
from kgcluster.extract.names import Occurrence, find_names
from kgcluster.extract.nominals import NominalReader
from kgcluster.extract.parser import BATCH_CHARACTERS, Parser
from kgcluster.extract.preprocessing import batches, cut
from kgcluster.extract.reference import antecedents
from kgcluster.extract.senses import SenseTagger, lexical_chains
from kgcluster.extract.words import WordReader
from kgcluster.lexicon import Lexicon, framenet
from kgcluster.lexicon.wordnet import NAMESPACE as WORDNET

LONGEST_SECTION = 100_000
"""A longer text is read a section at a time, so that its parse is never all in memory."""

_NO_ROLE = Role(None, None)


class _Section(NamedTuple):
    document: int
    offset: int
    text: str
    written: date | None


class Annotator:
    """A text's annotations depend on it and its date alone. Many texts in one call are read much faster."""

    def __init__(self, language: str = "en", lexicons: Sequence[Lexicon] = ()) -> None:
        with _collector_paused():
            self._parser = Parser(language)
            self._grammar = self._parser.language.grammar
            self._lexicons = lexicons
            self._senses = SenseTagger(lexicons)
            has_frames = "frames" not in self._parser.language.lacking
            self._frames = FrameTagger() if has_frames else None
            self._labeller = RoleLabeller() if has_frames else None
            self._words = WordReader(self._grammar, self._parser.pipeline.stop_words, lexicons)
            self._classes = framenet.inventory().classes if self._frames else {}
            self._names, self._amounts = NameLinker(lexicons), AmountFinder(lexicons)
            self._nominals = NominalReader(lexicons, self._classes)

    def annotate(
        self, texts: Sequence[str], dates: Sequence[date | None] = (), *, words_only: bool = False
    ) -> Iterator[Annotations]:
        """`dates` are the days on which the texts were written, from which "yesterday" is counted.

        `words_only` gives the same words and mentions, and no sentences, events or chains.
        """
        read = self._sections(texts, dates or [None] * len(texts), words_only)
        for _, sections in groupby(read, lambda pair: pair[0].document):
            found = reduce(_extended, (section for _, section in sections))
            found.chains = [] if words_only else lexical_chains(list(found.words), self._lexicons)
            found.language = self._parser.language.code
            yield found

    def _sections(
        self, texts: Sequence[str], dates: Sequence[date | None], words_only: bool
    ) -> Iterator[tuple[_Section, Annotations]]:
        parts = (
            _Section(i, *part, dates[i])
            for i, text in enumerate(texts)
            for part in cut(text, LONGEST_SECTION)
        )
        for batch in batches(parts, lambda section: len(section.text) + 1, BATCH_CHARACTERS):
            with _collector_paused():
                read = self._read_batch(batch, words_only)
            yield from zip(batch, read, strict=True)

    def _read_batch(self, batch: Sequence[_Section], words_only: bool) -> list[Annotations]:
        parses = list(self._parser.parse(section.text for section in batch))
        for section, parse in zip(batch, parses, strict=True):
            if section.offset:
                parse.starts = [section.offset + start for start in parse.starts]
                parse.ends = [section.offset + end for end in parse.ends]
        names = find_names(parses, self._parser.pipeline, self._grammar)
        dates = (section.written for section in batch)
        return list(map(self._read, parses, names, dates, repeat(words_only)))

    def _read(
        self, parse: Parse, occurrences: list[Occurrence], written: date | None, words_only: bool
    ) -> Annotations:
        terms = self._senses.terms(parse)
        named, mentions = self._names.link(parse, occurrences, terms)
        nouns: list[Clause] = []
        if self._frames:  # These rules are for English, as frames are.
            dates = find_dates(parse, written)
            quantities = self._amounts.find(parse, [*dates, *(one.tokens for one in occurrences)])
            repair_measures(parse, quantities)
            referents = Referents.of(named, antecedents(parse, named, self._classes), quantities, dates)
            nouns = self._noun_clauses(parse, named, referents)
            terms = self._with_known_senses(terms, named, self._amounts.senses(parse, quantities))
        else:
            referents = Referents.of(named, {}, (), {})
        verbs = clauses(parse, self._grammar)
        frames = self._frames.frames(parse, verbs) if self._frames else {}
        words = self._words.read(
            parse, terms, frames, verbs, named.keys() | referents.measures.keys() | referents.counts.keys()
        )
        found = Annotations(len(parse.words), words=Counter(words.content), mentions=mentions)
        if words_only:
            return found
        actions = {clause.verb: (clause, self._action_of_noun(parse, clause, frames)) for clause in nouns}
        actions |= {
            clause.verb: (clause, action) for clause, action in zip(verbs, words.actions, strict=True)
        }
        read = [
            (clause, action, self._roles(parse, clause, action.frame))
            for _, (clause, action) in sorted(actions.items())
        ]
        found.events = EventBuilder(parse, self._grammar, referents, words.of_token).events(read)
        found.sentences = list(map(parse.span, parse.sentences))
        return found

    def _noun_clauses(
        self, parse: Parse, named: Mapping[int, Occurrence], referents: Referents
    ) -> list[Clause]:
        """Where one noun gives two clauses, the later is the one to keep."""
        names = referents.names
        nouns = self._nominals.event_nouns(parse, names)
        attach_values(parse, referents, nouns, priced_verbs())
        relations = self._nominals.relations(parse, named, names)
        return [*relations, *(self._nominals.event(parse, noun, names) for noun in nouns)]

    def _action_of_noun(self, parse: Parse, clause: Clause, frames: Mapping[int, str]) -> Word:
        deed = self._nominals.deed(parse.lemmas[clause.verb])
        if not (deed and self._frames) or clause.lemma in self._grammar.light_verbs:
            return Word(clause.lemma, "VERB", light=True)
        return Word(deed.lemma, "VERB", (deed.sense,), frames.get(clause.verb))

    def _with_known_senses(
        self, terms: list[Term], named: Mapping[int, Occurrence], units: Mapping[int, str]
    ) -> list[Term]:
        """A unit has its sense in `units`, and a linked name that of its link, whatever Lesk chose."""
        known = {(token, token + 1): sense for token, sense in units.items()}
        for one in named.values():
            if linked := one.name.general if one.name.own else one.name.sense:
                known[one.tokens.start, one.tokens.stop] = linked
        return [
            term._replace(senses=(*term.senses[:-1], sense))
            if (sense := known.get(term[:2])) and term.senses[-1].startswith(WORDNET)
            else term
            for term in terms
        ]

    def _roles(self, parse: Parse, clause: Clause, frame: str | None) -> list[Role]:
        return (
            self._labeller.roles(parse, clause, frame) if self._labeller else [_NO_ROLE] * len(clause.links)
        )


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
    """Pause garbage collection, which is costly on a batch's many small objects and finds no cycles there."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
