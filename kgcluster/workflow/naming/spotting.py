"""The short phrases that a text makes of key words, as they are written there."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from kgcluster.workflow.naming.usage import WORD, Spelling

Stems = tuple[str, ...]
Join = Literal["adjacent", "object", "predicate", "turned"]

_TOKEN = re.compile(rf"{WORD.pattern}|\n|\S")
_SENTENCE_ENDS = frozenset('.?!:"\n')
_LONGEST_PHRASE, _LONGEST_GAP = 3, 3


class Use(NamedTuple):
    """One use of a phrase. `join` says what held its words together.

    Its capitals prove little if it `opens` a sentence or is in a `headline`. A single word may be
    `counted`, as both are in "5 mln tonnes", or `in_name`, as "Inc" is.
    """

    stems: Stems
    text: str
    join: Join
    opens: bool = False
    headline: bool = False
    counted: bool = False
    in_name: bool = False


class _Word(NamedTuple):
    at: int
    end: int
    stem: str
    text: str


class Spotter:
    def __init__(self, spelling: Spelling, stems: Collection[str]) -> None:
        self._spelling, self._usage, self._keys = spelling, spelling.usage, stems
        self._function_words = self._usage.determiners | self._usage.auxiliaries | self._usage.negators
        self._stem_of: dict[str, str | None] = {}
        self._links = spelling.grammar.name_links - {"-"}
        self._lengths: dict[str, list[int]] = {}
        for stem in sorted(stems, key=len, reverse=True):
            self._lengths.setdefault(stem[0], []).append(len(stem))

    def uses(self, text: str) -> Iterator[Use]:
        tokens = self._tokens(text)
        runs = self._runs(tokens)
        counted = {at + step for at, token in enumerate(tokens) if token[0].isdigit() for step in (1, 2)}
        for run in runs:
            opens = run[0].at == 0 or tokens[run[0].at - 1] in _SENTENCE_ENDS
            around = tokens[max(0, run[0].at - 1) : run[-1].end + 1]
            headline = sum(map(str.isupper, around)) > 1 and "".join(around).isupper()
            for start, word in enumerate(run):
                first, in_name = opens and not start, self._parts_a_name(tokens, word, word)
                yield Use((word.stem,), word.text, "adjacent", first, headline, word.at in counted, in_name)
                for end in range(start + 2, min(start + _LONGEST_PHRASE, len(run)) + 1):
                    if not self._parts_a_name(tokens, word, run[end - 1]):
                        yield self._use(run[start:end], "adjacent", first, headline)
        for before, after in pairwise(runs):
            if after[0].at - before[-1].end <= _LONGEST_GAP:
                yield from self._bridged(before, tokens[before[-1].end : after[0].at], after)

    def _tokens(self, text: str) -> list[str]:
        if self._spelling.grammar.spaced:
            return _TOKEN.findall(text.replace("’", "'"))
        tokens, at = [], 0
        while at < len(text):  # the longest key word that starts here, else one character
            length = 1
            if lengths := self._lengths.get(text[at].lower()):
                length = next((n for n in lengths if text[at : at + n].lower() in self._keys), 1)
            tokens.append(text[at : at + length])
            at += length
        return tokens

    def _runs(self, tokens: list[str]) -> list[list[_Word]]:
        """The key words, in runs of adjacent ones. A particle goes with the word before it."""
        stem_of, particles = self._stem_of, self._usage.particles
        unseen = list(set(tokens).difference(stem_of))
        for token, found in zip(unseen, self._spelling.stems(unseen), strict=True):
            is_key = found in self._keys and token not in self._function_words
            stem_of[token] = found if is_key and not self._spelling.is_stop_word(token) else None
        runs: list[list[_Word]] = []
        end = -1
        for at, token in enumerate(tokens):
            if stem := stem_of[token]:
                if at != end:
                    runs.append([])
                end = at + 1
                runs[-1].append(_Word(at, end, stem, token.removesuffix("'s").removesuffix("'S")))
            elif at == end and token in particles:
                end, word = at + 1, runs[-1].pop()
                runs[-1].append(word._replace(end=end, text=f"{word.text} {token}"))
        return runs

    def _bridged(self, before: list[_Word], gap: list[str], after: list[_Word]) -> Iterator[Use]:
        usage, left, right = self._usage, before[-1], after[0]
        heads = [after[:length] for length in (1, 2) if length <= len(after)]
        tails = [before[-length:] for length in (1, 2) if length <= len(before)]
        rest = [word for word in map(str.lower, gap) if word not in usage.determiners]
        capitals = left.text.istitle() and right.text.istitle()
        verbs = [word for word in gap if not word[0].isdigit()]  # "order 4411 was cancelled"
        if len(gap) == 1 and gap[0] in self._links and capitals:
            yield Use(
                (left.stem, right.stem), self._spelling.glue.join([left.text, *gap, right.text]), "adjacent"
            )
        elif not rest:
            yield from (self._use([left, *head], "object") for head in heads)
        elif len(rest) == 1 and rest[0] in usage.prepositions and not capitals:
            yield from (self._use([*head, left], "turned") for head in heads)
        elif verbs and all(word in usage.auxiliaries or word in usage.negators for word in verbs):
            if not usage.negators.isdisjoint(gap):
                right = right._replace(text=f"{usage.negation} {right.text}")
            yield from (self._use([*tail, right], "predicate") for tail in tails)

    def _use(self, words: list[_Word], join: Join, opens: bool = False, headline: bool = False) -> Use:
        _, _, stems, texts = zip(*words, strict=True)
        return Use(stems, self._spelling.glue.join(texts), join, opens, headline)

    def _parts_a_name(self, tokens: list[str], first: _Word, last: _Word) -> bool:
        """As "Tory leader Michael" does, where the text goes on to a surname."""
        if not self._spelling.grammar.capitals_mark_names:
            return False
        if last.end < len(tokens) and last.text.istitle() and tokens[last.end].istitle():
            return True
        before = tokens[first.at - 1] if first.at else ""
        return first.text.istitle() and before.istitle() and not self._spelling.is_stop_word(before)
