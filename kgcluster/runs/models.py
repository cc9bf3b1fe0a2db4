"""A stored run's features and fitted model: reading them, keeping them, and fitting the model again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kgcluster.cluster.fitted import FittedRun
from kgcluster.cluster.model import Model
from kgcluster.cluster.space import explained_terms
from kgcluster.features import Features, Floats, Ints, Selection
from kgcluster.ingest.rereading import cached_vectors, encode_missing
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg.array_cache import remembered
from kgcluster.kg.run_graph import read_run
from kgcluster.queries.views import read_features, select
from kgcluster.records import Lens, Run
from kgcluster.runs.sampling import rows_to_fit
from kgcluster.runs.steering import ignored_lemmas

if TYPE_CHECKING:
    from kgcluster.explain.explainer import Explainer


def model_folder(workspace: Workspace, number: int) -> Path | None:
    models = workspace.store.beside("models")
    return models and models / str(number)


def keep_fitted(workspace: Workspace, number: int, fitted: FittedRun) -> None:
    workspace.fitted_runs = (
        {number: fitted} if workspace.store.folder else workspace.fitted_runs | {number: fitted}
    )
    if folder := model_folder(workspace, number):
        fitted.save(folder)


def fitted_run(workspace: Workspace, number: int) -> FittedRun:
    """A run's fitted. If its files are gone, it is fitted again on the run's clusters."""
    if number not in workspace.fitted_runs:
        if (folder := model_folder(workspace, number)) and folder.exists():
            workspace.fitted_runs[number] = FittedRun.load(folder)
        else:
            keep_fitted(workspace, number, refit(workspace, read_run(workspace.store, number))[0])
    fitted: FittedRun = workspace.fitted_runs[number]
    return fitted


def run_features(workspace: Workspace, run: Run, selection: Selection) -> Features:
    """The selection's features as the run reads them, once any text that lacks a vector has got one."""
    encode_missing(workspace, selection, run.encoder)
    return cached_features(workspace, selection, run.encoder, run.own_views, run.by, run.apart_from)


def cached_features(
    workspace: Workspace,
    selection: Selection,
    encoder: str,
    own_views: Mapping[str, str],
    by: Lens | None = None,
    apart_from: Sequence[Lens] = (),
) -> Features:
    vectors = cached_vectors(workspace, selection, encoder)
    features = read_features(workspace.store, selection, vectors, own_views, by, apart_from)
    if cache := workspace.store.beside("cache"):
        features = replace(features, remembered=partial(remembered, cache))
    return replace(features, own_vectors=encoder not in ("default", "multilingual", "none"))


def placed_rows(workspace: Workspace, run: Run) -> tuple[Selection, Ints]:
    """The run's placed documents, and each row's cluster."""
    placed = [membership for membership in run.memberships if membership.cluster >= 0]
    selection = select(workspace.store, [membership.id for membership in placed])
    return selection, selection.per_row([membership.cluster for membership in placed])


def refit(workspace: Workspace, run: Run) -> tuple[FittedRun, Selection, Features]:
    """A model of the run's clusters as they now stand, and the rows that it was fitted on."""
    everyone, labels = placed_rows(workspace, run)
    finer = [-1 if m.subcluster is None else m.subcluster for m in run.memberships if m.cluster >= 0]
    subclusters = everyone.per_row(finer)
    rows = rows_to_fit(everyone, run, labels, subclusters)
    selection = everyone.only(rows)
    features = run_features(workspace, run, selection)
    model = model_for(workspace, run, features, labels[rows])
    fitted = FittedRun.of(model, selection, labels[rows], subclusters[rows])
    return fitted.holding(everyone, labels), selection, features


def label(
    workspace: Workspace, run: Run, selection: Selection, features: Features, typicality: Floats
) -> None:
    from kgcluster.labels.description import describe

    describe(
        workspace.store,
        workspace.language,
        workspace.lexicons,
        run,
        selection,
        features,
        typicality,
        explained_terms(features),
    )


def model_for(workspace: Workspace, run: Run, features: Features, labels: Ints) -> Model:
    return Model.fit(features, labels, ignored=ignored_lemmas(workspace, run.steering, features))


def cut(workspace: Workspace, run: Run, n_clusters: int) -> Ints:
    """A label for each of the run's documents. One that was added later goes with its nearest fitted row."""
    fitted = fitted_run(workspace, run.number)
    selection = select(workspace.store, [membership.id for membership in run.memberships])
    nearest = fitted.placement(selection, run_features(workspace, run, selection)).nearest
    placed = (selection.rows >= 0) & [membership.cluster >= 0 for membership in run.memberships]
    return np.where(placed, fitted.model.tree.cut(n_clusters)[nearest][selection.rows], -1)


def explainer(workspace: Workspace, run: Run) -> "Explainer":
    from kgcluster.explain.explainer import Explainer

    fitted = fitted_run(workspace, run.number)
    features_of, encoders = partial(run_features, workspace, run), workspace.encoders(run.encoder)
    return Explainer(workspace.store, run, fitted, features_of, workspace.language, encoders)
