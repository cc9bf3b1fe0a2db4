"""A very large run is fitted and labelled on a sample, and its model places the other texts."""

from dataclasses import replace
from itertools import compress

import numpy as np

from kgcluster.cluster import tuning
from kgcluster.cluster.fitted import FittedRun, unplaced
from kgcluster.cluster.space import blocks
from kgcluster.console import counted, log, progress
from kgcluster.features import Ints, Selection
from kgcluster.ingest.rereading import cached_vectors, encode_missing
from kgcluster.ingest.workspace import Workspace
from kgcluster.queries.views import read_features
from kgcluster.records import Run

_ROWS_AT_ONCE = 25_000


def rows_to_fit(selection: Selection, run: Run, *groups: Ints) -> Ints:
    """Every row, unless there are very many. Each of `groups` has a label for each row.

    Rows are in order of their digests, which is as good as a draw. A text's chance grows with its copies.
    The same texts give the same draw, so an edit finds the run's neighbours in the cache.
    """
    size = len(selection.digests)
    if size <= tuning.MAX_FITTED_ROWS or _needs_every_row(run):
        return np.arange(size)
    order = np.argsort(np.arange(1, size + 1) / selection.copies, kind="stable")
    drawn = np.isin(np.arange(size), order[: tuning.MAX_FITTED_ROWS])
    # A cluster that the draw missed still needs a model and a label, and a new theme all the texts it has.
    for labels in groups:
        drawn |= ~np.isin(labels, labels[drawn])
    novel = {member.id for member in run.memberships if member.new_theme}
    drawn[selection.rows[[identifier in novel for identifier in selection.ids]]] = True
    log.info("Fitting on %s of %s.", f"{drawn.sum():,}", counted(size, "distinct text"))
    return np.flatnonzero(drawn)


def _needs_every_row(run: Run) -> bool:
    """Whether it promises something that placing a text by its own features would not keep."""
    is_bound = run.steering.ids() or run.steering.seed_words or "min_size" in run.options
    return bool(is_bound) or run.method != "fusion" or int(run.options.get("k", 0)) > tuning.MAX_FITTED_ROWS


def place_the_rest(
    workspace: Workspace, run: Run, fitted: FittedRun, everyone: Selection, *, renumber: bool = True
) -> FittedRun:
    """Extend the run from its sample to `everyone`. Only a block's vectors are in memory at a time."""
    encode_missing(workspace, everyone, run.encoder)
    features = read_features(workspace.store, everyone, {}, run.own_views, run.by, run.apart_from)
    rest = np.flatnonzero(fitted.fitted_rows(everyone.digests) < 0)
    sampled = {member.id: member for member in run.memberships}
    placed = {i: unplaced(i, everyone) for i in compress(everyone.ids, everyone.rows < 0)}
    with progress("Placing", len(rest)) as advance:
        for block in blocks(len(rest), _ROWS_AT_ONCE):
            part = everyone.only(rest[block])
            own = replace(features.subset(rest[block]), vectors=cached_vectors(workspace, part, run.encoder))
            placed |= {member.id: member for member in fitted.memberships(part, own)}
            advance(len(own))
    run.count(list(placed.values()))
    run.memberships = [sampled.get(identifier) or placed[identifier] for identifier in everyone.ids]
    if not renumber:
        return fitted
    ranks = _renumber_largest_first(run)
    return replace(fitted, numbers=np.array([ranks[number] for number in fitted.numbers.tolist()]))


def _renumber_largest_first(run: Run) -> dict[int, int]:
    """Clusters of like size may have changed places since the sample. Returns each one's new number."""
    ranks = {c.number: rank for rank, c in enumerate(sorted(run.level(), key=lambda c: -c.size))}
    for cluster in run.level():
        cluster.number = ranks[cluster.number]
    for cluster in run.level(1):
        cluster.parent = None if cluster.parent is None else ranks[cluster.parent]
    run.clusters.sort(key=lambda cluster: (cluster.level, cluster.number))
    for member in run.memberships:
        member.cluster = ranks.get(member.cluster, -1)
        member.runner_up = None if member.runner_up is None else ranks[member.runner_up]
    return ranks
