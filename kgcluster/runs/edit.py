"""A user's changes to the current clusters, and undoing them. All but a renaming make a new run."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from kgcluster.cluster import fusion
from kgcluster.console import counted, log
from kgcluster.errors import InputError
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.run_changes import write_names
from kgcluster.kg.run_graph import make_current, read_run
from kgcluster.records import Run
from kgcluster.runs.assign import catch_up
from kgcluster.runs.revision import Revision
from kgcluster.runs.steering import constraints_for, naming_documents


def rename(workspace: Workspace, number: int, label: str) -> Run:
    run = read_run(workspace.store)
    run.cluster(number)
    if not label.strip():
        raise InputError("The new label is empty. Give the cluster a name.")
    run.rename(number, label)
    write_names(workspace.store, run, number)
    return run


def merge(workspace: Workspace, numbers: Sequence[int]) -> Run:
    run = _to_edit(workspace)
    if len({run.cluster(number).number for number in numbers}) < 2:
        raise InputError("Merging takes two different clusters or more.")
    revision = Revision.of(workspace, run)
    kept = next((number for number in numbers if run.cluster(number).renamed), numbers[0])
    revision.labels[np.isin(revision.labels, numbers)] = kept
    return revision.commit(renumber=True, edited=[kept])


def split(workspace: Workspace, number: int, parts: int) -> Run:
    run = _to_edit(workspace)
    run.cluster(number)
    revision = Revision.of(workspace, run)
    selection, features, labels = revision.selection, revision.all_features, revision.labels
    inside = labels == number
    if parts not in range(2, inside.sum() + 1):
        raise InputError(
            f"Cluster {number} has {inside.sum()} distinct documents, and cannot be split into {parts}. "
            "Ask for 2 parts or more, and no more than that."
        )
    constraints = constraints_for(workspace, replace(run.steering, seed_words={}), selection, features)
    with naming_documents(run.steering, selection):
        labels[inside] = labels.max() + 1 + fusion.split(features, np.flatnonzero(inside), parts, constraints)
    return revision.commit(renumber=True, edited=set(labels[inside].tolist()))


def move(workspace: Workspace, ids: Sequence[str], number: int) -> Run:
    """Copies of a text go with it. To move a document to where it is pins it there."""
    store, run = workspace.store, _to_edit(workspace)
    number, members = run.cluster(number).number, {member.id for member in run.memberships}
    if not ids:
        raise InputError("There is nothing to move. Give the id of one document or more.")
    texts = set()
    for identifier in ids:
        texts.add(text := documents.digest_of(store, identifier))
        if identifier not in members:
            raise InputError(f"Run {run.number} does not cover {identifier!r}. `cluster --all` takes it in.")
        if text == documents.NO_TEXT:
            raise InputError(f"The document {identifier!r} has no text, so it cannot be in a cluster.")
    text_of = documents.digests_of(store, list(members))
    moving = [member for member in run.memberships if text_of[member.id] in texts]
    if copies := len(moving) - len(set(ids)):
        log.info("This also moves %s with the same text.", counted(copies, "other document"))
    leaving = run.steering.without({member.id for member in moving if member.cluster != number})
    run.steering = replace(run.steering, examples=leaving.examples)
    for member in moving:
        member.cluster, member.subcluster, member.moved = number, None, True
    return Revision.of(workspace, run).commit(renumber=False)


def undo(workspace: Workspace) -> Run:
    """Take back the current run's last renaming, or else go back to the run before. No run is deleted."""
    store, run = workspace.store, _to_edit(workspace)
    if run.renamings:
        cluster = run.cluster(run.renamings[-1].cluster)
        name = run.unrename()
        write_names(store, run, cluster.number)
        log.info("Cluster %d is %r again, and no longer %r.", cluster.number, cluster.label, name)
        return run
    if run.previous is None:
        raise InputError(f"There is nothing to undo: no run came before run {run.number}.")
    make_current(store, read_run(store, run.previous))
    catch_up(workspace)
    log.info("Back at run %d. `runs --use %d` returns to the one that you left.", run.previous, run.number)
    return read_run(store)


def _to_edit(workspace: Workspace) -> Run:
    workspace.store.require_writable()
    return read_run(workspace.store)
