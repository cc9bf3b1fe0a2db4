"""Bringing documents into the store. All the input is checked before any of it is written."""

import pickle
import random
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import IO

import numpy as np
from numpy.typing import ArrayLike
from pyoxigraph import Literal, Quad

from kgcluster.console import log
from kgcluster.errors import InputError
from kgcluster.extract.documents import Document
from kgcluster.extract.languages import check_language
from kgcluster.extract.readers import ReadOptions, Summary, read
from kgcluster.kg import documents
from kgcluster.kg.iris import digest
from kgcluster.kg.run_reader import current_number, read_membership
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import KGC
from kgcluster.workflow.reading import Entry, parse_into, workload
from kgcluster.workflow.workspace import PRECOMPUTED, Workspace

_LANGUAGE_SAMPLE = 200
_SAMPLED_CHARACTERS = 2_000


@dataclass
class Intake:
    """The input, read and compared with the store. What needs parsing waits in `spool`, not in memory."""

    spool: IO[bytes]
    summary: Summary = field(default_factory=Summary)
    ids: list[str] = field(default_factory=list)
    digests: list[str] = field(default_factory=list)
    new: int = 0
    changed: int = 0
    workload: int = 0
    next_sequence: int = 0
    old_digests: set[str] = field(default_factory=set)
    sample: list[str] = field(default_factory=list)

    def close(self) -> None:
        self.spool.close()


def take_in(workspace: Workspace, data: object, options: ReadOptions, *, overwrite: bool = False) -> Intake:
    store = workspace.store
    first_sequence = store.manifest.next_sequence
    # The spool has no name, so only this process can have written what is unpickled from it.
    intake = Intake(tempfile.SpooledTemporaryFile(64 << 20), next_sequence=first_sequence)  # noqa: SIM115
    sampler = random.Random(0)
    empty = not any(documents.identifiers(store))
    for index, document in enumerate(read(data, options, intake.summary)):
        document = replace(document, source=workspace.source_name(document.source))
        stored = None if empty else documents.find(store, document.id)
        sequence = stored.sequence if stored else first_sequence + index
        intake.ids.append(document.id)
        intake.digests.append(digest(document.text))
        intake.next_sequence = max(intake.next_sequence, sequence + 1)
        if stored and stored.fingerprint == documents.fingerprint(document):
            continue
        if stored and stored.source != document.source and not overwrite:
            raise InputError(
                f"The id {document.id!r} ({document.place}) already belongs to a document from "
                f"{stored.source}. Give it another id or use another store, or pass --replace to overwrite."
            )
        _set_aside(intake, document, sequence, stored)
        # Reservoir sampling: a file sorted by language is judged by all of it.
        if (slot := sampler.randrange(intake.new + intake.changed)) < _LANGUAGE_SAMPLE:
            full = len(intake.sample) == _LANGUAGE_SAMPLE
            intake.sample[slot : slot + full] = [document.text[:_SAMPLED_CHARACTERS]]
    workspace.inputs.update(intake.summary.files)
    for note in intake.summary.notes():
        log.info("%s", note)
    return intake


def write(
    workspace: Workspace,
    intake: Intake,
    *,
    encoder: str,
    embeddings: ArrayLike | None = None,
) -> None:
    """Parse and store what is new or changed. `encoder` names the vectors to compute on the way."""
    store = workspace.store
    if embeddings is not None:
        _keep_embeddings(workspace, intake, embeddings, encoder)
    if pending := intake.new + intake.changed:
        check_language([text for text in intake.sample if text], workspace.language)
        log.info("Reading %s document%s", f"{pending:,}", "s" * (pending != 1))
        entries = _entries(store, intake)
        parse_into(workspace, entries, intake.workload, workspace.encoders(encoder).values())
        workspace.vectors.forget([d for d in intake.old_digests if not documents.is_used(store, d)])
    if intake.next_sequence != store.manifest.next_sequence:
        store.remember(next_sequence=intake.next_sequence)


def _set_aside(intake: Intake, document: Document, sequence: int, stored: documents.Stored | None) -> None:
    pickle.dump((document, sequence, stored), intake.spool)
    intake.workload += workload(document.text)
    if stored:
        intake.changed += 1
        intake.old_digests.add(stored.digest)
    else:
        intake.new += 1


def _entries(store: Store, intake: Intake) -> Iterator[Entry]:
    current = current_number(store)
    described: set[str] = set()
    intake.spool.seek(0)
    for _ in range(intake.new + intake.changed):
        document, sequence, stored = pickle.load(intake.spool)
        record = list(documents.record_quads(store.iris, document, sequence))
        for column in document.metadata.keys() - described:
            described.add(column)
            record += documents.column_quads(store.iris, column)
        text_changed = stored and stored.digest != digest(document.text)
        if text_changed and current and read_membership(store, current, document.id):
            # Committed with the new text, so that even after a crash the next `add` places it again.
            membership = store.iris.membership(current, document.id)
            record.append(Quad(membership, KGC.textChanged, Literal(True), store.iris.run(current)))
        yield Entry(document.id, document.text, record, replaces=stored is not None)


def _keep_embeddings(workspace: Workspace, intake: Intake, embeddings: ArrayLike, encoder: str) -> None:
    if encoder != PRECOMPUTED:
        raise InputError(f"embeddings= needs encoder={PRECOMPUTED!r}, and the encoder is {encoder!r}.")
    vectors = np.asarray(embeddings, np.float32)
    if vectors.ndim != 2 or len(vectors) != len(intake.ids) or not np.isfinite(vectors).all():
        raise InputError(
            f"embeddings has shape {vectors.shape}. "
            f"It needs a row of finite numbers for each of the {len(intake.ids)} documents."
        )
    if (width := workspace.vectors.width(PRECOMPUTED)) not in (None, vectors.shape[1]):
        raise InputError(f"embeddings has {vectors.shape[1]} columns, and the earlier ones have {width}.")
    workspace.vectors.put(zip(intake.digests, [PRECOMPUTED] * len(vectors), vectors, strict=True))
