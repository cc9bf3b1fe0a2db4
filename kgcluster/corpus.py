"""Corpus: documents, their graph and their clusters, in a folder or in memory.

The stages are imported by the methods that use them, so that a query loads no parser and no SciPy.
"""

from __future__ import annotations

import dataclasses
import os
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from kgcluster.errors import InputError
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents as records
from kgcluster.kg.run_graph import current_number, make_current, read_run, run_numbers
from kgcluster.kg.store import is_store, read_manifest
from kgcluster.kg.terms import compact
from kgcluster.queries import sparql
from kgcluster.queries.sparql import Binding, QueryLike
from kgcluster.records import Lens, Prediction, Run, Steering
from kgcluster.result import Added, Result
from kgcluster.runs.export import TABLES, check_output, write_table
from kgcluster.runs.sheets import table_rows
from kgcluster.threads import one_call_at_a_time

if TYPE_CHECKING:
    from concurrent.futures import Executor

    import networkx as nx
    import rdflib
    from numpy.typing import ArrayLike

    from kgcluster.cluster.model import Method
    from kgcluster.cluster.papers.three_layer.method import Layers
    from kgcluster.explain.explanations import Explanation, PairExplanation
    from kgcluster.extract.vectors import Encodes
    from kgcluster.features import Features, Ints
    from kgcluster.queries.answer import Answer
    from kgcluster.readers import ReadOptions
    from kgcluster.runs.crosstab import Crosstab
    from kgcluster.runs.duplicates import Duplicate
    from kgcluster.runs.history import Comparison
    from kgcluster.runs.search import Hit
    from kgcluster.tables import Listing

PathLike = str | os.PathLike[str]
Id = str | int


@one_call_at_a_time
class Corpus:
    """Open the store at `path`, or make it. Without a path the corpus lives in memory.

    Threads may share it: their calls take turns.

    Parameters
    ----------
    path : the store's folder.
    language : a code ("de"), or a spaCy pipeline's name or folder. By default, each text's is identified.
    lexicons : files of SKOS, OWL, OBO, WN-LMF, Cilin, HowNet or term tables. The store keeps them.
    encoder : "default", "multilingual", "none", "precomputed", a sentence-transformers model's name, or an
        object with `encode(texts)`. If not given, the one that the store last used.
    keep_wrapping : read markup, links, quoted mail, signatures and banners as content. The store remembers
        it, and a change reads its documents again. A new store sets them aside.
    base_iri : what a new store's IRIs start with.
    jobs : how many cores parse and encode. By default, all.
    executor : a `concurrent.futures.Executor` to use instead, such as Dask's `client.get_executor()`.
    scheduler : the address of a Dask scheduler to use instead.
    read_only : share the store with other readers, and refuse changes.
    create : whether to make the store if there is none.
    """

    def __init__(
        self,
        path: PathLike | None = None,
        *,
        language: str | None = None,
        lexicons: PathLike | Iterable[PathLike] = (),
        encoder: str | Encodes | None = None,
        keep_wrapping: bool | None = None,
        base_iri: str | None = None,
        jobs: int | None = None,
        executor: Executor | None = None,
        scheduler: str | None = None,
        read_only: bool = False,
        create: bool = True,
    ) -> None:
        if path is not None and (read_only or not create):
            read_manifest(Path(path))
        self.path = None if path is None else Path(path).absolute()
        self._connections = ExitStack()
        self._is_new = self.path is not None and not self.path.exists()
        self.workspace = Workspace.open(
            self.path, language=language, base_iri=base_iri, read_only=read_only, jobs=jobs, executor=executor
        )
        self._lock = self.workspace.lock
        try:
            if scheduler:
                from kgcluster.ingest.workers import dask_executor

                self.workspace.executor = self._connections.enter_context(dask_executor(scheduler))
            if encoder is not None:
                self.workspace.use_encoder(encoder)
            if keep_wrapping not in (None, self.workspace.store.manifest.keep_wrapping):
                from kgcluster.ingest.rereading import unwrap_again

                self.workspace.store.update_manifest(keep_wrapping=bool(keep_wrapping), unwrapped_at=-1)
                unwrap_again(self.workspace)
            if files := _several(lexicons):
                from kgcluster.runs.rewrite import add_lexicons

                add_lexicons(self.workspace, map(Path, files))
        except BaseException as error:
            self.__exit__(type(error))
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        store = self.workspace.store
        left_empty = error_type and self._is_new and store.is_open and not any(records.identifiers(store))
        self.close()
        if left_empty and self.path and is_store(self.path):
            shutil.rmtree(self.path)

    def close(self) -> None:
        """Release the store. Leaving a `with` block does the same."""
        self.workspace.close()
        self._connections.close()

    @staticmethod
    def exists(path: PathLike) -> bool:
        """Whether a folder is a store."""
        return is_store(Path(path))

    def __len__(self) -> int:
        return sum(1 for _ in records.identifiers(self.workspace.store))

    def __contains__(self, identifier: object) -> bool:
        return records.find(self.workspace.store, str(identifier)) is not None

    def __repr__(self) -> str:
        return f"Corpus({str(self.path)!r})" if self.path else "Corpus()"

    @property
    def ids(self) -> list[str]:
        """Every document's id, in the order that they were first added."""
        return records.identifiers_in_order(self.workspace.store)

    @property
    def columns(self) -> dict[str, str]:
        """The metadata columns, each with its property as a query writes it, such as "meta:topic"."""
        return {name: compact(node.value) for name, node in records.columns(self.workspace.store).items()}

    def text(self, identifier: Id) -> str:
        """A document's text, as it was given."""
        return records.text_of(self.workspace.store, str(identifier))

    # Documents

    def add(
        self,
        data: object,
        *,
        text_columns: str | Sequence[str] = (),
        id_column: str | None = None,
        lines: bool = False,
        passages: bool = False,
        encoding: str | None = None,
        select: QueryLike | None = None,
        replace: bool = False,
        embeddings: ArrayLike | None = None,
        place: bool = True,
        out: PathLike | Iterable[PathLike] = (),
        with_input: bool = False,
    ) -> Added:
        """Parse what is new or changed, and place it in the current clusters, if there are any.

        Parameters
        ----------
        data : a path (one string is a path), a list of `Path`s, of texts or of mappings, or a data frame.
        text_columns : the columns that hold the text, such as a title and a body. By default, guessed.
        id_column : the column of ids. By default guessed; without one, ids are made.
        lines : read a document from each line of a text file.
        passages : make a document of each passage, with the id "ID#1", "ID#2" and so on.
        encoding : that of the files that are not UTF-8 and declare none, such as "windows-1250".
        select : a query that finds the documents in RDF files: each one's IRI, then its text and metadata.
        replace : let a text overwrite a stored one that it is no edit of.
        embeddings : shape (documents, dimensions), for a corpus opened with `encoder="precomputed"`.
        place : whether to place the documents in the current clusters.
        out : tables to write these documents' rows to: .csv, .jsonl or .xlsx.
        with_input : as for `Result.export`.
        """
        from kgcluster.ingest.plan import planned
        from kgcluster.runs.rewrite import carry_out

        workspace, store = self.workspace, self.workspace.store
        store.require_writable()
        outputs = [Path(path) for path in _several(out)]
        if outputs and not place:
            raise InputError("With place=False there are no rows to write. Leave out one or the other.")
        run = read_run(store, members=False) if outputs or (place and current_number(store)) else None
        with planned(
            workspace,
            data,
            _read_options(text_columns, id_column, lines, encoding, select, passages),
            replace=replace,
        ) as plan:
            for path in outputs:
                check_output(workspace, path, TABLES)
            carry_out(workspace, plan, encoder=run.encoder if run else None, embeddings=embeddings)
        if run is None or not current_number(store):
            return Added(plan.ids, plan.new, len(plan.changes()))

        from kgcluster.runs import assign

        run = read_run(store, members=False) if plan.changes() else run
        placed, themes = assign.take_in(workspace, run, plan.ids)
        for path in outputs:
            write_table(workspace, run, placed, path, with_input=with_input)
        rows = list(table_rows(run, placed))
        return Added(plan.ids, plan.new, len(plan.changes()), placed, rows, assign.advice(store, run), themes)

    def remove(self, ids: Id | Iterable[Id]) -> None:
        """Delete documents from the graph, from every run and from the store's files.

        Parameters
        ----------
        ids : one id, or several.
        """
        from kgcluster.runs.rewrite import remove

        remove(self.workspace, set(map(str, _several(ids))))

    @property
    def lexicons(self) -> list[str]:
        """The file names of the store's own lexicons."""
        return [file.name for file in self.workspace.lexicon_files]

    def remove_lexicons(self, names: PathLike | Iterable[PathLike]) -> None:
        """Take lexicons off the store. Its documents are read again, and its runs keep their clusters.

        Parameters
        ----------
        names : one of `lexicons`, or several.
        """
        from kgcluster.runs.rewrite import remove_lexicons

        remove_lexicons(self.workspace, {Path(name).name for name in _several(names)})

    def search(
        self,
        text: str | None = None,
        *,
        like: Id | None = None,
        limit: int = 10,
        match: str = "both",
        run: int | None = None,
    ) -> Listing[Hit]:
        """The nearest documents, best first, each with `id`, `score`, `cluster`, `label` and `text`.

        Parameters
        ----------
        text : what to look for. Words in double quotes must occur, in that order.
        like : a document's id, in place of a text.
        limit : the most to return.
        match : "meaning", "words" or "both".
        run : the run whose clusters are named. By default, the current run.
        """
        from kgcluster.runs.search import search

        identifier = None if like is None else str(like)
        return search(self.workspace, text, identifier, limit=limit, match=match, run=run)

    def duplicates(self, threshold: float = 0.8, *, run: int | None = None) -> Listing[Duplicate]:
        """Copies and near-copies, each with `group`, `id`, `similarity`, `cluster`, `label` and `text`.

        Parameters
        ----------
        threshold : the share of their pairs of neighbouring words that two texts must have in common.
        run : as for `search`.
        """
        from kgcluster.runs.duplicates import duplicates

        return duplicates(self.workspace.store, threshold, run)

    def reread(self) -> None:
        """Read the stored documents again, so that those of an earlier release gain today's annotations.

        Every run keeps its clusters, their members and the labels that you gave. The others are worded anew.
        """
        from kgcluster.runs.rewrite import reread

        reread(self.workspace)

    # Clusters

    def cluster(
        self,
        n_clusters: int | None = None,
        *,
        by: QueryLike | Lens | None = None,
        apart_from: QueryLike | Lens | Iterable[QueryLike | Lens] = (),
        min_size: int | None = None,
        method: str | Method = "fusion",
        seed: int = 0,
        documents: Iterable[Id] | None = None,
        where: QueryLike | None = None,
        everything: bool = False,
        features: QueryLike | Iterable[QueryLike] = (),
        steering: Steering | None = None,
        data: object = None,
        text_columns: str | Sequence[str] = (),
        id_column: str | None = None,
        lines: bool = False,
        passages: bool = False,
        encoding: str | None = None,
        select: QueryLike | None = None,
        replace: bool = False,
        out: PathLike | Iterable[PathLike] = (),
        with_input: bool = False,
        method_options: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> Result:
        """Cluster the documents of the current run and those added since, and make that the current run.

        Whatever can be refused is refused before any document is parsed.

        Parameters
        ----------
        n_clusters : how many clusters. None chooses from the data.
        by : what counts: "subjects" (the default), "actions", "things", "names", "places", "kinds", or a
            query of document and feature.
        apart_from : what must not count: metadata columns, lenses, or runs such as "run:1".
        min_size : gather the clusters that have fewer documents into one, labelled "other".
        method : "fusion", "three-layer" or "extension".
        seed : for the methods that use random numbers.
        documents : cluster these ids instead.
        where : cluster only the documents that this query selects.
        everything : cluster every document in the store.
        features : queries that each add a view of your own.
        steering : what you know already.
        data : add these documents first, and cluster exactly those.
        text_columns, id_column, lines, passages, encoding, select, replace : as for `add`.
        out : files to write the result to, as `Result.export` does.
        with_input : add the input's own columns to those of them that are tables.
        method_options, options : the method's own options, as a mapping or as keywords.
        """
        from kgcluster.cluster.methods import method_named
        from kgcluster.ingest.plan import planned
        from kgcluster.runs import fit, lenses

        workspace, outputs = self.workspace, [Path(path) for path in _several(out)]
        workspace.store.require_writable()
        request = fit.Request(
            method_named(method, {**(method_options or {}), **options}),
            n_clusters,
            seed,
            _checked(steering),
            fit.named_queries(_several(features)),
            None if where is None else sparql.resolve(where).text,
            min_size,
        )
        ids = None if documents is None else [str(identifier) for identifier in _several(documents)]
        reading = _read_options(text_columns, id_column, lines, encoding, select, passages)
        with nullcontext() if data is None else planned(workspace, data, reading, replace=replace) as plan:
            for path in outputs:
                check_output(workspace, path)
            lens, apart = lenses.chosen(workspace, by, _several(apart_from), plan)
            request = dataclasses.replace(request, by=lens, apart_from=apart)
            if plan:
                fit.add_input(workspace, request, plan, is_all=not (everything or where or ids))
                ids = plan.ids if ids is None else ids
        del plan  # it has a record for each document
        result = Result(workspace, fit.cluster(workspace, request, self.ids if everything else ids))
        for path in outputs:
            result.export(path, with_input=with_input and path.suffix.lower() in TABLES)
        return result

    def predict(
        self,
        data: object,
        *,
        text_columns: str | Sequence[str] = (),
        id_column: str | None = None,
        lines: bool = False,
        passages: bool = False,
        encoding: str | None = None,
        select: QueryLike | None = None,
        embeddings: ArrayLike | None = None,
        out: PathLike | Iterable[PathLike] = (),
        with_input: bool = False,
    ) -> Listing[Prediction]:
        """Where `add` would place these documents, with each cluster's `label`. Nothing is stored.

        Parameters
        ----------
        data, text_columns, id_column, lines, passages, encoding, select : as for `add`.
        embeddings, out, with_input : likewise.
        """
        from kgcluster.runs import assign

        run = read_run(self.workspace.store, members=False)
        reading = _read_options(text_columns, id_column, lines, encoding, select, passages)
        outputs = [Path(path) for path in _several(out)]
        return assign.predict(self.workspace, run, data, reading, embeddings, outputs, with_input=with_input)

    def explain(
        self, identifier: Id, other: Id | None = None, *, run: int | None = None
    ) -> Explanation | PairExplanation:
        """Why a document is in its cluster; given two, why they are alike. Print what it returns.

        Parameters
        ----------
        identifier, other : documents' ids.
        run : a run's number. By default, the current run.
        """
        from kgcluster.runs.models import explainer

        why = explainer(self.workspace, read_run(self.workspace.store, run, members=False))
        return why.document(str(identifier)) if other is None else why.pair(str(identifier), str(other))

    def rename(self, cluster: int, label: str) -> Result:
        """Give a cluster of the current run a label of your own.

        Parameters
        ----------
        cluster : its number.
        label : its new label, which later edits keep.
        """
        from kgcluster.runs import edit

        return Result(self.workspace, edit.rename(self.workspace, cluster, label))

    def relabel(
        self, writer: str | Callable[[dict[str, Any]], str | None], *, model: str | None = None
    ) -> Result:
        """Have your function or a language model write the labels, as a new run. Your own names stay.

        Parameters
        ----------
        writer : a function from a cluster's evidence to its label; or the address of a server with OpenAI's
            chat API, which is sent that evidence. Its key is read from KGCLUSTER_API_KEY.
        model : the name of one of that server's models.
        """
        from kgcluster.runs.relabelling import relabel

        return Result(self.workspace, relabel(self.workspace, writer, model))

    def merge(self, *clusters: int | Iterable[int]) -> Result:
        """Join clusters, as a new run.

        Parameters
        ----------
        clusters : two or more numbers of the current run's clusters.
        """
        from kgcluster.runs import edit

        return Result(self.workspace, edit.merge(self.workspace, [n for c in clusters for n in _several(c)]))

    def split(self, cluster: int, parts: int = 2) -> Result:
        """Divide a cluster, as a new run.

        Parameters
        ----------
        cluster : its number in the current run.
        parts : how many clusters to make of it.
        """
        from kgcluster.runs import edit

        return Result(self.workspace, edit.split(self.workspace, cluster, parts))

    def move(self, ids: Id | Iterable[Id], to: int) -> Result:
        """Put documents in a cluster for good, as a new run. Clusters keep their numbers and labels.

        Parameters
        ----------
        ids : one id, or several. Documents with the same text go too.
        to : the number of a cluster of the current run.
        """
        from kgcluster.runs import edit

        return Result(self.workspace, edit.move(self.workspace, list(map(str, _several(ids))), to))

    def refresh(self) -> Result:
        """Cluster again from the current clusters, as a new run, and make a cluster of each new theme.

        Clusters keep their numbers and labels. Names, merges, splits, moves, steering and the lens all hold.
        """
        from kgcluster.runs.refresh import refresh

        return Result(self.workspace, refresh(self.workspace))

    def undo(self) -> Result:
        """Take back the last rename, merge, split, move, refresh or clustering. Added documents stay."""
        from kgcluster.runs import edit

        return Result(self.workspace, edit.undo(self.workspace))

    # Runs

    def result(self, run: int | None = None) -> Result:
        """A stored run, by default the current one."""
        return Result(self.workspace, read_run(self.workspace.store, run))

    def runs(self) -> list[Run]:
        """Every run, oldest first, without its memberships."""
        store = self.workspace.store
        return [read_run(store, number, members=False) for number in run_numbers(store)]

    @property
    def current_run(self) -> int | None:
        """The number of the run that `add`, `explain` and the edits work on."""
        return current_number(self.workspace.store)

    def use_run(self, run: int) -> None:
        """Make a run the current one. Documents added since it was current are placed in it."""
        from kgcluster.runs import assign

        make_current(self.workspace.store, read_run(self.workspace.store, run))
        assign.catch_up(self.workspace)

    def compare_runs(self, earlier: int, later: int) -> Comparison:
        """How far two runs agree, and which clusters became which."""
        from kgcluster.runs import history

        return history.compare(read_run(self.workspace.store, earlier), read_run(self.workspace.store, later))

    def cross(self, down: int, across: int) -> Crosstab:
        """A table of how many documents are in each pair of clusters of two runs, such as two lenses'."""
        from kgcluster.runs.crosstab import cross

        return cross(read_run(self.workspace.store, down), read_run(self.workspace.store, across))

    @staticmethod
    def lenses() -> dict[str, str]:
        """The text of each lens that comes with kgcluster, by the name that `by` takes."""
        from kgcluster.queries.lens_files import packaged_lenses

        return {name: query.text for name, query in packaged_lenses().items()}

    def delete_run(self, run: int) -> None:
        """If it was the current run, the latest that remains takes its place."""
        from kgcluster.runs import assign, history

        was_current = run == self.current_run
        history.delete(self.workspace, run)
        if was_current:
            assign.catch_up(self.workspace)

    # The graph

    def load(self, path: PathLike, graph: str | None = None) -> int:
        """Put an RDF file's triples in a graph of their own, for queries to join. Returns how many.

        Parameters
        ----------
        path : Turtle, N-Triples, N-Quads, TriG, JSON-LD or RDF/XML.
        graph : its name, by default the file's. A graph of that name is replaced.
        """
        from kgcluster.runs.rewrite import load_graph

        return load_graph(self.workspace, Path(path), graph)

    @property
    def graphs(self) -> list[str]:
        """The names of the graphs that `load` made. A query writes one as graph:NAME."""
        return list(self.workspace.store.manifest.own_graphs)

    def remove_graphs(self, names: str | Iterable[str]) -> None:
        """Delete loaded graphs from the store and its files.

        Parameters
        ----------
        names : one of `graphs`, or several.
        """
        from kgcluster.runs.rewrite import remove_graphs

        remove_graphs(self.workspace, set(_several(names)))

    def query(
        self, query: QueryLike, bindings: Mapping[str, Binding] | None = None, /, **bind: Binding
    ) -> Any:
        """Run SPARQL. The prefixes are declared, and the default graph is the union of all graphs.

        Parameters
        ----------
        query : SPARQL text, the path of a .rq file, or a packaged query's name.
        bindings, bind : values for variables, bound as RDF terms. For an IRI, give one from a result, a
            `pyoxigraph.NamedNode` or an `rdflib.URIRef`.

        Returns
        -------
        SELECT gives a list of dicts of plain values, and ASK a bool. CONSTRUCT and DESCRIBE give dicts of
        subject, predicate and object.
        """
        results = sparql.run(self.workspace.store, sparql.resolve(query), {**(bindings or {}), **bind})
        return sparql.python_results(results)

    def answer(self, query: QueryLike, bindings: Mapping[str, str] | None = None) -> Answer:
        """Run SPARQL as the command does, for results to show as a table or to write as CSV, JSON or Turtle.

        Parameters
        ----------
        query : as for `query`.
        bindings : values as typed in a shell: <iri>, prefix:name, a whole number, or text.
        """
        from kgcluster.queries.answer import Answer

        return Answer(self.workspace.store, query, bindings or {})

    def to_rdflib(self) -> rdflib.Dataset:
        """A live, read-only view of the whole store. Its default graph is the union."""
        from kgcluster.queries.interchange import rdflib_view

        return rdflib_view(self.workspace.store)

    def to_networkx(self, identifier: Id) -> nx.MultiDiGraph[str]:
        """One document's graph."""
        from kgcluster.kg.document_graph import document_network

        return document_network(self.workspace.store, str(identifier))

    def features(self, ids: Iterable[str] | None = None, *, method: str | Method = "fusion") -> Features:
        """The matrices that `method` would cluster. `rows` gives each document's row in them."""
        from kgcluster.cluster.methods import method_named
        from kgcluster.runs.fit import prepared_features

        return prepared_features(self.workspace, self.ids if ids is None else ids, method_named(method, {}))

    def rows(self, ids: Iterable[str] | None = None, *, method: str | Method = "fusion") -> Ints:
        """Documents with the same text share a row, and one with no text has -1."""
        from kgcluster.cluster.methods import method_named
        from kgcluster.runs.fit import selection_for

        return selection_for(self.workspace, self.ids if ids is None else ids, method_named(method, {})).rows

    def layers(self, ids: Iterable[str] | None = None) -> Layers:
        """The three-layer method's matrices, a pair's vector and the SciPy linkage."""
        from kgcluster.cluster.papers.three_layer.method import Layers
        from kgcluster.queries.views import read_features, select

        store = self.workspace.store
        selection = select(store, self.ids if ids is None else ids, by_id=True)
        return Layers(selection, read_features(store, selection, {}, {}))


def _checked(steering: Steering | None) -> Steering:
    if not isinstance(steering, Steering | None):
        raise InputError(f"steering is a {type(steering).__name__}. Give a kgcluster.Steering.")
    return (steering or Steering()).tidied()


def _several(values: Any) -> list[Any]:
    return [values] if isinstance(values, str) or not isinstance(values, Iterable) else list(values)


def _read_options(
    text_columns: str | Sequence[str],
    id_column: str | None,
    lines: bool,
    encoding: str | None,
    select: QueryLike | None,
    passages: bool,
) -> ReadOptions:
    from kgcluster.readers import ReadOptions

    query = None if select is None else sparql.standalone(select)
    return ReadOptions(tuple(_several(text_columns)), id_column, lines, encoding, query, passages)
