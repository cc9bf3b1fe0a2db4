"""Writing an intake to the store: new and changed texts through the workers, changed metadata directly."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike
from pyoxigraph import Literal, Quad

from kgcluster.console import counted, log
from kgcluster.errors import InputError
from kgcluster.extract.languages import check_language
from kgcluster.kg import documents
from kgcluster.kg.run_reader import current_number, read_membership
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import KGC
from kgcluster.workflow.intake import Intake, Pending
from kgcluster.workflow.reading import Entry, parse_into
from kgcluster.workflow.workspace import PRECOMPUTED, Workspace

# Fewer foreign texts than this, added to a store, are a minority of it.
_FOREIGN_TEXTS = 5
_RECORDS_A_TRANSACTION = 2_000


def write(
    workspace: Workspace,
    intake: Intake,
    *,
    encoder: str,
    embeddings: ArrayLike | None = None,
    any_language: bool = False,
) -> None:
    """Parse and store what is new or changed. `encoder` names the vectors to compute on the way."""
    store = workspace.store
    count, workload, sample = intake.survey()
    try:
        check_language([text for text in sample if text], workspace.language)
    except InputError as error:
        if not (any_language or (count < _FOREIGN_TEXTS and any(documents.identifiers(store)))):
            raise
        log.warning("%s", error)
    if embeddings is not None:
        _keep_embeddings(workspace, intake, embeddings, encoder)
    workspace.require_vectors(encoder, set(intake.digests) - {documents.NO_TEXT})

    if count:
        log.info("Reading %s", counted(count, "document"))
        parse_into(workspace, _entries(store, intake), workload, workspace.encoders(encoder).values())
    if clashes := intake.clashes():
        _update_records(store, intake)
        workspace.vectors.forget({s.digest for _, s in clashes if not documents.is_used(store, s.digest)})
        log.info("Replaced %s whose text or metadata changed.", counted(len(clashes), "document"))
    # Only now, so that a run that was interrupted numbers its documents the same when it resumes.
    if (following := max(intake.sequences(), default=-1) + 1) > store.manifest.next_sequence:
        store.remember(next_sequence=following)


def _record(store: Store, pending: Pending, described: set[str]) -> list[Quad]:
    record = list(documents.record_quads(store.iris, pending.document, pending.sequence))
    for column in pending.document.metadata.keys() - described:
        described.add(column)
        record += documents.column_quads(store.iris, column)
    return record


def _entries(store: Store, intake: Intake) -> Iterator[Entry]:
    current = current_number(store)
    described: set[str] = set()
    for pending in (entry for entry in intake.pending() if entry.needs_parsing):
        document, record = pending.document, _record(store, pending, described)
        if pending.stored and current and read_membership(store, current, document.id):
            # Committed with the new text, so that even after a crash the next `add` places it again.
            membership = store.iris.membership(current, document.id)
            record.append(Quad(membership, KGC.textChanged, Literal(True), store.iris.run(current)))
        yield Entry(document.id, document.text, record, replaces=pending.stored is not None)


def _update_records(store: Store, intake: Intake) -> None:
    """For the documents whose text is as it was."""
    described: set[str] = set()
    waiting = (entry for entry in intake.pending() if not entry.needs_parsing)
    while batch := list(islice(waiting, _RECORDS_A_TRANSACTION)):
        old = {quad for entry in batch for quad in documents.stored_record(store, entry.document.id)}
        new = {quad for entry in batch for quad in _record(store, entry, described)}
        store.change(delete=old - new, insert=new - old)


def _keep_embeddings(workspace: Workspace, intake: Intake, embeddings: ArrayLike, encoder: str) -> None:
    if encoder != PRECOMPUTED:
        raise InputError(f"embeddings= needs encoder={PRECOMPUTED!r}, and the encoder is {encoder!r}.")
    vectors = np.asarray(embeddings.toarray() if hasattr(embeddings, "toarray") else embeddings, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(intake.claims) or not np.isfinite(vectors).all():
        raise InputError(
            f"embeddings has shape {vectors.shape}. "
            f"It needs a row of finite numbers for each of the {len(intake.claims)} documents."
        )
    if (width := workspace.vectors.width(PRECOMPUTED)) not in (None, vectors.shape[1]):
        raise InputError(f"embeddings has {vectors.shape[1]} columns, and the earlier ones have {width}.")
    # They may differ from the last ones, so no earlier run may pass for a repeat of the next.
    workspace.store.remember(revision=workspace.store.manifest.revision + 1)
    workspace.vectors.put(zip(intake.digests, [PRECOMPUTED] * len(vectors), vectors, strict=True))
