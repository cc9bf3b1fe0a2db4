"""Topics by latent Dirichlet allocation, fitted with tomotopy's collapsed Gibbs sampler."""

import numpy as np
from scipy.sparse import csr_array

from kgcluster.cluster.features import Floats
from kgcluster.console import progress
from kgcluster.errors import import_extra

_ITERATIONS_A_REPORT = 10


def topic_mixtures(
    counts: csr_array, topics: int, alpha: float, beta: float, iterations: int, seed: int
) -> Floats:
    """Each row's distribution over topics, of shape (rows, topics). A row with no word gets zeros.

    Time is proportional to tokens × iterations.
    """
    tomotopy = import_extra("tomotopy", "lda", "The LDA space")
    mixtures = np.zeros((counts.shape[0], topics), dtype=np.float32)
    worded = np.flatnonzero(counts.sum(axis=1))
    if not len(worded):
        return mixtures
    model = tomotopy.LDAModel(k=topics, alpha=alpha, eta=beta, seed=seed)
    model.optim_interval = 0  # Else tomotopy re-estimates alpha as it goes.
    for row in worded:
        words = slice(*counts.indptr[row : row + 2])
        tokens = np.repeat(counts.indices[words], counts.data[words].astype(int))
        model.add_doc(list(map(str, np.sort(tokens).tolist())))
    with progress("Sampling topics", iterations) as advance:
        for done in range(0, iterations, _ITERATIONS_A_REPORT):
            steps = min(_ITERATIONS_A_REPORT, iterations - done)
            model.train(steps, workers=1)  # With more, the result would depend on their number.
            advance(steps)
    mixtures[worded] = [document.get_topic_dist() for document in model.docs]
    return mixtures
