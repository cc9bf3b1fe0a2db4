"""Texts to annotations: runs each annotator over the parse and joins what they find."""

from collections.abc import Iterator, Sequence
from typing import Any

from kgcluster.extract.annotations import Annotations, Argument, Event, Span, Word
from kgcluster.extract.clauses import clauses
from kgcluster.extract.parser import Parser


class Annotator:
    def __init__(self, language: str = "en", lexicons: Sequence[Any] = ()) -> None:
        self._parser = Parser(language)

    def annotate(self, texts: Sequence[str]) -> Iterator[Annotations]:
        from spacy.lang.en.stop_words import STOP_WORDS

        for p in self._parser.parse(texts):
            words = [Word(lemma, pos) for lemma, pos in zip(p.lemmas, p.pos, strict=True)]
            found = Annotations(len(words), [Span(p.starts[s[0]], p.ends[s[-1]]) for s in p.sentences])
            found.words.update(
                w
                for w in words
                if w.pos in ("NOUN", "PROPN", "VERB", "ADJ") and len(w.lemma) > 1 and w.lemma not in STOP_WORDS
            )
            sentence = [i for i, s in enumerate(p.sentences) for _ in s]
            for c in clauses(p):
                arguments = tuple(Argument(words[k.token], k.slot, k.preposition) for k in c.links)
                span = Span(p.starts[c.verb], p.ends[c.verb])
                found.events.append(
                    Event(Word(c.lemma, "VERB"), arguments, span, sentence[c.verb], c.negated, c.modality)
                )
            yield found
