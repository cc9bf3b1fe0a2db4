"""Reading stored documents again: with other lexicons or languages, other wrapping or another encoder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from kgcluster.console import counted, log, progress
from kgcluster.extract.preprocessing import batches
from kgcluster.extract.vectors import Encoder, Vectors
from kgcluster.features import Floats, Selection
from kgcluster.ingest import survey
from kgcluster.ingest.dispatch import parse_into, results, runs_once, start_workers, vector_rows, workload
from kgcluster.ingest.unwrapping import Unwrapper
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.aside_graph import content_of, read_asides
from kgcluster.kg.loading import Loader
from kgcluster.kg.run_graph import read_header, run_numbers
from kgcluster.kg.store import Store
from kgcluster.readers import Document

_TEXTS_A_CALL = 4_096  # so that an interrupted run keeps most of its vectors

_Encoded = Iterator[tuple[list[Document], Vectors]]


def parse_again(source: Store, workspace: Workspace, ids: Sequence[str]) -> None:
    """Fill an empty workspace with another store's documents, parsed as this workspace reads them."""
    parse_stored(source, workspace, ids, lambda loader, d, graph: loader.add_copy(source, d.id, graph))


def parse_stored(
    source: Store, workspace: Workspace, ids: Sequence[str], add: Callable[[Loader, Document, bytes], None]
) -> None:
    """Parse stored documents, with the wrapping and the language that are recorded for each."""
    recorded = documents.languages(source)
    languages = {identifier: recorded.get(identifier, workspace.language.code) for identifier in ids}
    workloads = list(map(workload, _texts(source, ids)))
    texts, unwrap = _stored(source, ids), lambda document: read_asides(source, document.id)
    with start_workers(workspace, workloads) as workers:
        parse_into(workspace, workers, texts, languages, sum(workloads), unwrap, (), add)


def unwrap_again(workspace: Workspace) -> None:
    """Learn the boilerplate from all the stored texts, and read those again whose wrapping that changes.

    So a clustering depends on which texts the store has, and not on the batches that they came in.
    """
    store = workspace.store
    if store.manifest.unwrapped_at == store.manifest.revision:
        return
    ids = sorted(documents.identifiers(store))
    unwrap = Unwrapper(workspace, (document.text for document in _texts(store, ids)))
    if changed := [d.id for d in _texts(store, ids) if unwrap(d.text) != read_asides(store, d.id)]:
        log.info("Reading %s again, whose wrapping has changed", counted(len(changed), "document"))
        choices = {
            workspace.encoder,
            *(read_header(store, n).encoder for n in run_numbers(store)),
        }
        digests = {documents.digest_of(store, identifier) for identifier in changed}
        workspace.vectors.forget(digests, but=workspace.irreplaceable(choices))
        workloads = list(map(workload, _texts(store, changed)))
        survey.record_main_language(workspace)
        texts = {d.id: survey.opening(d.text, unwrap(d.text)) for d in _texts(store, changed)}
        languages = survey.languages_of(workspace, texts)
        with start_workers(workspace, workloads) as workers:
            stored, total = _stored(store, changed), sum(workloads)
            parse_into(
                workspace, workers, stored, languages, total, unwrap.counting, (), Loader.replace_graph
            )
        unwrap.report()
    store.update_manifest(unwrapped_at=store.manifest.revision)


def encode_missing(workspace: Workspace, selection: Selection, encoder: str) -> None:
    """Compute and cache the vectors that the selection lacks, as it does after a change of encoder."""
    id_of = dict(zip(selection.digests, selection.representatives, strict=True))
    for model in workspace.encoders(encoder).values():
        if ids := [id_of[digest] for digest in workspace.vectors.missing(model.name, id_of)]:
            model.prepare()
            encode = _encode_here if runs_once(workspace, model) else _encode_by_workers
            for batch, vectors in encode(workspace, model, ids):
                workspace.vectors.put(vector_rows(batch, {model.name: vectors}))


def cached_vectors(workspace: Workspace, selection: Selection, encoder: str) -> dict[str, Floats]:
    encoders = workspace.encoders(encoder) if selection.digests else {}
    return {view: workspace.vectors.get(model.name, selection.digests) for view, model in encoders.items()}


def _encode_here(workspace: Workspace, model: Encoder, ids: Sequence[str]) -> _Encoded:
    with progress("Encoding", len(ids)) as advance:
        for batch in batches(_texts(workspace.store, ids), lambda _: 1, _TEXTS_A_CALL):
            yield batch, model.encode([content_of(workspace.store, document.id) for document in batch])
            advance(len(batch))


def _encode_by_workers(workspace: Workspace, model: Encoder, ids: Sequence[str]) -> _Encoded:
    store = workspace.store
    workloads = list(map(workload, _texts(store, ids)))
    texts, unwrap = _texts(store, ids), lambda document: read_asides(store, document.id)
    with start_workers(workspace, workloads, to_parse=False) as workers:
        for batch, result in results(workers, texts, sum(workloads), unwrap, None, (model,)):
            yield batch, result.vectors[model.name]


def _texts(store: Store, ids: Iterable[str]) -> Iterator[Document]:
    """Without their metadata, which is far slower to read."""
    return (Document(identifier, documents.text_of(store, identifier), "", "", {}) for identifier in ids)


def _stored(store: Store, ids: Iterable[str]) -> Iterator[Document]:
    return (replace(d, metadata=documents.stored_metadata(store, d.id)) for d in _texts(store, ids))
