"""How much each view counts."""

import numpy as np

from kgcluster.cluster.features import Features


def view_weights(features: Features) -> dict[str, float]:
    length = float(np.median(features.views["terms"].counts.sum(axis=1)))
    encoder = float(np.interp(np.log1p(length), np.log([6, 100]), [0.75, 0.3]))
    weights = {"terms": (1 - encoder) * 2 / 3}
    weights |= {name: encoder if name == "encoder" else (1 - encoder) / 3 for name in features.vectors}
    weights |= dict.fromkeys(features.own_views, sum(weights.values()) / 2)
    return {name: weight / sum(weights.values()) for name, weight in weights.items()}
