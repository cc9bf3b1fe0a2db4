"""Carrying out a plan: new and changed texts go through the workers, and changed metadata straight in."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from kgcluster.console import counted, log
from kgcluster.errors import InputError
from kgcluster.extract.asides import Aside
from kgcluster.extract.preprocessing import batches
from kgcluster.ingest import survey
from kgcluster.ingest.dispatch import parse_into, start_workers, workload
from kgcluster.ingest.plan import Plan
from kgcluster.ingest.rereading import parse_stored
from kgcluster.ingest.unwrapping import Unwrapper
from kgcluster.ingest.workspace import PRECOMPUTED, Workspace
from kgcluster.kg import documents
from kgcluster.kg.loading import Loader
from kgcluster.readers import Document

_RECORDS_A_TRANSACTION = 2_000


def write_plan(
    workspace: Workspace,
    plan: Plan,
    *,
    encoder: str | None,
    embeddings: ArrayLike | None = None,
    any_language: bool = False,
    preload: Sequence[str] = (),
) -> None:
    """Parse and store what is new or changed.

    `encoder` names the vectors to compute on the way; None means those of the next run. With `any_language`,
    the store's languages stay as they are. `preload` names the modules that the next step imports.
    """
    store = workspace.store
    workloads = list(map(workload, plan.to_parse()))
    count, total = len(workloads), sum(workloads)
    sequences = {record.id: record.sequence for record in plan.records}
    is_first = not any(documents.identifiers(store))
    if embeddings is not None:
        _keep_embeddings(workspace, plan, embeddings, encoder or workspace.encoder)
    workspace.require_vectors(encoder or workspace.encoder, set(plan.digests) - {documents.NO_TEXT})

    def add(loader: Loader, document: Document, graph: bytes) -> None:
        replaces = document.id in plan.stored and documents.find(store, document.id) is not None
        loader.add(document, sequences[document.id], graph, replaces=replaces)

    if count:
        # The workers start up while this process looks the texts over.
        with start_workers(
            workspace, workloads, to_encode=(encoder or workspace.encoder) != "none"
        ) as workers:
            # From the whole input, so that a run that resumes learns what the interrupted one did.
            unwrapper = Unwrapper(workspace, plan.texts() if workspace.learns else (), workspace.boilerplate)
            asides = {document.id: unwrapper.counting(document) for document in plan.to_parse()}
            languages = _settle_languages(workspace, plan, asides, encoder, any_language=any_language)
            encoders = workspace.encoders(encoder or workspace.encoder).values()
            log.info("Reading %s", counted(count, "document"))
            texts, unwrap = plan.to_parse(), lambda document: asides.pop(document.id)
            parse_into(workspace, workers, texts, languages, total, unwrap, encoders, add, preload)
        unwrapper.report()
        if is_first and not workspace.inherited_boilerplate:
            store.update_manifest(unwrapped_at=store.manifest.revision)
    for batch in batches(plan.to_update(), lambda _: 1, _RECORDS_A_TRANSACTION):
        documents.update_records(store, ((document, sequences[document.id]) for document in batch))
    if changes := plan.changes():
        log.info("Replaced %s whose text or metadata changed.", counted(len(changes), "document"))
    # Only now, so that a run that was interrupted numbers its documents the same when it resumes.
    if (following := max(sequences.values(), default=-1) + 1) > store.manifest.next_sequence:
        store.update_manifest(next_sequence=following)


def _settle_languages(
    workspace: Workspace,
    plan: Plan,
    asides: dict[str, list[Aside]],
    encoder: str | None,
    *,
    any_language: bool,
) -> dict[str, str]:
    """The language of each text to parse, by id. Stored texts that gain a pipeline are read again."""
    texts = {d.id: survey.opening(d.text, asides[d.id]) for d in plan.to_parse()}
    if not any_language:
        survey.settle_main_language(workspace, texts)
    languages = survey.languages_of(workspace, texts)
    strays = [] if any_language else survey.admit_languages(workspace, languages)
    survey.report_languages(workspace, languages, encoder or workspace.encoder)
    if strays:
        parse_stored(workspace.store, workspace, strays, Loader.replace_graph)
    return languages


def _keep_embeddings(workspace: Workspace, plan: Plan, embeddings: ArrayLike, encoder: str) -> None:
    if encoder != PRECOMPUTED:
        raise InputError(f"embeddings= needs encoder={PRECOMPUTED!r}, and the encoder is {encoder!r}.")
    vectors = np.asarray(embeddings.toarray() if hasattr(embeddings, "toarray") else embeddings, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(plan.records) or not np.isfinite(vectors).all():
        raise InputError(
            f"embeddings has shape {vectors.shape}. "
            f"It needs a row of finite numbers for each of the {len(plan.records)} documents."
        )
    if (width := workspace.vectors.width(PRECOMPUTED)) not in (None, vectors.shape[1]):
        raise InputError(f"embeddings has {vectors.shape[1]} columns, and the earlier ones have {width}.")
    # They may differ from the last ones, so no earlier run may pass for a repeat of the next.
    workspace.store.update_manifest(revision=workspace.store.manifest.revision + 1)
    workspace.vectors.put(zip(plan.digests, [PRECOMPUTED] * len(vectors), vectors, strict=True))
