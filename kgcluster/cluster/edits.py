"""Changes that a user makes to a fitted partition."""

import numpy as np

from kgcluster.cluster.features import Features, Ints
from kgcluster.cluster.fusion import Fusion
from kgcluster.cluster.guidance import Contradiction, Guidance


def split(features: Features, members: Ints, parts: int, guidance: Guidance) -> Ints:
    """A label for each of the rows `members`, clustered on their own, so that what they share drops out.

    Must-links and examples among them stay together.
    """
    place = {row: at for at, row in enumerate(members.tolist())}
    together = tuple(
        (place[first], place[second]) for first, second in guidance.joined if {first, second} <= place.keys()
    )
    method = Fusion(Guidance(together=together, ignored=guidance.ignored))
    try:
        return method.fit(features.subset(members), parts, seed=0).labels
    except Contradiction as error:
        raise Contradiction(np.take(members, error.rows).tolist(), error.reason) from error
