"""The keywords and their extension by a lexicon, after Liu, Liu and Wang (2015), sections 3 and 4."""

import math
from collections.abc import Iterable

import numpy as np
from scipy.sparse import coo_array, csr_array, hstack, vstack

from kgcluster.cluster.arrays import blocks
from kgcluster.cluster.columns import parts, present
from kgcluster.cluster.features import Features, Ints, View
from kgcluster.cluster.space import tf_idf

_BLOCK = 512


def select_keywords(features: Features, chains_only: bool, share: float) -> View:
    """The counts of each row's keywords: the words of its lexical chains, or all its words.

    Of the corpus's distinct keywords, only the `share` with most TF-IDF weight is kept.
    """
    words = features.views["words"]
    counts = words.counts.astype(np.float32)
    if chains_only:
        chained = features.views["chains"]
        counts *= present(chained.counts @ _indicator(([name] for name in chained.names), words.names))
    salience = tf_idf(counts).sum(axis=0)
    kept = np.sort(np.argsort(-salience, kind="stable")[: math.ceil(share * np.count_nonzero(salience))])
    return View(counts[:, kept], [words.names[column] for column in kept])


def extend(features: Features, keywords: View) -> View:
    """The counts of the concepts, named by IRI, that stand for each row's keywords."""
    classes, senses = features.views["thesaurus-classes"], features.views["related-sets"]
    counts = hstack([_keyword_cells(classes, keywords)[0], _closest_senses(senses, keywords)], "csr")
    concepts = [concept for _, concept in parts(classes)] + [concept for *_, concept, _ in parts(senses)]
    names = sorted(set(concepts))
    return View(counts @ _indicator(([concept] for concept in concepts), names), names)


def _keyword_cells(view: View, keywords: View) -> tuple[csr_array, Ints]:
    """Of a view whose names begin with a lemma: the counts where that is a keyword of the row, and each
    feature's column in `keywords`. On the thesaurus classes, this is algorithm 1.
    """
    lemmas = _indicator((name[:1] for name in parts(view)), keywords.names)
    return view.counts * (present(keywords.counts) @ lemmas.T), lemmas @ np.arange(len(keywords.names))


def _closest_senses(view: View, keywords: View) -> csr_array:
    """Algorithm 2: each keyword's count, under the sense whose related set holds most of the row's keywords.

    A tie goes to a sense that the word was tagged with, then to the first by IRI.
    """
    senses = parts(view)
    counts, keyword_of = _keyword_cells(view, keywords)
    if not counts.nnz:
        return counts
    possible, has = present(counts), present(keywords.counts)
    related = _indicator((words.split("\n") for *_, words in senses), keywords.names).T.tocsr()
    overlaps = vstack([(has[rows] @ related) * possible[rows] for rows in blocks(has.shape[0], _BLOCK)])
    tie_breaks = np.where([tagged == "true" for _, _, tagged, *_ in senses], 0.5, 0.25)
    merits = coo_array(overlaps + possible * tie_breaks)

    best_first = np.lexsort((merits.col, -merits.data))
    rows, columns = merits.row[best_first], merits.col[best_first]
    _, chosen = np.unique(rows.astype(np.int64) * has.shape[1] + keyword_of[columns], return_index=True)
    rows, columns = rows[chosen], columns[chosen]
    return csr_array((keywords.counts[rows, keyword_of[columns]], (rows, columns)), shape=counts.shape)


def _indicator(sets: Iterable[Iterable[str]], names: list[str]) -> csr_array:
    """Shape (sets, names), with a one where a set holds a name."""
    column_of = {name: column for column, name in enumerate(names)}
    columns, starts = [], [0]
    for members in sets:
        columns += sorted({column_of[member] for member in members if member in column_of})
        starts.append(len(columns))
    return csr_array((np.ones(len(columns), np.int8), columns, starts), shape=(len(starts) - 1, len(names)))
