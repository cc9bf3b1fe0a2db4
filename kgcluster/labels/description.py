"""Describes each cluster of a run: its label, key phrases, concepts, frames, names and typical documents."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import chain
from typing import cast

import numpy as np

from kgcluster.extract.languages import Language
from kgcluster.features import Features, Floats, Ints, Selection, View
from kgcluster.kg.aside_graph import content_of
from kgcluster.kg.concepts import ConceptGraph, mentioned_names
from kgcluster.kg.lexicon_graphs import possible_senses
from kgcluster.kg.run_graph import MARKS
from kgcluster.kg.store import Store
from kgcluster.labels import parameters as tuned
from kgcluster.labels.choosing import Candidates, choose_labels
from kgcluster.labels.keyphrases import (
    Keywords,
    KeywordStats,
    Lexeme,
    Phrase,
    PhraseRanker,
    by_phrase,
    diverse,
    find_keywords,
    key_features,
)
from kgcluster.labels.lens_labels import lens_candidates
from kgcluster.labels.matching import WORD, Morphology, PhraseMatcher, morphology_of
from kgcluster.labels.own_evidence import OwnEvidence
from kgcluster.lexicon import Lexicon
from kgcluster.queries.views import GraphViews
from kgcluster.records import Mark, Run

# For each concept or frame, the support that it has from each stem.
_Support = dict[str, dict[str, float]]


def describe(
    store: Store,
    language: Language,
    lexicons: Sequence[Lexicon],
    run: Run,
    selection: Selection,
    features: Features,
    typicality: Floats,
    explained: Collection[str] = (),
) -> None:
    """Set the label, marks, cohesion and typical documents of the clusters. A renamed one keeps its label.

    `selection`, `features` and `typicality` have the same rows, which hold some of every cluster.
    No label has an `explained` word: one that only tells what the run took out.
    """
    by_language = features.by_language()
    code, main = next(iter(by_language.items()), (language.code, np.arange(len(features))))
    run.language = code
    morphology = morphology_of(language, code)
    unwanted = (word.lstrip("@#") for word in (*run.steering.ignore, *explained))
    ignored = {stem for word in unwanted for stem in morphology.stems_in(word)}
    finder = MarkFinder(store, lexicons, morphology, ignored)
    groups = _members(run, selection, typicality)
    for cluster, rows in zip(run.clusters, groups, strict=True):
        cluster.typical = [selection.representatives[row] for row in rows[: tuned.N_TYPICAL]]
        cluster.cohesion = None if cluster.level else round(float(typicality[rows].mean(dtype=float)), 3)
    if features.focus.view:
        graph, view = ConceptGraph(store), features.views[features.focus.view]
        choose_labels(
            morphology, list(lens_candidates(graph, morphology, view, run.clusters, groups, ignored))
        )
        return

    terms, words = features.views["terms"], cast(GraphViews, features.views).words
    quoted = [_in_language(rows, main) for rows in groups] if len(by_language) > 1 else groups
    keywords = find_keywords(store, morphology, terms, words, quoted, ignored)
    own_concepts = finder.own_concepts(features.views["vocabulary"], words, groups)

    parents = {(cluster.level - 1, cluster.parent) for cluster in run.clusters}
    finest = [
        rows for c, rows in zip(run.clusters, quoted, strict=True) if (c.level, c.number) not in parents
    ]
    texts = _openings(store, selection, finest)
    matcher = PhraseMatcher(morphology, {stem for found in keywords for stem in found.stems})
    occurrences = {row: by_phrase(matcher.occurrences(text)) for row, text in texts.items()}
    mentions = {row: mentioned_names(store, selection.representatives[row]) for row in texts}
    mentioned = Counter(name for names in mentions.values() for name in names)

    nodes = []
    described: dict[bytes, Candidates] = {}  # a parent and its only child are described once
    for cluster, rows, keys, own in zip(run.clusters, groups, keywords, own_concepts, strict=True):
        if same := described.get(rows.tobytes()):
            for kind in MARKS:
                setattr(cluster, kind, list(getattr(same.cluster, kind)))
            nodes.append(Candidates(cluster, same.phrases, same.stems))
            continue
        sample = [row for row in rows.tolist() if row in texts]
        phrases = PhraseRanker(morphology, keys, [occurrences[row] for row in sample]).ranked()
        phrases = [finder.judged(phrase, keys) for phrase in phrases]
        cluster.phrases = [Mark(phrase.text) for phrase in diverse(morphology, phrases, tuned.N_PHRASES)]
        cluster.concepts = finder.shown(chain(own, finder.concepts(keys, phrases)))
        cluster.frames = finder.shown(finder.frames(keys, phrases))
        cluster.names = finder.shown(finder.names([mentions[row] for row in sample], mentioned, phrases))
        nodes.append(Candidates(cluster, _own_phrases(morphology, own, phrases) + phrases, keys.stems))
        described[rows.tobytes()] = nodes[-1]
    choose_labels(morphology, nodes)


def _members(run: Run, selection: Selection, typicality: Floats) -> list[Ints]:
    """The rows of each cluster, most typical first. Ties go by text, not by row."""
    row_of = dict(zip(selection.ids, selection.rows.tolist(), strict=True))
    members = defaultdict(set)
    selected = [membership for membership in run.memberships if membership.id in row_of]
    for membership, homes in zip(selected, run.homes(selected), strict=True):
        for home in homes:
            members[home.level, home.number].add(row_of[membership.id])
    rank = np.argsort(np.lexsort((np.array(selection.digests), -typicality.round(4))))
    groups = [np.fromiter(members[cluster.level, cluster.number], np.int64) for cluster in run.clusters]
    return [rows[np.argsort(rank[rows])] for rows in groups]


def _in_language(rows: Ints, main: Ints) -> Ints:
    """Those of a cluster's rows that are in the `main` language, if they are enough to name it. Else all."""
    own = rows[np.isin(rows, main)]
    return (
        own if len(own) >= min(len(rows) / 3, max(tuned.MIN_QUOTED, tuned.QUOTED_SHARE * len(rows))) else rows
    )


def _openings(store: Store, selection: Selection, groups: Sequence[Ints]) -> dict[int, str]:
    """By row, some texts of each group. They are sampled from its more typical two thirds, in hash order."""
    texts = {}
    for rows in groups:
        drawn = sorted(
            rows[: max(tuned.MAX_SAMPLE, len(rows) * 2 // 3)].tolist(), key=selection.digests.__getitem__
        )
        spent = 0
        for count, row in enumerate(drawn[: tuned.MAX_SAMPLE]):
            if count >= tuned.MIN_SAMPLE and spent > tuned.SAMPLE_CHARACTERS / len(groups):
                break
            text = content_of(store, selection.representatives[row])
            cut = tuned.OPENING_CHARACTERS
            texts[row] = text[:cut] + text[cut : cut + 20].partition(" ")[0]  # ends on a whole word
            spent += len(texts[row])
    return texts


def _own_phrases(
    morphology: Morphology, concepts: Mapping[Mark, KeywordStats], phrases: list[Phrase]
) -> list[Phrase]:
    """The user's best concept, if it is fit to name the cluster, scored to come before its `phrases`."""
    lead = 2 * phrases[0].score if phrases else 1
    return [
        Phrase(mark.label, morphology.stems_in(mark.label), lead, key.share, key.specificity)
        for mark, key in concepts.items()
        if key.share >= tuned.OWN_LABEL_SHARE and key.specificity >= tuned.OWN_LABEL_SPECIFICITY
    ][:1]


class MarkFinder:
    """Finds the concepts, frames and names that mark a cluster out. None has an `ignored` stem."""

    def __init__(
        self, store: Store, lexicons: Sequence[Lexicon], morphology: Morphology, ignored: set[str]
    ) -> None:
        self._lexicons = lexicons
        self._morphology, self._ignored = morphology, ignored
        self._graph = ConceptGraph(store)
        self._senses = cache(partial(possible_senses, lexicons))
        self._steps = cache(partial(_steps_up, self._graph, cache(partial(_is_specific, lexicons))))

    def judged(self, phrase: Phrase, keywords: Keywords) -> Phrase:
        """A single word, with whether it is a name, and whether it has many senses."""
        lexeme = keywords.main_lexeme.get(phrase.stems[0])
        if not lexeme or len(phrase.stems) > 1 or phrase.negated:
            return phrase
        # The tagger takes many a capitalised noun for a name.
        is_name = lexeme.pos == "PROPN"
        senses = self._senses(lexeme.lemma.lower(), "NOUN" if is_name else lexeme.pos)
        return phrase._replace(ambiguous=len(senses) >= tuned.AMBIGUOUS_SENSES, is_name=is_name)

    def own_concepts(self, view: View, words: View, groups: Sequence[Ints]) -> list[dict[Mark, KeywordStats]]:
        """The user's concepts that set each group apart. Of two that do so equally, the narrower is first."""
        found, evidence = [], OwnEvidence(self._graph, self._lexicons, words)
        for rows, keys in zip(groups, key_features(view, groups, 4 * tuned.N_MARKS), strict=True):
            least = tuned.OWN_MARK_SPECIFICITY if len(rows) < view.counts.shape[0] else 0
            marking = (
                iri
                for iri, key in keys.items()
                if key.specificity >= least and key.share >= tuned.MIN_MARK_SHARE
            )
            best = sorted(marking, key=lambda iri: (-keys[iri].keyness, -len(self._graph.kinds(iri))))
            meant = (iri for iri in best if evidence.is_meant(iri, rows))
            marks = self.shown(Mark(self._graph.label(iri) or iri, iri) for iri in meant)
            found.append({mark: keys[mark.about] for mark in marks if mark.about})
        return found

    def concepts(self, keywords: Keywords, phrases: list[Phrase]) -> Iterator[Mark]:
        """The concepts of a general lexicon that two keywords lead to, or one that has no other sense.

        One ambiguous word is no evidence: "spring" and "branch" get their everyday senses among programmers.
        """
        graph = self._graph
        support: _Support = defaultdict(dict)
        called: dict[str, str] = {}
        unambiguous = set()
        for lexeme, key in self._common_words(keywords, phrases):
            for sense in lexeme.senses if lexeme.pos == "NOUN" else ():
                called.setdefault(sense, lexeme.lemma)
                if len(self._senses(lexeme.lemma, lexeme.pos)) == 1:
                    unambiguous.add(sense)
                for concept, distance in self._steps(sense).items():
                    support[concept].setdefault(
                        lexeme.stems[-1], key.keyness * tuned.HYPERNYM_DECAY**distance
                    )
        for concept in _corroborated(support, unambiguous):
            label = graph.label(concept) or ""
            if graph.is_own(concept) or (
                self._morphology.grammar.capitals_mark_names and label[:1].isupper()
            ):
                continue
            # A wordnet that has no word for a concept in this language gives the English one.
            if concept in called or concept in self._senses(label, "NOUN"):
                yield Mark(called.get(concept, label), concept)

    def frames(self, keywords: Keywords, phrases: list[Phrase]) -> Iterator[Mark]:
        """Those that two keywords evoke, or one that has no other sense."""
        support: _Support = defaultdict(dict)
        unambiguous = set()
        for lexeme, key in self._common_words(keywords, phrases):
            if lexeme.frame:
                support[lexeme.frame].setdefault(lexeme.stems[-1], key.keyness)
                if len(self._senses(lexeme.lemma, lexeme.pos)) == 1:
                    unambiguous.add(lexeme.frame)
        return (
            Mark(self._graph.label(frame) or frame, frame) for frame in _corroborated(support, unambiguous)
        )

    def names(
        self, sample: Collection[list[str]], everywhere: Mapping[str, int], phrases: list[Phrase]
    ) -> Iterator[Mark]:
        """The names that a `sample` of documents mentions most. `everywhere` counts them in all samples."""
        inside = Counter(name for mentions in sample for name in mentions)
        often = [name for name, count in inside.items() if count > 1 or len(sample) <= tuned.TINY_SAMPLE]
        # A word that the texts mostly write in lower case is no name, though a headline made it look so.
        covered = {phrase.text for phrase in phrases if phrase.text.islower()}
        for name in sorted(often, key=lambda name: (-(inside[name] ** 2) / everywhere[name], name)):
            label = self._graph.label(name) or ""
            words = label.lower().split()
            heading = len(words) > 1 and label.isupper()
            spelled = all(WORD.fullmatch(word.rstrip(".")) or word == "&" for word in words)
            if spelled and not heading and not covered.issuperset(words):
                covered.update(words)
                yield Mark(label, name)

    def shown(self, marks: Iterable[Mark]) -> list[Mark]:
        """The first few, one for each label."""
        kept: dict[str, Mark] = {}
        for mark in marks:
            if self._ignored.isdisjoint(self._morphology.stems_in(mark.label)):
                kept.setdefault(mark.label, mark)
            if len(kept) == tuned.N_MARKS:
                break
        return list(kept.values())

    def _common_words(
        self, keywords: Keywords, phrases: list[Phrase]
    ) -> Iterator[tuple[Lexeme, KeywordStats]]:
        """The strong lexemes, except words that the texts write as names: "Excel" is no verb."""
        capitals = self._morphology.grammar.capitals_mark_names
        names = {p.stems for p in phrases if capitals and not p.text.islower()}
        strongest = max((key.keyness for key in keywords.lexemes.values()), default=0)
        for lexeme, key in keywords.lexemes.items():
            strong = key.keyness >= tuned.MIN_MARK_KEYNESS * strongest and key.share >= tuned.MIN_MARK_SHARE
            if strong and lexeme.pos != "PROPN" and lexeme.stems not in names:
                yield lexeme, key


def _steps_up(graph: ConceptGraph, is_specific: Callable[[str], bool], sense: str) -> dict[str, int]:
    """The concepts that a sense leads to, and how far each is."""
    steps = {way[-1]: len(way) - 1 for way in graph.ways_up(sense) if is_specific(way[-1])}
    return steps | dict.fromkeys(graph.domains(sense), 1)


def _is_specific(lexicons: Sequence[Lexicon], concept: str) -> bool:
    """False for a concept that is too general for its lexicon to link words by, such as "entity"."""
    return any(lexicon.concept(concept) and concept in lexicon.ties(concept) for lexicon in lexicons)


def _corroborated(support: _Support, unambiguous: Collection[str]) -> Iterator[str]:
    """Best supported first. Each needs two words that no better one used, or one if `unambiguous`."""
    used: set[str] = set()
    for iri in sorted(support, key=lambda iri: (-sum(support[iri].values()), iri)):
        if len(fresh := support[iri].keys() - used) >= (1 if iri in unambiguous else 2):
            used |= fresh
            yield iri
