"""How many clusters the data suggest."""

from kgcluster.cluster.features import Floats


def choose_count(points: Floats) -> int:
    return max(1, round(float(len(points) ** 0.5) / 3))
