"""From each cluster's ranked phrases to a label that no other cluster has."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count

from kgcluster.runs import Cluster
from kgcluster.workflow.naming.keywords import Key
from kgcluster.workflow.naming.phrases import Phrase
from kgcluster.workflow.naming.usage import Spelling

_MOST_WORDS, _MOST_PARTS = 4, 3
# A parent is named in the words of this many of each child's best phrases.
_LEADING = 3
# A phrase is a whole label if it is this common in its cluster, and this peculiar to it.
_ENOUGH_SHARE, _ENOUGH_PECULIAR = {1: 0.7, 2: 0.35, 3: 0.15}, 0.5
# Else a second phrase joins it, if one has this much of its score and is not rare.
_WORTH_ADDING, _RARE = 0.55, 0.2
# A phrase covers a child if this share of the child's documents have it.
_COVERS = 0.3
# A parent's label may pass over children that hold this share of its documents.
_MINOR = 0.2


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
        yield frozenset(stem for part in parts for stem in part.stems), _joined(spelling, parts, complete)
    name = nameable.phrases[0].text if nameable.phrases else "cluster"
    for number in count(nameable.cluster.number):
        yield frozenset([f"{name} {number}"]), f"{name} {number}"


def _choices(spelling: Spelling, nameable: Nameable) -> Iterator[tuple[list[Phrase], bool]]:
    if nameable.cluster.level < 0 and (covering := _covering(spelling, nameable))[0]:
        yield covering
    for at, first in enumerate(nameable.phrases):
        if set(first.stems) < set(nameable.phrases[0].stems):
            continue  # "rates" would not tell it from the cluster that took "exchange rates"
        seconds = [
            phrase
            for phrase in nameable.phrases[at + 1 :]
            if phrase.stands_alone
            and phrase.share >= min(_RARE, first.share / 2)
            and len(first.stems + phrase.stems) <= _MOST_WORDS
            and not spelling.repeats(phrase.stems, first.stems)
        ]
        enough = first.share >= _ENOUGH_SHARE.get(len(first.stems), 0) and first.peculiar >= _ENOUGH_PECULIAR
        if seconds and not enough and seconds[0].score >= _WORTH_ADDING * first.score:
            yield _together(first, seconds[0], nameable.phrases), True
        yield [first], True
        yield from (([first, second], True) for second in seconds[:2] if second.score > first.score / 3)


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
        return comma.join([*others, last]) + "…"
    return f"{comma.join(others)}{ampersand}{last}" if others else last
