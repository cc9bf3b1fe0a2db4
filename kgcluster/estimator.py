"""The scikit-learn face of kgcluster."""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, ClusterMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from kgcluster.corpus import Corpus, PathLike
from kgcluster.errors import InputError
from kgcluster.extract.vectors import Encodes
from kgcluster.features import Features, Floats, Ints, Selection
from kgcluster.ingest.workspace import PRECOMPUTED, Workspace
from kgcluster.queries.lens_files import may_read_events
from kgcluster.readers import ReadOptions, as_string
from kgcluster.records import Steering
from kgcluster.runs.assign import read_aside
from kgcluster.runs.models import fitted_run, run_features


class SemanticClusterer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster texts by meaning. What the run reads of the graph is built in memory; `Corpus` keeps it all.

    Parameters
    ----------
    n_clusters : how many clusters. None chooses from the data.
    by, apart_from : lenses, as for `Corpus.cluster`. For a column to take out, pass `groups` to `fit`.
    min_size : gather the clusters that have fewer texts into one, labelled "other".
    method : "fusion", "three-layer" or "extension", with `method_options` as its options.
    encoder : "default", "none" (or None), a sentence-transformers model's name, or an object with
        `encode(texts)`. Passing `embeddings` to `fit` takes its place.
    language, lexicons, keep_wrapping, executor : as for `Corpus`.
    steering : a `Steering`, whose ids are positions in `X`.
    random_state : the seed. The same texts and seed give the same clusters, in any order.
    n_jobs : how many cores parse and encode. None uses all.

    Attributes
    ----------
    labels_ : shape (n_texts,). From 0, largest cluster first; -1 for a blank or missing text.
    probabilities_ : shape (n_texts,). The confidence in each label.
    n_clusters_ : how many clusters there are.
    clusters_ : each cluster's label, size, cohesion, key phrases, concepts, frames and names.

    Examples
    --------
    >>> texts = ["Oil prices rose.", "Crude oil got dearer.", "The striker scored.", "A goal won the match."]
    >>> labels = SemanticClusterer(n_clusters=2).fit_predict(texts)
    >>> bool(labels[0] == labels[1] != labels[2] == labels[3])
    True
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        by: PathLike | None = None,
        apart_from: PathLike | Sequence[PathLike] = (),
        min_size: int | None = None,
        method: str = "fusion",
        method_options: Mapping[str, Any] | None = None,
        encoder: str | Encodes | None = "default",
        language: str | None = None,
        lexicons: Sequence[PathLike] = (),
        keep_wrapping: bool = False,
        steering: Steering | None = None,
        random_state: int | np.random.RandomState | None = 0,
        n_jobs: int | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.by = by
        self.apart_from = apart_from
        self.min_size = min_size
        self.method = method
        self.method_options = method_options
        self.encoder = encoder
        self.language = language
        self.lexicons = lexicons
        self.keep_wrapping = keep_wrapping
        self.steering = steering
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.executor = executor

    def fit(
        self,
        X: Any,
        y: object = None,
        *,
        embeddings: ArrayLike | None = None,
        groups: Collection[Any] | None = None,
    ) -> Self:
        """`X` is a sequence of texts, and `embeddings` are ready-made vectors for them. `y` is ignored.

        `groups` has a value for each text, such as its brand, which must not count.
        """
        records = _records(X)
        apart = [self.apart_from] if isinstance(self.apart_from, str | os.PathLike) else [*self.apart_from]
        lenses = [lens for lens in (self.by, *apart) if lens is not None]
        if groups is not None:
            if len(groups) != len(records):
                raise InputError(f"There are {len(groups)} groups for {len(records)} texts.")
            records = [row | {"groups": as_string(group)} for row, group in zip(records, groups, strict=True)]
            apart.append("groups")
        encoder = PRECOMPUTED if embeddings is not None else "none" if self.encoder is None else self.encoder
        seed = self.random_state
        if seed is None or isinstance(seed, np.random.RandomState):
            seed = int(check_random_state(seed).randint(2**31))
        with Corpus(
            language=self.language,
            lexicons=self.lexicons,
            keep_wrapping=self.keep_wrapping,
            encoder=encoder,
            jobs=self.n_jobs,
            executor=self.executor,
        ) as corpus:
            # No caller can see this graph, so it holds only what the run will read.
            corpus.workspace.words_only = self.method == "fusion" and not any(map(may_read_events, lenses))
            corpus.add(records, text_columns="text", embeddings=embeddings)
            options = self.method_options or {}
            result = corpus.cluster(
                self.n_clusters,
                by=self.by,
                apart_from=apart,
                min_size=self.min_size,
                method=self.method,
                seed=seed,
                steering=self.steering,
                **options,
            )
            self._fitted = fitted_run(corpus.workspace, result.run.number)
            self._settings = corpus.workspace.settings
        self._run = result.run
        self.labels_ = result.labels
        self.probabilities_ = np.array([membership.score for membership in result.memberships])
        self.clusters_ = result.clusters
        self.n_clusters_ = self._n_features_out = result.n_clusters
        return self

    def predict(self, X: Any, *, embeddings: ArrayLike | None = None) -> Ints:
        """Each text's cluster. A text that was fitted on keeps its label."""
        with self._read(X, embeddings) as (selection, features):
            return np.array(
                [m.cluster for m in self._fitted.memberships(selection, features)], dtype=np.int64
            )

    def transform(self, X: Any, *, embeddings: ArrayLike | None = None) -> Floats:
        """Shape (n_texts, n_clusters): a score for each cluster, the highest best. A blank text has zeros."""
        with self._read(X, embeddings) as (selection, features):
            affinities = np.zeros((len(selection.ids), self.n_clusters_))
            if (readable := selection.rows >= 0).any():
                affinities[readable] = self._fitted.model.affinities(features)[selection.rows[readable]]
            return affinities

    def fit_transform(
        self,
        X: Any,
        y: object = None,
        *,
        embeddings: ArrayLike | None = None,
        groups: Collection[Any] | None = None,
    ) -> Floats:
        texts = [record["text"] for record in _records(X)]
        return self.fit(texts, embeddings=embeddings, groups=groups).transform(texts, embeddings=embeddings)

    def __getstate__(self) -> dict[str, Any]:
        """An executor belongs to one process, so a pickle goes without."""
        return {**super().__getstate__(), "executor": None}

    def __sklearn_clone__(self) -> Self:
        """An executor cannot be copied, so clones share it."""
        twin: Self = BaseEstimator.__sklearn_clone__(copy(self))
        twin.executor = self.executor
        return twin

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    @contextmanager
    def _read(self, X: Any, embeddings: ArrayLike | None) -> Iterator[tuple[Selection, Features]]:
        check_is_fitted(self)
        with closing(Workspace.like(self._settings, jobs=self.n_jobs, executor=self.executor)) as scratch:
            scratch.learns = False  # a text's prediction must not depend on the others in X
            selection = read_aside(scratch, _records(X), ReadOptions(("text",)), self._run, embeddings)
            yield selection, run_features(scratch, self._run, selection)


def _records(texts: Any) -> list[dict[str, Any]]:
    if isinstance(texts, str | bytes):
        raise InputError("X is one string. Give a list of texts, such as [text]; for files, use Corpus.add.")
    if isinstance(texts, Mapping):
        raise InputError("X is a mapping. Give a list of texts, such as list(X.values()).")
    if len(shape := getattr(texts, "shape", ())) > 1:
        if shape[1:] != (1,):
            raise InputError(f"X has shape {shape}. Give one column of texts, such as frame['text'].")
        texts = np.asarray(texts, dtype=object)[:, 0]
    records = [{"id": str(position), "text": text} for position, text in enumerate(texts)]
    for record in records:
        if not isinstance(text := record["text"], str | bytes) and as_string(text):
            raise InputError(f"Item {record['id']} of X has the type {type(text).__name__}. Give texts.")
    return records
