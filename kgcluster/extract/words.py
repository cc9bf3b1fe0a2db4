"""The words that a text is about: content words in their reading, and the compounds built on them."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kgcluster.extract.annotations import Word
from kgcluster.extract.grammars import Grammar
from kgcluster.extract.syntax import Clause, Parse, Term
from kgcluster.lexicon import Lexicon

_FUNCTION_WORDS = frozenset({"ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ"})
_CONTENT_WORDS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "ADV", "INTJ"})
_NOUNS = frozenset({"NOUN", "PROPN"})
_LETTER = re.compile(r"[^\W\d_]")
_NOT_A_WORD = re.compile(
    r"[-+]?[\d.,:/]+(?:st|nd|rd|th|s|k|m|bn|am|pm)|['’]\w{1,2}|\w\.|.*(?:://|\w@\w).*|.{41,}"
)
_ACTIONS = frozenset({"noun.act", "noun.event"})
_REMEMBERED = 1 << 17


class Words(NamedTuple):
    """`content` is in text order. `of_token` is the fullest word that a token heads, where it is known."""

    content: list[Word]
    of_token: list[Word | None]


class WordReader:
    def __init__(self, grammar: Grammar, stop_words: frozenset[str], lexicons: Sequence[Lexicon]) -> None:
        self._grammar, self._lexicons = grammar, lexicons
        self._own = [lexicon for lexicon in lexicons if lexicon.own]
        self._stop_words = (stop_words - grammar.content_words) | grammar.stop_words
        self._content_word: Callable[[str, str], Word | None] = lru_cache(_REMEMBERED)(self._judge)

    def read(
        self,
        parse: Parse,
        terms: Sequence[Term],
        frames: Mapping[int, str],
        clauses: Sequence[Clause],
        named: Container[int],
    ) -> Words:
        """Every clause's verb has a word in `of_token`, even one that is no content word."""
        words = list(map(self._content_word, parse.lemmas, parse.pos))
        counted = [token for token, word in enumerate(words) if word]
        senses: dict[int, Term] = {}
        longer: list[Term] = []
        for term in terms:
            token = term.start
            if term.end - token > 1:
                longer.append(term)
                continue
            senses[token] = term
            if word := words[token]:
                words[token] = Word(term.lemma, word.pos, term.senses, frames.get(token))
            elif self._own and self._is_own(term):
                words[token] = Word(term.lemma, "NOUN", term.senses)
                counted.append(token)
        for token in frames.keys() - senses.keys():
            if word := words[token]:
                words[token] = Word(word.lemma, word.pos, (), frames[token])
        for clause in clauses:
            verb = clause.verb
            if self._is_light(parse, clause, senses):
                words[verb] = Word(clause.lemma, "VERB", light=True)
            elif clause.lemma != parse.lemmas[verb]:
                if words[verb] is None:
                    counted.append(verb)
                known = verb in senses and senses[verb].lemma == clause.lemma
                base = Word(parse.lemmas[verb], "VERB")
                words[verb] = Word(
                    clause.lemma, "VERB", senses[verb].senses if known else (), frames.get(verb), base
                )
            elif words[verb] is None:
                words[verb] = Word(
                    clause.lemma, "VERB", senses[verb].senses if verb in senses else (), frames.get(verb)
                )
        compounds = self._compounds(parse, words, longer, named)
        content = []
        for token in sorted({*counted, *compounds}):
            if word := words[token]:
                content.append(word)
                if word.head and self._content_word(word.head.lemma, word.head.pos):
                    content.append(word.head)
            if token in compounds:
                content += compounds[token]
                words[token] = compounds[token][0]
        return Words(content, words)

    def _judge(self, lemma: str, pos: str) -> Word | None:
        """The word, if it is a content word. Jargon counts whatever the tagger made of it."""
        if (
            len(lemma) < self._grammar.shortest_word
            or (lemma in self._stop_words and (pos != "PROPN" or lemma in self._grammar.stop_words))
            or (pos in _FUNCTION_WORDS and lemma.isalpha())
            or (pos == "NUM" and not lemma[0].isalpha())
            or not _LETTER.search(lemma)
            or _NOT_A_WORD.fullmatch(lemma)
        ):
            return None
        return Word(lemma, pos if pos in _CONTENT_WORDS else "NOUN")

    def _is_own(self, term: Term) -> bool:
        return any(lexicon.concept(sense) for lexicon in self._own for sense in term.senses)

    def _is_light(self, parse: Parse, clause: Clause, senses: Mapping[int, Term]) -> bool:
        if clause.lemma not in self._grammar.support_verbs:
            return clause.lemma in self._grammar.light_verbs
        objects = (
            senses[link.token] for link in clause.links if link.slot == "object" and link.token in senses
        )
        concepts = (lexicon.concept(term.senses[0]) for term in objects for lexicon in self._lexicons)
        return any(concept and concept.supersense in _ACTIONS for concept in concepts)

    def _compounds(
        self, parse: Parse, words: list[Word | None], terms: Sequence[Term], named: Container[int]
    ) -> dict[int, list[Word]]:
        """By head token: the lexicons' longer terms, else a noun with the noun or nationality before it."""
        compounds: dict[int, list[Word]] = {}
        covered: set[int] = set()
        for term in terms:
            tokens = range(term.start, term.end)
            if any(words[token] for token in tokens) or self._is_own(term):
                token = next(token for token in reversed(tokens) if _heads(parse, token, tokens))
                head = words[token]
                kind_of = head if head and head.pos != "PROPN" and not head.light else None
                word = Word(term.lemma, head.pos if head else "NOUN", term.senses, None, kind_of)
                compounds.setdefault(token, []).append(word)
                covered.update(tokens)
        glue = " " if self._grammar.spaced else ""
        deps, heads = parse.deps, parse.heads
        for before in [token for token, dep in enumerate(deps) if dep == "compound" or dep == "amod"]:
            token = before + 1
            if heads[before] != token or parse.pos[token] != "NOUN" or token in named or before in named:
                continue
            modifier, head = words[before], words[token]
            if (
                modifier
                and head
                and before not in covered
                and token not in covered
                and _classifies(parse, before)
            ):
                compounds[token] = [Word(modifier.lemma + glue + head.lemma, "NOUN", (), None, head)]
        return compounds


def _heads(parse: Parse, token: int, tokens: range) -> bool:
    return parse.heads[token] == token or parse.heads[token] not in tokens


def _classifies(parse: Parse, modifier: int) -> bool:
    """Whether a word makes a kind of the next ("oil price", "Pakistani boy") or only describes it ("big house")."""
    if parse.pos[modifier] in _NOUNS:
        return True
    return parse.pos[modifier] == "ADJ" and parse.words[modifier].istitle()
