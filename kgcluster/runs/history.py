"""Runs over time: how one compares with another, what a new one leaves behind, and deleting one."""

import shutil
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from heapq import nsmallest

from kgcluster.console import counted, log
from kgcluster.errors import InputError
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.run_changes import delete_run
from kgcluster.kg.run_graph import count_moved, read_run
from kgcluster.kg.store import Store
from kgcluster.records import Run

_MOST, _A_GOOD_PART = 0.6, 0.15
_JUDGED = 10_000  # documents, which bounds the cost of a score


@dataclass(frozen=True)
class Comparison:
    """Two runs over the documents that both placed. `lineage` has clusters as (later, relation, earlier)."""

    documents: int
    ari: float
    nmi: float
    lineage: list[tuple[int, str, int]]


def lineage(earlier: Mapping[str, int], later: Mapping[str, int]) -> list[tuple[int, str, int]]:
    """Which clusters continue, split or merge earlier ones. Both arguments map ids to clusters."""
    shared = [(later[identifier], earlier[identifier]) for identifier in later.keys() & earlier.keys()]
    new_sizes, old_sizes = Counter(new for new, _ in shared), Counter(old for _, old in shared)
    links = []
    for (new, old), count in sorted(Counter(shared).items()):
        of_new, of_old = count / new_sizes[new], count / old_sizes[old]
        if min(of_new, of_old) >= _A_GOOD_PART and max(of_new, of_old) >= _MOST:
            links.append((new, old, of_new >= _MOST, of_old >= _MOST))
    heirs = Counter(old for _, old, from_it, _ in links if from_it)
    sources = Counter(new for new, _, _, into_it in links if into_it)

    def relation(new: int, old: int, from_it: bool, into_it: bool) -> str:
        if from_it and (heirs[old] > 1 or not into_it):
            return "splitFrom"
        return "mergedFrom" if sources[new] > 1 or not from_it else "continues"

    return [(link[0], relation(*link), link[1]) for link in links]


def trace_lineage(run: Run, previous: int, earlier: Mapping[str, int]) -> None:
    clusters = {cluster.number: cluster for cluster in run.level()}
    run.previous = previous
    for new, relation, old in lineage(earlier, _placed(run)):
        clusters[new].lineage.append((relation, old))


def report_left_behind(store: Store, run: Run) -> None:
    """Say which of the user's decisions about the run before are not in this one."""
    if run.previous is None:
        return
    earlier = read_run(store, run.previous, members=False)
    names = {cluster.label for cluster in run.level()}
    counts = {
        "name": sum(cluster.renamed and cluster.label not in names for cluster in earlier.level()),
        "merged or split cluster": sum(cluster.edited for cluster in earlier.level()),
        "moved document": count_moved(store, earlier.number),
    }
    lost = [counted(count, what) for what, count in counts.items() if count]
    lost += [what for what, given in _settings(earlier).items() if given and not _settings(run)[what]]
    if lost:
        log.warning(
            "This run starts afresh, without these of run %d: %s. To keep them, `undo` and then `refresh`.",
            earlier.number,
            ", ".join(lost),
        )


def _settings(run: Run) -> dict[str, object]:
    steering = run.steering
    return {
        "links": steering.must_link or steering.cannot_link,
        "examples": steering.examples,
        "seed words": steering.seed_words,
        "ignored words": steering.ignore,
        "features of your own": run.own_views,
        "the lens": run.outlook,
        "the minimum size": run.options.get("min_size"),
    }


def compare(earlier: Run, later: Run) -> Comparison:
    from kgcluster.cluster.metrics import scores

    before, after = _placed(earlier), _placed(later)
    if not (shared := sorted(before.keys() & after.keys())):
        raise InputError(f"Runs {earlier.number} and {later.number} have no document in common.")
    agreement = scores([before[i] for i in shared], [after[i] for i in shared])
    return Comparison(len(shared), agreement["ari"], agreement["nmi"], lineage(before, after))


def separation(workspace: Workspace, run: Run) -> dict[str, float]:
    """Runs with the same lens are judged in the same space, whatever their method, encoder or steering."""
    from kgcluster.cluster.separation import Judge
    from kgcluster.queries.views import select
    from kgcluster.runs.models import run_features

    store, clusters = workspace.store, _placed(run)
    sample = nsmallest(_JUDGED, clusters, key=documents.digests_of(store, list(clusters)).__getitem__)
    selection = select(store, sample)
    features = run_features(workspace, replace(run, encoder=workspace.encoder, own_views={}), selection)
    return Judge(features).scores(selection.per_row([clusters[identifier] for identifier in sample]))


def _placed(run: Run) -> dict[str, int]:
    return {membership.id: membership.cluster for membership in run.memberships if membership.cluster >= 0}


def delete(workspace: Workspace, number: int) -> None:
    """If it was the current run, the latest that remains becomes current."""
    delete_run(workspace.store, number)
    workspace.fitted_runs.pop(number, None)
    if models := workspace.store.beside("models"):
        shutil.rmtree(models / str(number), ignore_errors=True)
