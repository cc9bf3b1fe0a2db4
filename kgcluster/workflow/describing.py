"""What each cluster of a run is about."""

import numpy as np

from kgcluster.cluster.features import Features
from kgcluster.runs import Mark, Run
from kgcluster.workflow.placer import Placer
from kgcluster.workflow.selection import Selection
from kgcluster.workflow.workspace import Workspace


def describe(
    workspace: Workspace, run: Run, selection: Selection, features: Features, placer: Placer
) -> None:
    """Set the label, marks, cohesion and typical documents of the run's clusters. A renamed one keeps its label.

    `selection`, `features` and the placer's model have the same rows, which cover the run's placed documents.
    """
    row_of = dict(zip(selection.ids, selection.rows.tolist(), strict=True))
    members: dict[tuple[int, int], set[int]] = {}
    for membership, homes in zip(run.memberships, run.homes(run.memberships), strict=True):
        for home in homes:
            members.setdefault((home.level, home.number), set()).add(row_of[membership.id])
    terms = features.views["terms"]
    uses = (terms.counts > 0).astype(np.float32)
    everywhere = uses.sum(axis=0)
    for cluster in run.clusters:
        rows = np.array(sorted(members[cluster.level, cluster.number]))
        best = np.argsort(-(uses[rows].sum(axis=0) ** 2) / (everywhere + 1), kind="stable")[:8]
        if not cluster.renamed:
            cluster.label = ", ".join(terms.names[term] for term in best[:3]) or f"cluster {cluster.number}"
        if cluster.level == 0:
            typicality = placer.model.typicality[rows]
            cluster.phrases = [Mark(terms.names[term]) for term in best]
            cluster.cohesion = round(float(typicality.mean()), 3)
            cluster.typical = [
                selection.speakers[row] for row in rows[np.argsort(-typicality, kind="stable")[:5]]
            ]
