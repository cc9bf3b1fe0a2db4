"""Leaves out the texts with nothing to go by, which would otherwise get the nearest topic's label."""

import re
from dataclasses import replace
from functools import cache

import numpy as np

from kgcluster.features import Selection
from kgcluster.ingest.workspace import PRECOMPUTED, Workspace
from kgcluster.kg.aside_graph import content_of
from kgcluster.kg.concepts import ConceptGraph
from kgcluster.labels.matching import Morphology
from kgcluster.queries.lens_files import settings_of
from kgcluster.queries.views import read_features
from kgcluster.records import Run

# How tables and forms mark a missing value.
_NO_VALUE = re.compile(r"n[./]?a\.?|nan|null|nil|none")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]+(?:[./'’][^\W\d_]+)*")
_SHORTEST_REMARK = 3  # function words; an encoder makes sense of "who are you"


def with_substance(workspace: Workspace, run: Run, selection: Selection, *, topics: int = 0) -> Selection:
    """The selection, without the rows that give the run nothing to go by."""
    return _through_lens(workspace, run, _with_words(workspace, run, selection, topics))


def _through_lens(workspace: Workspace, run: Run, selection: Selection) -> Selection:
    """Marks the documents that have none of the lens's features. One that reads whole vectors keeps them."""
    features = read_features(workspace.store, selection, {}, {}, run.by)
    if not (features.focus.view and len(features)):
        return selection
    offers = features.views[features.focus.view].counts.sum(axis=1) > 0
    rows = zip(selection.ids, selection.rows.tolist(), strict=True)
    marked = replace(selection, off_lens=frozenset(i for i, row in rows if row >= 0 and not offers[row]))
    if features.focus.narrow or run.encoder == "none":
        return marked.keeping(np.flatnonzero(offers))
    return marked


def _with_words(workspace: Workspace, run: Run, selection: Selection, topics: int) -> Selection:
    """The selection, with no row for a text that is only wrapping, ignored words or a mark such as "n/a".

    The user's own vectors or views may tell what a text does not, so with those every row stays. So it
    does when the texts are to form some `topics`, and have no content word or would be too few.
    """
    if run.encoder == PRECOMPUTED or run.own_views or (run.by and settings_of(run.by.query).focused):
        return selection
    store, morphology = workspace.store, Morphology(workspace.language)
    graph = ConceptGraph(store)
    ignored = {stem for word in run.steering.ignore for stem in morphology.stems(_WORD.findall(word))}

    @cache
    def counts(word: str) -> bool:
        stems = morphology.stems(_WORD.findall(word))
        return not (_NO_VALUE.fullmatch(word.lower()) or ignored.issuperset(stems))

    def has_content_word(identifier: str) -> bool:
        return any(len(lemma) > 1 and counts(lemma) for lemma in graph.lemmas_of(identifier))

    def has_substance(identifier: str) -> bool:
        if has_content_word(identifier):
            return True
        words = list(filter(counts, _WORD.findall(content_of(store, identifier))))
        return len(words) >= _SHORTEST_REMARK or not all(map(morphology.is_stop_word, words))

    kept = [row for row, identifier in enumerate(selection.representatives) if has_substance(identifier)]
    if topics and (len(kept) < topics or not any(map(has_content_word, selection.representatives))):
        return selection
    return selection.keeping(np.array(kept, np.int64))
