"""Clustering again while keeping what the user decided, and saying what a plain clustering does not keep."""

from dataclasses import replace

import numpy as np

from kgcluster.cluster.settling import settle
from kgcluster.console import counted, log
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg.run_graph import read_run
from kgcluster.records import Cluster, Run
from kgcluster.runs import new_themes
from kgcluster.runs.assign import catch_up
from kgcluster.runs.fit import OTHER
from kgcluster.runs.revision import Revision
from kgcluster.runs.steering import constraints_for


def refresh(workspace: Workspace) -> Run:
    """Each cluster keeps its number and label, and each new theme becomes a cluster."""
    store = workspace.store
    store.require_writable()
    catch_up(workspace)
    new_themes.find(workspace, read_run(store, members=False))
    run = read_run(store)
    before = {member.id: member.cluster for member in run.memberships if not member.added}

    promoted = _promote(run)
    revision = Revision.of(workspace, run)
    decided = {c.number for c in run.level() if c.edited or (c.label == OTHER and "min_size" in run.options)}
    # Only the default method can say where an earlier document would go now.
    held = [
        member
        for member in run.memberships
        if member.cluster >= 0
        and (
            member.moved
            or member.cluster in promoted
            or (not member.added and (member.cluster in decided or run.method != "fusion"))
        )
    ]
    steering = replace(run.steering, seed_words={})
    is_held, rows = np.isin(np.arange(len(revision.labels)), revision.rows(held)), revision.sample
    constraints = constraints_for(workspace, steering, revision.selection.only(rows), revision.features)
    settled, model = settle(revision.features, revision.labels[rows], is_held[rows], constraints)
    revision.labels[~is_held] = -1
    revision.labels[rows] = settled
    for member in run.memberships:
        member.added, member.note = False, "" if member.new_theme else member.note
    refreshed = revision.commit(renumber=False, refreshed=model)

    stayed = sum(before.get(member.id) == member.cluster for member in refreshed.memberships)
    log.info("Of %s, %s kept their cluster.", counted(len(before), "earlier document"), f"{stayed:,}")
    return refreshed


def _promote(run: Run) -> set[int]:
    """Make a cluster of each new theme that is large enough, largest first. Returns their numbers."""
    themes, numbers = new_themes.by_theme(run.memberships), set()
    for name in sorted(themes, key=lambda name: (-len(themes[name]), name)):
        if len(themes[name]) >= int(run.options.get("min_size", 1)):
            numbers.add(number := max(cluster.number for cluster in run.level()) + 1)
            run.clusters.append(Cluster(number, label=name))
            for member in themes[name]:
                member.cluster, member.subcluster = number, None
    return numbers
