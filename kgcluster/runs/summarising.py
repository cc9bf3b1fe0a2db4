"""Gives a run's clusters their summaries, as the store now is."""

from collections import defaultdict
from contextlib import nullcontext
from typing import Any

from kgcluster.errors import InputError
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg.run_graph import read_run
from kgcluster.kg.store import Store
from kgcluster.records import Cluster, Run, Summary


class Summariser:
    """Keeps what it has read of one run until the store's documents change."""

    def __init__(self, workspace: Workspace, number: int) -> None:
        self._workspace, self._number = workspace, number
        self._state: Any = None
        self._members: dict[tuple[int, int], list[str]] = {}
        self._summaries: dict[tuple[int, int], Summary] = {}

    def take(self, run: Run) -> None:
        """The run as the store now has it, for a caller that has read it already."""
        self._run, self._members, self._summaries = run, _members(run), {}
        self._state = _state_of(self._workspace.store)

    def __call__(self, cluster: Cluster) -> Summary:
        from kgcluster.labels.matching import morphology_of
        from kgcluster.labels.summaries import summarise

        workspace, key = self._workspace, (cluster.level, cluster.number)
        with workspace.lock or nullcontext():
            store = workspace.store
            if not store.is_open:
                raise InputError("A summary quotes the texts, so it needs the corpus to be open.")
            if self._state != _state_of(store):
                self.take(read_run(store, self._number))
            if key not in self._summaries:
                morphology = morphology_of(workspace.language, self._run.language)
                self._summaries[key] = summarise(
                    store, morphology, cluster, self._members[key], self._run.steering.ignore
                )
            return self._summaries[key]


def offer_summaries(workspace: Workspace, run: Run) -> Run:
    """From now on, `Cluster.summary` works for this run's clusters. Nothing is read yet."""
    summariser = Summariser(workspace, run.number)
    for cluster in run.clusters:
        vars(cluster)["_summariser"] = summariser
    return run


def _state_of(store: Store) -> tuple[int, int]:
    return store.manifest.generation, store.manifest.revision


def _members(run: Run) -> dict[tuple[int, int], list[str]]:
    members = defaultdict(list)
    for membership, homes in zip(run.memberships, run.homes(run.memberships), strict=True):
        for home in homes:
            members[home.level, home.number].append(membership.id)
    return members
