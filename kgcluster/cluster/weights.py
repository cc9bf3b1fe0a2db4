"""How much each view counts, judged without labels.

A pilot run on a sample places the rows by their words and vectors at once. A view then earns weight as
far as the pilot confirms its nearest neighbours. So the lexicon is silent on jargon.
"""

from collections.abc import Collection, Mapping

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.arrays import principal_axes, spread, unit
from kgcluster.cluster.features import Features, Floats
from kgcluster.cluster.neighbours import best_columns, nearest, neighbour_graph, smoothed
from kgcluster.cluster.space import CHARACTERS, DenseChannel, Space, Weights, tf_idf

# What each view weighs against the others of its kind, before the pilot is heard.
_VECTORS = {"encoder": 3.0, "static": 1.0}
_LEXICAL = {"terms": 1.0, "names": 0.2}
_LEXICON = {"concepts": 2.0, "frames": 0.5, "supersenses": 0.5, "domains": 0.3}
_SELF_TAUGHT_ROWS = 2_000
_NEGLIGIBLE = 0.05
_SHARPNESS = 3

# The graph's weight beside the vectors grows with the terms that a typical document has.
_LENGTHS, _GRAPH_SHARES = (5, 100), (0.08, 0.6)
_TOPIC_SHARE, _TOPIC_SHARE_ALONE = 0.4, 0.15

_PILOT_ROWS, _PILOT_WIDTH, _PILOT_NEIGHBOURS = 2_500, 48, 12
_JUDGED_ROWS = 500


def weigh(features: Features, ignored: Collection[str]) -> Weights:
    """Weights that add up to one. The user's own views, and own vocabulary, share half."""
    lexical = _present(features, _LEXICAL | ({CHARACTERS: 1.0} if _is_chinese(features) else {}))
    # A sense or a frame would bring an ignored word back.
    lexicon = {} if ignored else _present(features, _lexicon_weights(features))
    topic_share = _TOPIC_SHARE if features.vectors else _TOPIC_SHARE_ALONE
    equal = Weights(_scaled(lexical) | dict.fromkeys(features.vectors, 1.0), topic_share)
    pilot = _Pilot(features.subset(spread(len(features), _PILOT_ROWS)), equal, ignored)

    dense = {name: _VECTORS.get(name, 1.0) * pilot.trust(name) for name in features.vectors}
    plain = pilot.trust("terms")
    earned = {name: weight * min(pilot.trust(name) / plain, 1) for name, weight in lexicon.items()}
    sparse = lexical | {name: weight for name, weight in earned.items() if weight > _NEGLIGIBLE}

    share = features.by_length(_LENGTHS, _GRAPH_SHARES)
    packaged = _scaled(_scaled(sparse, share) | _scaled(dense, 1 - share))
    own = _present(features, dict.fromkeys(("vocabulary", *features.own_views), 1.0))
    return Weights(_scaled(packaged | _scaled(own)), topic_share)


class _Pilot:
    def __init__(self, sample: Features, weights: Weights, ignored: Collection[str]) -> None:
        rows = Space.fit(sample, weights, ignored, _PILOT_WIDTH).embed(sample)
        self._sample, self._count = sample, min(_PILOT_NEIGHBOURS, len(sample) // 4)
        graph = neighbour_graph(nearest(rows, self._count))
        points = unit(smoothed(rows.dense @ principal_axes(rows.dense, _PILOT_WIDTH), graph))
        self._similarities = points[:_JUDGED_ROWS] @ points.T

    def trust(self, view: str) -> float:
        """A power of the odds that the pilot agrees with the view about a row's neighbours."""
        if not self._count:
            return 1.0
        theirs = self._similarities_in(view)
        np.fill_diagonal(theirs, -np.inf)
        agreement = np.take_along_axis(self._similarities, best_columns(theirs, self._count), 1).mean()
        agreement = np.clip(agreement, 0.05, 0.95)
        return float(agreement / (1 - agreement)) ** _SHARPNESS

    def _similarities_in(self, view: str) -> Floats:
        rows: Floats | csr_array
        if (vectors := self._sample.vectors.get(view)) is not None:
            rows = DenseChannel.fit(view, vectors, 1).embed(vectors)
            return rows[:_JUDGED_ROWS] @ rows.T
        rows = tf_idf(self._sample.views[view].counts)
        similarities: Floats = (rows[:_JUDGED_ROWS] @ rows.T).toarray()
        return similarities


def _lexicon_weights(features: Features) -> dict[str, float]:
    """A corpus teaches its own synonyms as it grows. Soon the lexicon is not worth its queries' time,
    except that its concepts stay useful where there are no vectors.
    """
    need = 1 - len(features) / _SELF_TAUGHT_ROWS
    weights = {name: need * weight for name, weight in _LEXICON.items() if need > 0}
    return weights if features.vectors else weights | {"concepts": _LEXICON["concepts"]}


def _present(features: Features, weights: Mapping[str, float]) -> dict[str, float]:
    views = features.views
    return {name: weight for name, weight in weights.items() if name in views and views[name].names}


def _is_chinese(features: Features) -> bool:
    terms = features.views["terms"].names
    return bool(np.mean([False, *("\u4e00" <= term < "\ua000" for term in terms)]) > 0.25)


def _scaled(weights: Mapping[str, float], total: float = 1) -> dict[str, float]:
    return {name: total * weight / sum(weights.values()) for name, weight in weights.items()}
