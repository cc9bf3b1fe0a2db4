"""A very large run is fitted and labelled on a sample, and its model places the other texts."""

from dataclasses import replace

import numpy as np

from kgcluster.cluster import tuning
from kgcluster.cluster.fitted import FittedRun, unplaced
from kgcluster.cluster.space import blocks
from kgcluster.console import counted, log, progress
from kgcluster.features import Selection
from kgcluster.ingest.rereading import encode_missing
from kgcluster.ingest.workspace import Workspace
from kgcluster.queries.views import read_features
from kgcluster.records import Membership, Run
from kgcluster.runs.models import cached_vectors

_ROWS_AT_ONCE = 25_000


def sample_of(selection: Selection, run: Run) -> Selection:
    """The selection itself, unless it is very large and the run promises nothing of particular documents.

    Rows are in order of their digests, which is as good as a draw. A text's chance grows with its copies.
    """
    size = len(selection.digests)
    binds = run.steering.ids() or run.steering.seed_words or "min_size" in run.options
    binds = binds or int(run.options.get("k", 0)) > tuning.MAX_FITTED_ROWS
    if size <= tuning.MAX_FITTED_ROWS or binds or run.method != "fusion":
        return selection
    drawn = np.argsort(np.arange(1, size + 1) / selection.copies, kind="stable")[: tuning.MAX_FITTED_ROWS]
    log.info("Fitting on %s of %s, and placing the rest.", f"{len(drawn):,}", counted(size, "distinct text"))
    return selection.only(np.sort(drawn))


def place_the_rest(workspace: Workspace, run: Run, fitted: FittedRun, everyone: Selection) -> None:
    """Extend the run from its sample to `everyone`. Only a block's vectors are in memory at a time."""
    encode_missing(workspace, everyone, run.encoder)
    features = read_features(workspace.store, everyone, {}, run.own_views, run.by, run.apart_from)
    rest = np.flatnonzero(fitted.fitted_rows(everyone.digests) < 0)
    sampled = {member.id: member for member in run.memberships}
    placed: dict[str, Membership] = {}
    with progress("Placing", len(rest)) as advance:
        for block in blocks(len(rest), _ROWS_AT_ONCE):
            part = everyone.only(rest[block])
            own = replace(features.subset(rest[block]), vectors=cached_vectors(workspace, part, run.encoder))
            placed |= {member.id: member for member in fitted.memberships(part, own)}
            advance(len(own))
    placed |= {
        i: unplaced(i, everyone) for i, row in zip(everyone.ids, everyone.rows, strict=True) if row < 0
    }
    run.count(list(placed.values()))
    run.memberships = [sampled.get(identifier) or placed[identifier] for identifier in everyone.ids]
