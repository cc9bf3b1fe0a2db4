"""A cluster's key phrases: found in a sample of its texts, and ranked."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import NamedTuple

from kgcluster.workflow.naming.keywords import NOUNS, Keywords
from kgcluster.workflow.naming.spotting import Stems, Use
from kgcluster.workflow.naming.usage import Spelling
from kgcluster.workflow.naming.writing import Writer

Uses = Mapping[Stems, list[Use]]

# In a sample of no more texts than this, what one of them says is enough.
FEW_TEXTS = 3
_CONSIDERED, _WORDS_CONSIDERED = 15, 6
# These were set by reading the labels of news, newsgroups and one-line questions.
_REACH, _VERB_REACH, _NAME_REACH = {1: 1.0, 2: 2.4, 3: 2.8}, 3.0, 1.4
_BY_LENGTH = {1: 1.0, 2: 1.15, 3: 1.17}
_BY_ENDING = {"NOUN": 1.0, "PROPN": 1.0, "VERB": 0.7, "ADJ": 0.55}
# A single character says little, and a lemma that no sampled text has may be the parser's mistake.
_ONE_CHARACTER, _UNSEEN = 0.5, 0.4
# What a score keeps with a filler or a unit in it, with a word such as "qtly", or as part of a name.
_PADDED, _CLIPPED, _FRAGMENT = 0.4, 0.65, 0.7
_VOWELLESS = re.compile(r"(?<!\S)[b-df-hj-np-tv-z]+(?!\S)")
# Words that met in one text alone make a sure phrase only as a noun phrase.
_BY_CHANCE = 0.65
# Below this share of the documents, a phrase loses some score.
_SELDOM = 0.2
# A word is a unit, or a mere part of names, if this share of its uses are.
_MOSTLY = 0.65


class Phrase(NamedTuple):
    """`share` of the cluster's documents have it, and it is `peculiar` to them, from 0 to 1.

    `texts` are the sampled texts that have its strongest word.
    """

    text: str
    stems: Stems
    score: float
    share: float
    peculiar: float
    stands_alone: bool = True
    texts: frozenset[int] = frozenset()


class Phrasing:
    """The phrases of one cluster. `sample` holds the uses in each of some of its texts."""

    def __init__(self, spelling: Spelling, keywords: Keywords, sample: list[Uses]) -> None:
        self._spelling, self._keywords, self._sample = spelling, keywords, sample
        self._documents = Counter(chain.from_iterable(sample))
        self._uses: dict[Stems, list[Use]] = defaultdict(list)
        for uses in sample:
            for stems, found in uses.items():
                self._uses[stems] += found
        nouns = (stem for stem in keywords.stems if keywords.pos(stem) in NOUNS)
        units = {stem for stem in nouns if _mostly([use.counted for use in self._uses[stem,]])}
        self._padding = units | spelling.fillers
        self._writer = Writer(spelling, keywords, self._uses)

    def ranked(self) -> list[Phrase]:
        shares = self._shares()
        by_merit = sorted(shares, key=lambda stems: (-self._merit(stems, shares[stems]), stems))
        words = [stems for stems in by_merit if len(stems) == 1]  # lest one word's phrases crowd out the rest
        shortlist = {*by_merit[:_CONSIDERED], *words[:_WORDS_CONSIDERED]}
        phrases = filter(None, (self._phrase(stems, shares[stems]) for stems in shortlist))
        return sorted(phrases, key=lambda phrase: (-phrase.score, phrase.stems))

    def _shares(self) -> dict[Stems, float]:
        """The graph counts words and compounds in every document. The sample tells of other phrases."""
        keys, documents = self._keywords.stems, self._documents
        few = len(self._sample) <= FEW_TEXTS
        shares: dict[Stems, float] = {(stem,): key.share for stem, key in keys.items()}
        for stems, count in documents.items():
            if len(stems) > 1 and (count > 1 or few) and all(s in keys for s in stems):
                # Only the openings of long texts are read, so a phrase is measured against its rarest word.
                rarest = min(stems, key=lambda stem: keys[stem].share)
                shares[stems] = keys[rarest].share * (count - 0.5) / (documents[rarest,] + 1)
        for reading, key in self._keywords.readings.items():
            if len(stems := reading.stems) > 1 and stems in documents and all(s in keys for s in stems):
                shares[stems] = max(key.share, shares.get(stems, 0))
        return shares

    def _merit(self, stems: Stems, share: float, is_name: bool = False) -> float:
        """A good phrase is in many of the cluster's documents and in few others."""
        keys = [self._keywords.stems[stem] for stem in stems]
        stress = max(key.keyness / (key.share * key.peculiar) for key in keys)
        # Texts vary their wording, so a phrase speaks for more documents than have it: up to all those
        # that have its strongest word. A name has few other wordings, and a verb has many.
        verbal = len(stems) > 1 and "VERB" in map(self._keywords.pos, stems)
        reach = share * (_NAME_REACH if is_name else _VERB_REACH if verbal else _REACH[len(stems)])
        reach = min(reach, self._keywords.stems[self._strongest(stems)].share)
        merit = (reach * self._peculiar(stems)) ** 0.7 * stress**0.5 * _BY_LENGTH[len(stems)]
        merit *= min(1, share / _SELDOM) ** 0.2
        return float(merit if is_name or self._padding.isdisjoint(stems) else merit * _PADDED)

    def _peculiar(self, stems: Stems) -> float:
        """Each word narrows a phrase."""
        return 1 - math.prod(1 - self._keywords.stems[stem].peculiar for stem in stems)

    def _phrase(self, stems: Stems, share: float) -> Phrase | None:
        if any(self._spelling.repeats([stem], stems[:at]) for at, stem in enumerate(stems)):
            return None
        if not (text := self._writer.written(stems)):
            return None
        capitalised = text[0].isupper() and text.rpartition(" ")[2][0].isupper()
        is_name = capitalised and self._spelling.grammar.capitals_mark_names
        flaws = self._flaws(stems, text)
        score = self._merit(stems, share, is_name) * self._fluency(stems) * math.prod(flaws)
        score *= _CLIPPED if _VOWELLESS.search(text) else 1
        plain = is_name or self._padding.isdisjoint(stems)
        stands_alone = plain and not flaws and (len(stems) > 1 or self._keywords.pos(stems[0]) in NOUNS)
        strongest = (self._strongest(stems),)
        texts = frozenset(at for at, uses in enumerate(self._sample) if strongest in uses)
        return Phrase(text, stems, score, share, self._peculiar(stems), stands_alone, texts)

    def _flaws(self, stems: Stems, text: str) -> list[float]:
        """What is left of the score for each reason that the phrase cannot stand alone."""
        fragment = _mostly([use.in_name for use in self._uses[stems]])
        checks = (
            (len(text) == 1, _ONE_CHARACTER),
            (stems not in self._documents, _UNSEEN),
            (fragment, _FRAGMENT),
        )
        return [kept for found, kept in checks if found]

    def _strongest(self, stems: Stems) -> str:
        return max(stems, key=lambda stem: self._keywords.stems[stem].keyness)

    def _fluency(self, stems: Stems) -> float:
        """Near 1 for a noun phrase, for a verb with its object, and for a subject with its verb."""
        tags = [self._keywords.pos(stem) for stem in stems]
        ending = _BY_ENDING.get(tags[-1], 0.3)
        if len(stems) == 1:
            return ending
        joins = Counter(use.join for use in self._uses[stems])
        join = min(joins, key=lambda join: (-joins[join], join))
        if self._documents[stems] == 1 and (join != "adjacent" or "VERB" in tags):
            return _BY_CHANCE * ending
        if join == "turned":
            return 0.9 if tags[-1] in NOUNS and "VERB" not in tags else 0.3
        if join == "predicate":
            return 0.95 if tags[0] != "VERB" else 0.3
        if join == "object" or tags[-1] != "VERB":
            return ending
        return 0.9


def _mostly(flags: list[bool]) -> bool:
    return sum(flags) > _MOSTLY * len(flags)


def by_phrase(uses: Iterable[Use]) -> Uses:
    grouped = defaultdict(list)
    for use in uses:
        grouped[use.stems].append(use)
    return grouped


def varied(spelling: Spelling, phrases: Iterable[Phrase], count: int) -> list[Phrase]:
    """The best phrases that each bring a new word."""
    chosen: list[Phrase] = []
    seen: list[str] = []
    for phrase in phrases:
        if len(chosen) < count and not all(spelling.repeats([stem], seen) for stem in phrase.stems):
            chosen.append(phrase)
            seen += phrase.stems
    return chosen
