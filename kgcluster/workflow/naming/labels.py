"""From each cluster's ranked phrases to a label that no other cluster has."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from kgcluster.runs import Cluster
from kgcluster.workflow.naming.keywords import Key
from kgcluster.workflow.naming.phrases import FEW_TEXTS, Phrase
from kgcluster.workflow.naming.usage import Spelling

_MOST_WORDS, _MOST_PARTS = 4, 3
# A parent is named in the words of this many of each child's best phrases.
_LEADING = 3
# A phrase is a whole label if it is this common in its cluster, and this peculiar to it.
_ENOUGH_SHARE, _ENOUGH_PECULIAR = {1: 0.7, 2: 0.35, 3: 0.15}, 0.5
# Else a single word gives way to a phrase around it that has this much of its score, and this share.
_FULLER, _FULLER_SHARE = 0.7, 0.12
# Less will do for a word that is less peculiar than this.
_FULLER_THAN_VAGUE, _WIDESPREAD = 0.45, 0.3
# Else a second phrase joins it, if one has this much of its score and is not rare.
_WORTH_ADDING, _RARE = 0.55, 0.2
# A second topic has this many texts for each of the first's, and coincides this far with the first's absence.
_OTHER_TOPIC, _APART = 0.3, 0.7
# A phrase covers a child if this share of the child's documents have it.
_COVERS = 0.3
# A parent's label may pass over children that hold this share of its documents.
_MINOR = 0.2
_MORE = "…"


@dataclass
class Nameable:
    cluster: Cluster
    phrases: list[Phrase]
    stems: Mapping[str, Key]
    children: list["Nameable"] = field(default_factory=list)


def give_labels(spelling: Spelling, nameables: Sequence[Nameable]) -> None:
    """The run's own clusters choose first, and among them the one with the strongest phrase."""
    known = {(nameable.cluster.level, nameable.cluster.number): nameable for nameable in nameables}
    for (level, _), nameable in known.items():
        if nameable.cluster.parent is not None:
            known[level - 1, nameable.cluster.parent].children.append(nameable)
    labels = {nameable.cluster.label for nameable in nameables if nameable.cluster.renamed}
    taken = {frozenset(spelling.stems_in(label)) for label in labels}

    def turn(nameable: Nameable) -> tuple[int, float, int]:
        strength = nameable.phrases[0].score if nameable.phrases else 0
        return abs(nameable.cluster.level), -strength, nameable.cluster.number

    for nameable in sorted(nameables, key=turn):
        cluster = nameable.cluster
        # A parent and its only child are the same documents, and have the same label.
        if cluster.level < 0 and len(nameable.children) == 1:
            cluster.label = nameable.children[0].cluster.label
        elif cluster.level > 0 and len((parent := known[0, cluster.parent or 0]).children) == 1:
            cluster.label = parent.cluster.label
        elif not cluster.renamed:
            options = _options(spelling, nameable)
            stems, cluster.label = next(o for o in options if o[0] not in taken and o[1] not in labels)
            taken.add(stems)
            labels.add(cluster.label)


def _options(spelling: Spelling, nameable: Nameable) -> Iterator[tuple[frozenset[str], str]]:
    """Labels, best first and without end, each with the stems that tell it from others."""
    for parts, complete in _choices(spelling, nameable):
        stems = frozenset(stem for part in parts for stem in part.stems)
        yield stems if complete else stems | {_MORE}, _joined(spelling, parts, complete)
    name = nameable.phrases[0].text if nameable.phrases else "cluster"
    for number in count(nameable.cluster.number):
        yield frozenset([f"{name} {number}"]), f"{name} {number}"


def _choices(spelling: Spelling, nameable: Nameable) -> Iterator[tuple[list[Phrase], bool]]:
    if nameable.cluster.level < 0 and (covering := _covering(spelling, nameable))[0]:
        yield covering
        yield covering[0], False  # a child has those very words
    if not (phrases := nameable.phrases):
        return
    first = phrases[0]
    yield _best_parts(spelling, phrases), True
    yield [first], True
    # Another cluster has those words. What tells this one apart is added to them, and does not replace them.
    for other in sorted(phrases[1:], key=_prominence, reverse=True):
        if _can_follow(spelling, first, other):
            yield [first, other], True
        elif other.stands_alone and not set(other.stems) <= set(first.stems):
            yield [other], True
    for other in phrases[1:]:
        yield [other] if spelling.repeats(other.stems, first.stems) else [first, other], True


def _best_parts(spelling: Spelling, phrases: list[Phrase]) -> list[Phrase]:
    """The best phrase. If that says too little of the cluster, a fuller one, or a second beside it."""
    first, rest = phrases[0], sorted(phrases[1:], key=_prominence, reverse=True)
    seconds = [p for p in rest if _can_follow(spelling, first, p) and p.share >= min(_RARE, first.share / 2)]
    one_word = len(first.stems) == 1
    if one_word and (other := next((p for p in seconds if _is_other_topic(p, phrases)), None)):
        return [first, other]
    if first.share >= _ENOUGH_SHARE.get(len(first.stems), 0) and first.peculiar >= _ENOUGH_PECULIAR:
        return [first]
    if one_word and (fuller := next((p for p in rest if _is_fuller(p, first)), None)):
        return [fuller]
    second = next((p for p in seconds if p.score >= _WORTH_ADDING * first.score), None)
    return _together(first, second, phrases) if second else [first]


def _prominence(phrase: Phrase) -> float:
    """What follows the first phrase should be in many of the documents, not only read well."""
    return float(phrase.score * phrase.share**0.25 * phrase.peculiar**0.5)


def _can_follow(spelling: Spelling, first: Phrase, second: Phrase) -> bool:
    short = len(first.stems + second.stems) <= _MOST_WORDS
    return short and second.stands_alone and not spelling.repeats(second.stems, first.stems)


def _is_fuller(phrase: Phrase, word: Phrase) -> bool:
    """Whether to say "transfer failed" for "transfer". A word that says little gives way to a rare phrase."""
    if not (phrase.stands_alone and word.stems[0] in phrase.stems):
        return False
    if word.peculiar < _WIDESPREAD or not word.stands_alone:
        return phrase.score >= _FULLER_THAN_VAGUE * word.score
    return phrase.score >= _FULLER * word.score and phrase.share >= _FULLER_SHARE


def _is_other_topic(phrase: Phrase, phrases: list[Phrase]) -> bool:
    """Whether the texts that lack the first phrase mostly have this one: "coffee & cocoa"."""
    first = phrases[0]
    lacking = frozenset[int]().union(*(other.texts for other in phrases)) - first.texts
    found = len(phrase.texts & lacking)
    many = found >= max(FEW_TEXTS, _OTHER_TOPIC * len(first.texts))
    apart = found >= _APART * max(len(lacking), len(phrase.texts))
    return many and apart and phrase.peculiar >= _ENOUGH_PECULIAR


def _together(first: Phrase, second: Phrase, phrases: list[Phrase]) -> list[Phrase]:
    """Both, or the one phrase that the texts often make of them: "Mac OS", not "Mac & OS"."""
    both = (first.stems + second.stems, second.stems + first.stems)
    return [p for p in phrases if p.stems in both and p.share >= second.share / 2][:1] or [first, second]


def _covering(spelling: Spelling, parent: Nameable) -> tuple[list[Phrase], bool]:
    """A few phrases that between them cover the children, and whether they cover nearly all."""
    parts: list[Phrase] = []
    left = parent.children
    while len(parts) < _MOST_PARTS and _size(left) > _MINOR * parent.cluster.size:
        used = [stem for part in parts for stem in part.stems]
        leading = [phrase for child in left for phrase in child.phrases[:_LEADING]]
        told = {stem for phrase in leading for stem in phrase.stems}
        offers = [*(phrase for phrase in parent.phrases if told.issuperset(phrase.stems)), *leading]
        offers = [p for p in offers if p.stands_alone and not spelling.repeats(p.stems, used)]
        if not offers:
            break
        parts.append(best := max(offers, key=lambda phrase: _gain(phrase, parent, left)))
        left = [child for child in left if _cover(best, child) < _COVERS]
    return parts, _size(left) <= _MINOR * parent.cluster.size


def _gain(phrase: Phrase, parent: Nameable, children: list[Nameable]) -> float:
    """The documents that it speaks for, less if other parents have its words too, or if it is one word."""
    peculiar = max((parent.stems[s].peculiar for s in phrase.stems if s in parent.stems), default=0.2)
    covered = sum(child.cluster.size * _cover(phrase, child) for child in children)
    rank = parent.phrases.index(phrase) if phrase in parent.phrases else len(parent.phrases)
    return float(covered * peculiar**0.5 * min(len(phrase.stems), 2) ** 0.4 / (1 + rank) ** 0.15)


def _cover(phrase: Phrase, child: Nameable) -> float:
    """About what share of the child's documents the phrase speaks for. None, unless it is a key one there."""
    if len(phrase.stems) > 1:
        return max((math.sqrt(own.share) for own in child.phrases if own.stems == phrase.stems), default=0)
    (stem,) = phrase.stems
    is_key = stem in child.stems and any(stem in own.stems for own in child.phrases)
    return child.stems[stem].share if is_key else 0


def _size(nameables: list[Nameable]) -> int:
    return sum(nameable.cluster.size for nameable in nameables)


def _joined(spelling: Spelling, parts: list[Phrase], complete: bool) -> str:
    """With signs, which need no translation."""
    comma, ampersand = (", ", " & ") if spelling.grammar.spaced else ("、", "、")
    *others, last = (part.text for part in parts)
    if not complete:
        return comma.join([*others, last]) + _MORE
    return f"{comma.join(others)}{ampersand}{last}" if others else last
