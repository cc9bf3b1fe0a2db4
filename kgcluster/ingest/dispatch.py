"""Sending texts to the workers in batches, and storing the graphs and vectors that come back."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from importlib import import_module

from kgcluster.console import progress
from kgcluster.extract.asides import Aside, masked
from kgcluster.extract.languages import LANGUAGE_NAMES, Language, language_of, pipeline_for
from kgcluster.extract.preprocessing import batches
from kgcluster.extract.vectors import MULTILINGUAL, Encoder, NamedModel, OwnEncoder, open_encoders
from kgcluster.ingest.workers import (
    Batch,
    BatchResult,
    Recipe,
    Workers,
    encode_batch,
    import_parser,
    read_batch,
)
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.aside_graph import aside_nquads
from kgcluster.kg.loading import Loader
from kgcluster.kg.terms import digest
from kgcluster.kg.vector_cache import Vectors
from kgcluster.lexicon import verbnet
from kgcluster.readers import Document
from kgcluster.resources import PIPELINES

Unwrap = Callable[[Document], list[Aside]]

_BATCH_CHARACTERS = 60_000
# What a document costs besides its length, in characters' worth of time.
_DOCUMENT_CHARACTERS = 100
# The encoder reads about this many characters of a text, each in twice the time that parsing it takes.
_ENCODED_CHARACTERS = 300


def prepare_language(spec: str) -> None:
    """Download and build all that a default run in a language needs."""
    language = language_of(pipeline_for(spec) if spec in LANGUAGE_NAMES.keys() - PIPELINES.keys() else spec)
    _prepare_parser(language)
    language.lexicons(())
    choice = "default" if language.code == "en" else MULTILINGUAL
    for encoder in open_encoders(choice, language.code).values():
        encoder.prepare()


def _prepare_parser(language: Language) -> None:
    language.prepare()
    if "frames" not in language.lacking:
        verbnet.prepare()


def start_workers(
    workspace: Workspace, workloads: Sequence[int], *, to_parse: bool = True, to_encode: bool = False
) -> Workers:
    """For texts with these workloads."""
    total = sum(workloads)
    encoding = 2 * sum(min(each, _ENCODED_CHARACTERS) for each in workloads) if to_encode else 0
    return Workers(
        total // _BATCH_CHARACTERS,
        jobs=workspace.jobs,
        executor=workspace.executor,
        share=total / (total + encoding) if to_parse else 0,
        warm_up=None if workspace.language.folder else import_parser,
    )


def runs_once(workspace: Workspace, encoder: Encoder) -> bool:
    """Whether it encodes all the texts by itself, when their vectors are needed, and not batch by batch.

    A user's object cannot leave this process, and sentence-transformers picks its own device and threads.
    """
    return isinstance(encoder, OwnEncoder) or (isinstance(encoder, NamedModel) and not workspace.executor)


def parse_into(
    workspace: Workspace,
    workers: Workers,
    texts: Iterable[Document],
    languages: dict[str, str],
    total: int,
    unwrap: Unwrap,
    encoders: Iterable[Encoder],
    add: Callable[[Loader, Document, bytes], None],
    preload: Sequence[str] = (),
) -> None:
    """Store the graphs and vectors of `texts`, whose workloads add up to `total`."""
    store = workspace.store
    for language in workspace.languages:
        if language.code in languages.values():
            _prepare_parser(language)
    vectors: list[tuple[str, str, Vectors]] = []
    main = workspace.language.code
    pipelines = {main: store.manifest.language} | store.manifest.pipelines
    recipe = Recipe(store.iris, main, pipelines, workspace.lexicon_files, workspace.words_only)
    for encoder in (encoders := list(encoders)):
        encoder.prepare()
    portable = tuple(encoder for encoder in encoders if not runs_once(workspace, encoder))
    done = 0
    with Loader(store, workspace.lexicons) as loader:

        def commit() -> None:
            workspace.vectors.put(vectors)
            vectors.clear()
            loader.commit()

        for batch, result in results(workers, texts, total, unwrap, recipe, portable, languages):
            vectors += vector_rows(batch, result.vectors)
            loader.add_shared(result.shared)
            for document in batch:
                add(loader, document, result.graphs.pop(document.id))
            done += sum(map(workload, batch))
            if done < total and loader.is_due(done / total):
                loader.wait()
                commit()
                if workspace.jobs == 1:
                    loader.wait()
        commit()
        for module in preload:
            import_module(module)
        loader.wait()


def results(
    workers: Workers,
    texts: Iterable[Document],
    total: int,
    unwrap: Unwrap,
    recipe: Recipe | None,
    encoders: tuple[Encoder, ...],
    languages: dict[str, str] | None = None,
) -> Iterator[tuple[list[Document], BatchResult]]:
    """Each batch of `texts` with what a worker made of it, as they finish."""
    waiting: dict[str, Document] = {}
    asides: dict[str, list[Aside]] = {}
    encoding: dict[str, Future[dict[str, Vectors]]] = {}  # by a batch's first id

    def tasks() -> Iterator[Batch]:
        for batch in batches(texts, workload, _BATCH_CHARACTERS):
            waiting.update((document.id, document) for document in batch)
            asides.update((document.id, unwrap(document)) for document in batch)
            dates = {document.id: documents.written_on(document.metadata) for document in batch}
            codes = {d.id: languages[d.id] for d in batch} if languages else {}
            task = Batch({d.id: masked(d.text, asides[d.id]) for d in batch}, recipe, encoders, dates, codes)
            if workers.threads:
                encoding[batch[0].id] = workers.threads.submit(encode_batch, task)
                task = replace(task, encoders=())
            yield task

    with progress("Reading" if recipe else "Encoding", total) as advance:
        for task, result in workers.completed(read_batch, tasks()):
            batch = [waiting.pop(identifier) for identifier in task.texts]
            if workers.threads:
                result.vectors = encoding.pop(batch[0].id).result()
            for identifier in task.texts:
                if (found := asides.pop(identifier)) and recipe:
                    result.graphs[identifier] += aside_nquads(recipe.iris, identifier, found)
            yield batch, result
            advance(sum(map(workload, batch)))


def workload(document: Document) -> int:
    return len(document.text) + _DOCUMENT_CHARACTERS


def vector_rows(texts: Sequence[Document], vectors: dict[str, Vectors]) -> list[tuple[str, str, Vectors]]:
    digests = [digest(document.text) for document in texts]
    return [
        (key, name, row) for name, rows in vectors.items() for key, row in zip(digests, rows, strict=True)
    ]
