"""Making a run: features out of the graph, a method over them, and the clusters back in."""

import dataclasses
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from kgcluster.cluster.fitted import FittedRun
from kgcluster.cluster.methods import recorded_options
from kgcluster.cluster.model import Method, Model
from kgcluster.console import counted, log
from kgcluster.errors import InputError, QueryError
from kgcluster.features import Features, Ints, Selection
from kgcluster.ingest.plan import Plan
from kgcluster.ingest.rereading import encode_missing, unwrap_again
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.lexicon_graphs import write_all_senses, write_corpus_senses
from kgcluster.kg.run_graph import (
    current_clusters,
    current_number,
    make_current,
    read_header,
    read_member_ids,
    read_run,
    run_numbers,
    write_run,
)
from kgcluster.kg.store import Store
from kgcluster.kg.terms import digest
from kgcluster.queries.crossing import crossing_advice
from kgcluster.queries.sparql import QueryLike, resolve, selected_ids
from kgcluster.queries.views import select
from kgcluster.records import Cluster, Lens, Run, Steering
from kgcluster.runs import history, lenses, sampling
from kgcluster.runs.models import cached_features, keep_fitted, label, model_for, run_features
from kgcluster.runs.rewrite import carry_out
from kgcluster.runs.substance import with_substance

OTHER = "other"
# What a fit imports, which takes long enough to be worth doing while the store loads.
_FIT_IMPORTS = ("sklearn.cluster", "sklearn.decomposition")


@dataclass(frozen=True)
class Request:
    """What a user asks of a run. `own_views` and `where` hold SPARQL."""

    method: Method
    n_clusters: int | None
    seed: int
    steering: Steering
    own_views: dict[str, str]
    where: str | None
    by: Lens | None = field(default=None, kw_only=True)
    apart_from: Sequence[Lens] = field(default=(), kw_only=True)
    min_size: int | None = None

    def check(self, ids: Sequence[str], distinct: int) -> None:
        """Raise unless it can be met on these documents, which have so many `distinct` texts."""
        k, seed = self.n_clusters, self.seed
        if not ids:
            raise InputError(
                "There are no documents to cluster. Give a file or a folder that holds some text."
            )
        if not distinct:
            raise InputError(f"None of the {len(ids):,} documents has any text. Check --text-column.")
        if k is not None and not (isinstance(k, Integral) and 1 <= k <= distinct):
            raise InputError(
                f"k is {k!r}, and there are {distinct} distinct documents. "
                f"Choose a whole number from 1 to {distinct}, or leave it out."
            )
        if not (isinstance(seed, Integral) and 0 <= seed < 2**32):
            raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to {2**32 - 1}.")
        if self.min_size is not None and not (
            isinstance(self.min_size, Integral) and 1 <= self.min_size <= len(ids)
        ):
            raise InputError(
                f"The minimum size is {self.min_size!r}, and there are {len(ids):,} documents. "
                f"Choose a whole number from 1 to {len(ids)}, or leave it out."
            )
        if self.steering and not hasattr(self.method, "constraints"):
            raise InputError(f"The method {self.method.name} cannot be steered. Use fusion.")
        if (self.by or self.apart_from) and not hasattr(self.method, "constraints"):
            raise InputError(f"The method {self.method.name} takes no lens. Use fusion.")
        if unknown := self.steering.ids().difference(ids):
            raise InputError(
                f"The steering names the id {min(unknown)!r}, which is not among the documents to cluster."
            )


def add_input(workspace: Workspace, request: Request, plan: Plan, *, is_all: bool) -> None:
    """Store the documents that come with a request. If they are all that it covers, it is checked first."""
    if plan.summary.lone_text_file:
        raise InputError(f"{plan.records[0].place} is one document. If each line is a document, add --lines.")
    if is_all:
        request.check(plan.ids, len(set(plan.digests) - {documents.NO_TEXT}))
    carry_out(workspace, plan, encoder=None if request.method.uses_vectors else "none", preload=_FIT_IMPORTS)


def cluster(workspace: Workspace, request: Request, ids: Sequence[str] | None) -> Run:
    """Make and store a run. Without `ids` it covers the usual documents, or those that `where` selects."""
    store, method, n_clusters, steering = (
        workspace.store,
        request.method,
        request.n_clusters,
        request.steering,
    )
    selection = selection_for(workspace, _chosen_documents(store, ids, request.where), method)
    request.check(selection.ids, len(selection.digests))
    unwrap_again(workspace)
    if store.manifest.keep_wrapping:
        log.info("This store keeps markup, signatures and other wrapping. --no-keep-wrapping sets it aside.")
    _extend_graph(workspace, method)

    run = new_run(workspace, method.name, int(request.seed), encoder_for(workspace, method))
    run.options = recorded_options(method) | ({} if n_clusters is None else {"k": int(n_clusters)})
    if request.min_size:
        run.options["min_size"] = int(request.min_size)
    run.own_views, run.steering, run.where = request.own_views, steering, request.where
    run.by, run.apart_from = request.by, list(request.apart_from)
    run.left_out = sorted(set(documents.identifiers(store)) - set(selection.ids))
    inputs = (run.method, run.seed, run.options, run.resources, run.own_views, steering, selection.ids)
    seen = (run.by, run.apart_from) if run.outlook else ()
    run.fingerprint = digest(repr((store.manifest.revision, inputs, *seen)))
    if repeated := _repeat_of(workspace, run, len(selection.ids)):
        return repeated

    everyone = with_substance(workspace, run, selection, topics=n_clusters or 1)
    lenses.check_offered(store, run, everyone, n_clusters)
    selection = everyone.only(sampling.rows_to_fit(everyone, run))
    features = run_features(workspace, run, selection)
    lenses.check_shared(features)
    for name in run.own_views:
        if not features.views[name].names:
            raise QueryError(
                f"The --features query {name} gives no feature for any of these documents. Its first column "
                "must hold documents or their ids; try it with `kgcluster query`."
                + crossing_advice(store, run.own_views[name])
            )
    if steering:
        model, names = _fit_steered(workspace, method, run, selection, features, n_clusters)
    else:
        model, names = method.fit(features, n_clusters, run.seed), {}
    if "static" in features.vectors and not (run.left_out or run.outlook or workspace.words_only):
        _note_corpus_senses(workspace, run, features)
    if request.min_size:
        model, names = _gather_small(workspace, run, selection, features, model, names, request.min_size)
    fitted = fill_in(run, selection, features, model, names, model.labels)
    label(workspace, run, selection, features, model.typicality)
    if selection is not everyone:
        fitted = sampling.place_the_rest(workspace, run, fitted, everyone)
    store_run(workspace, run, fitted)
    history.report_left_behind(store, run)
    if method.uses_vectors and store.manifest.encoder != run.encoder:
        store.update_manifest(encoder=run.encoder)
    return run


def selection_for(workspace: Workspace, ids: Iterable[str], method: Method) -> Selection:
    return select(workspace.store, ids, by_id=method.ties_by_id)


def prepared_features(workspace: Workspace, ids: Iterable[str], method: Method) -> Features:
    selection = selection_for(workspace, ids, method)
    _extend_graph(workspace, method)
    encode_missing(workspace, selection, encoder := encoder_for(workspace, method))
    return cached_features(workspace, selection, encoder, {})


def encoder_for(workspace: Workspace, method: Method) -> str:
    return workspace.encoder if method.uses_vectors else "none"


def _extend_graph(workspace: Workspace, method: Method) -> None:
    if method.needs_all_senses:
        write_all_senses(workspace.store, workspace.lexicons)


def _note_corpus_senses(workspace: Workspace, run: Run, features: Features) -> None:
    terms = features.views["terms"]
    frequencies = dict(zip(terms.names, (terms.counts > 0).sum(axis=0).tolist(), strict=True))
    encode = workspace.encoders(run.encoder)["static"].encode
    for wordnet in [lexicon for lexicon in workspace.lexicons if lexicon.built_in][:1]:
        write_corpus_senses(workspace.store, wordnet, frequencies, encode)


def new_run(workspace: Workspace, method: str, seed: int, encoder: str) -> Run:
    number = max([*run_numbers(workspace.store), workspace.store.manifest.highest_deleted_run]) + 1
    started = datetime.now(UTC).replace(microsecond=0)
    resources, lacking = workspace.resource_versions(encoder), workspace.lacking(encoder)
    return Run(number, method, seed, started, encoder, resources=resources, lacking=lacking)


def fill_in(
    run: Run, selection: Selection, features: Features, model: Model, names: Mapping[int, str], numbers: Ints
) -> FittedRun:
    """Give the run its clusters and memberships. `numbers` has the number of each row's cluster."""
    cuts = [model.tree.cut(count) for count in model.tree.levels]
    own_level = model.tree.levels.index(int(model.labels.max()) + 1)
    cuts = [*cuts[:own_level], numbers, *cuts[own_level + 1 : own_level + 2]]
    subclusters = cuts[-1] if len(cuts) > own_level + 1 else np.full(len(model.labels), -1)
    fitted = FittedRun.of(model, selection, numbers, subclusters)

    run.clusters = _hierarchy(cuts, own_level)
    run.memberships = list(fitted.memberships(selection, features))
    run.weights = {view: round(float(weight), 4) for view, weight in model.weights.items()}
    for named in run.level():
        if named.number in names:
            named.label, named.renamed = names[named.number], True
    run.count(run.memberships)
    return fitted


def store_run(workspace: Workspace, run: Run, fitted: FittedRun) -> None:
    """It becomes the current run."""
    store = workspace.store
    if (previous := current_number(store)) is not None:
        # Clusters by another lens are no later state of the current ones.
        is_like = read_header(store, previous).outlook == run.outlook
        history.trace_lineage(run, previous, current_clusters(store) if is_like else {})

    run.ended = datetime.now(UTC).replace(microsecond=0)
    keep_fitted(workspace, run.number, fitted)
    write_run(store, run)
    make_current(store, run)


def _hierarchy(cuts: list[Ints], own_level: int) -> list[Cluster]:
    clusters = []
    for depth, labels in enumerate(cuts):
        for number, row in zip(*np.unique(labels, return_index=True), strict=True):
            parent = int(cuts[depth - 1][row]) if depth else None
            clusters.append(Cluster(int(number), depth - own_level, parent=parent))
    return clusters


def named_queries(queries: Sequence[QueryLike]) -> dict[str, str]:
    """The SPARQL of each of the user's views, by the name that a run gives the view."""
    named = {}
    for index, query in enumerate(queries, start=1):
        text = resolve(query).text
        named[f"own-{index}" if text == query else f"own-{index}-{Path(query).stem}"] = text
    return named


def _repeat_of(workspace: Workspace, run: Run, size: int) -> Run | None:
    """The latest run, if it is this very one. So a command that was interrupted can simply be repeated."""
    store = workspace.store
    if not (numbers := run_numbers(store)):
        return None
    latest = read_header(store, numbers[-1])
    if latest.fingerprint != run.fingerprint or latest.size != size:
        return None
    log.info("Run %d already answers this request.", latest.number)
    latest = read_run(store, latest.number)
    if current_number(store) != latest.number:
        make_current(store, latest)
    return latest


def _fit_steered(
    workspace: Workspace,
    method: Any,
    run: Run,
    selection: Selection,
    features: Features,
    n_clusters: int | None,
) -> tuple[Model, dict[int, str]]:
    from kgcluster.runs.steering import constraints_for, naming_documents, report_unmatched, seeded_clusters

    constraints = constraints_for(workspace, run.steering, selection, features)
    report_unmatched(workspace, run.steering, features)
    with naming_documents(run.steering, selection):
        model = dataclasses.replace(method, constraints=constraints).fit(features, n_clusters, run.seed)
    return model, seeded_clusters(run.steering, constraints, features, model.labels)


def _gather_small(
    workspace: Workspace,
    run: Run,
    selection: Selection,
    features: Features,
    model: Model,
    names: dict[int, str],
    min_size: int,
) -> tuple[Model, dict[int, str]]:
    """Smaller clusters become one, named `OTHER`. One that the user seeded or set apart stays as it is."""
    labels, row_of = model.labels, dict(zip(selection.ids, selection.rows, strict=True))
    small = np.bincount(labels, features.copies) < min_size
    small[[*names, *(labels[row_of[i]] for pair in run.steering.cannot_link for i in pair)]] = False
    if not small.any():
        return model, names
    other = int(small.argmax())
    log.info("Gathered %s of fewer than %d documents as %r.", counted(small.sum(), "group"), min_size, OTHER)
    gathered = model_for(workspace, run, features, np.where(small[labels], other, labels))
    return gathered, {
        int(gathered.labels[labels == number][0]): name for number, name in (names | {other: OTHER}).items()
    }


def _chosen_documents(store: Store, ids: Sequence[str] | None, where: str | None) -> list[str]:
    """`ids`, or what a query selects, or what both share; with neither, the usual ones."""
    if where is None:
        return usual_documents(store) if ids is None else list(ids)
    selected = selected_ids(store, where)
    candidates = documents.identifiers_in_order(store) if ids is None else ids
    if chosen := [identifier for identifier in candidates if identifier in selected]:
        return chosen
    raise QueryError(
        "The --where query selects no document. Its first column must hold documents or their ids; "
        "try it with `kgcluster query`." + crossing_advice(store, where)
    )


def usual_documents(store: Store) -> list[str]:
    """Those of the current run, then those added since."""
    everything = documents.identifiers_in_order(store)
    if (current := current_number(store)) is None:
        return everything
    members, left_out = read_member_ids(store, current)
    return list(dict.fromkeys([*members, *(i for i in everything if i not in left_out)]))
