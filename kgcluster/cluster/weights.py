"""How much each view and each feature counts, judged without labels.

A pilot run on a sample places the rows by all views at once. A view earns weight as far as the pilot
confirms its nearest neighbours, and a feature as far as the rows that have it lie together.
"""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import principal_axes, spread
from kgcluster.cluster.features import Features, Floats
from kgcluster.cluster.neighbours import best_columns, nearest, neighbour_graph, smoothed
from kgcluster.cluster.space import Space, Weights, tf_idf

_PILOT_ROWS, _PILOT_WIDTH, _PILOT_NEIGHBOURS = 2_500, 48, 12
_JUDGED_ROWS = 600
_SHARPNESS = 3.0
_STATIC_PRIOR = 0.33
_GRAPH_SHORT, _GRAPH_LONG = 0.15, 0.5
_TOPIC_SHARE, _TOPIC_SHARE_ALONE = 0.5, 0.15
_LEXICAL = {"terms": 1.0, "names": 0.2, "characters": 1.0}
_LEXICON: dict[str, float] = {}
VOCABULARY = "vocabulary"


def weigh(features: Features, ignored: tuple[str, ...]) -> Weights:
    sample = features.subset(spread(len(features), _PILOT_ROWS))
    lexical = {name: weight for name, weight in _LEXICAL.items() if name in features.views}
    if not any(
        term >= "\u4e00"
        for term in features.views["terms"].names[len(features.views["terms"].names) // 2 :][:1]
    ):
        lexical.pop("characters", None)
    topic_share = _TOPIC_SHARE if features.vectors else _TOPIC_SHARE_ALONE
    space = Space.fit(
        sample,
        Weights(_scaled(lexical, 1) | dict.fromkeys(features.vectors, 1.0), topic_share),
        ignored,
        _PILOT_WIDTH,
    )
    rows = space.embed(sample)
    graph = neighbour_graph(nearest(rows, min(_PILOT_NEIGHBOURS, len(sample) // 4)))
    pilot = smoothed(rows.dense @ principal_axes(rows.dense, _PILOT_WIDTH), graph)

    dense = {c.view: _odds(c.embed(sample.vectors[c.view]), pilot) ** _SHARPNESS for c in space.dense[:-1]}
    if "static" in dense:
        dense["static"] *= _STATIC_PRIOR
    lexicon = {name: weight for name, weight in _LEXICON.items() if name in features.views}
    terms = _odds(tf_idf(sample.views["terms"].counts), pilot)
    for name in lexicon:
        lexicon[name] *= min(_odds(tf_idf(sample.views[name].counts), pilot) / terms, 1) ** _SHARPNESS
    length = float(np.median(features.views["terms"].counts.sum(axis=1)))
    share = float(np.interp(np.log1p(length), np.log([6, 100]), [_GRAPH_SHORT, _GRAPH_LONG])) if dense else 1
    sparse = {
        name: weight
        for name, weight in (lexical | lexicon).items()
        if features.views[name].names and weight > 0.02
    }
    views = _scaled(sparse, share) | _scaled(dense, 1 - share)
    own = [
        name
        for name in (VOCABULARY, *features.own_views)
        if name in features.views and features.views[name].names
    ]
    views = _scaled(views | _scaled(dict.fromkeys(own, 1.0), 1), 1)
    return Weights(views, topic_share)


def _scaled(weights: dict[str, float], total: float) -> dict[str, float]:
    return {name: total * weight / sum(weights.values()) for name, weight in weights.items()}


def _odds(view: Floats | csr_array, pilot: Floats) -> float:
    """How far the pilot confirms the view's nearest neighbours."""
    similarities = view[:_JUDGED_ROWS] @ view.T
    similarities = similarities.toarray() if isinstance(similarities, csr_array) else similarities
    np.fill_diagonal(similarities, -np.inf)
    neighbours = best_columns(similarities, max(1, min(_PILOT_NEIGHBOURS, len(pilot) // 4)))
    agreement = np.take_along_axis(pilot[:_JUDGED_ROWS] @ pilot.T, neighbours, 1).mean()
    agreement = float(np.clip(agreement, 0.05, 0.95))
    return agreement / (1 - agreement)
