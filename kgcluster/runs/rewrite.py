"""The changes that rebuild a store and swap it in: replacing or removing texts, lexicons and graphs.

Deleted triples stay in Oxigraph's files, and words live on in shared nodes, labels and models. A store that
is built from what remains has none of that, and a crash leaves either the old store or the new.
"""

from collections.abc import Collection, Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from kgcluster.console import counted, log
from kgcluster.errors import InputError
from kgcluster.ingest.identity import retired
from kgcluster.ingest.plan import Plan
from kgcluster.ingest.rereading import parse_again
from kgcluster.ingest.triples import copy_triples, graph_name, read_triples, write_triples
from kgcluster.ingest.workspace import Workspace
from kgcluster.ingest.write import write_plan
from kgcluster.kg import documents
from kgcluster.kg.documents import Record
from kgcluster.kg.run_graph import (
    current_number,
    make_current,
    outdated_ids,
    read_header,
    read_run,
    run_numbers,
    write_run,
)
from kgcluster.kg.store import Store
from kgcluster.lexicon import LexiconFile
from kgcluster.lexicon.database import forget_files
from kgcluster.queries.lens_files import packaged_lenses
from kgcluster.queries.views import select
from kgcluster.records import Membership, Run
from kgcluster.runs.models import fitted_run, keep_fitted, label, refit, run_features
from kgcluster.runs.new_themes import name_again
from kgcluster.runs.redaction import Redactor
from kgcluster.runs.substance import with_substance


class _Change(NamedTuple):
    """The ids that go, those whose texts are replaced, and those of the latter that are not just edited."""

    gone: Set[str] = frozenset()
    replaced: Set[str] = frozenset()
    unrelated: Set[str] = frozenset()
    lexicons_gone: Set[str] = frozenset()
    graphs_gone: Set[str] = frozenset()


_NO_CHANGE = _Change()


def carry_out(workspace: Workspace, plan: Plan, **options: Any) -> None:
    """Store a plan's documents, leaving nothing of the texts that they replace. See `write_plan`."""
    store = workspace.store
    reworded, changed = ({new.id for new, _ in pairs} for pairs in (plan.replacements(), plan.changes()))
    # Only a user's own view can have put metadata into a model.
    has_views = changed and any(_has_own_query(read_header(store, n)) for n in run_numbers(store))
    replaced = changed if has_views else reworded
    if not (has_views or plan.unrelated) and all(
        _only_grows(store, plan, *pair) for pair in plan.replacements()
    ):
        write_plan(workspace, plan, **options)
        return
    log.info("Rewriting the store, to erase the old wording of %s", counted(len(replaced), "document"))
    kept = [identifier for identifier in documents.identifiers(store) if identifier not in reworded]
    texts = {*plan.digests, *documents.digests_of(store, kept).values()}
    with _successor(workspace, texts, _Change(replaced=replaced, unrelated=plan.unrelated)) as successor:
        documents.copy_documents(store, successor.store, kept)
        write_plan(successor, plan, **options)


def _only_grows(store: Store, plan: Plan, new: Record, old: Record) -> bool:
    """Whether the new text goes on from the old, as a ticket does, so that there is nothing to erase."""
    return old.digest != documents.NO_TEXT and plan.content(new).text.startswith(
        documents.text_of(store, old.id)
    )


def remove(workspace: Workspace, ids: Set[str]) -> None:
    """Afterwards nothing in the store's files comes from those documents alone."""
    store = workspace.store
    for identifier in ids:
        documents.digest_of(store, identifier)
    kept = [identifier for identifier in documents.identifiers(store) if identifier not in ids]
    texts = set(documents.digests_of(store, kept).values())
    with _successor(workspace, texts, _Change(gone=ids), retired_ids=retired(store, ids)) as successor:
        documents.copy_documents(store, successor.store, kept)


def add_lexicons(workspace: Workspace, paths: Iterable[Path]) -> None:
    """A file takes the place of an earlier one of its name. Stored documents are read again."""
    by_name = {file.name: file for file in workspace.lexicon_files}
    wanted = tuple(
        (by_name | {path.name: workspace.lexicon_file(path.name, _read(path)) for path in paths}).values()
    )
    if wanted != workspace.lexicon_files:
        _use_lexicons(workspace, wanted)


def remove_lexicons(workspace: Workspace, names: Set[str]) -> None:
    """Stored documents are read again without them, and every run is labelled again."""
    known = [file.name for file in workspace.lexicon_files]
    if unknown := sorted(names - set(known)):
        raise InputError(f"The store has no lexicon {unknown[0]!r}. It has {', '.join(known) or 'none'}.")
    if names:
        kept = tuple(file for file in workspace.lexicon_files if file.name not in names)
        _use_lexicons(workspace, kept, _Change(lexicons_gone=names))


def _use_lexicons(
    workspace: Workspace, wanted: tuple[LexiconFile, ...], change: _Change = _NO_CHANGE
) -> None:
    store = workspace.store
    store.require_writable()
    names = workspace.keep_lexicons(wanted)  # if one proves faulty, the next writer sweeps its copy away
    workspace.language.lexicons(wanted)
    if ids := list(documents.identifiers(store)):
        log.info("Reading the %s stored documents again, since the lexicons have changed", f"{len(ids):,}")
    texts = set(documents.digests(store).values())
    with _successor(workspace, texts, change, lexicons=names) as successor:
        successor.lexicon_files = wanted
        if ids:
            parse_again(store, successor, ids)
    if change.lexicons_gone:
        forget_files()
    workspace.lexicon_files = wanted
    workspace.forget_languages()


def reread(workspace: Workspace) -> None:
    """Parse every stored document again. Each run keeps its documents in their clusters."""
    store = workspace.store
    store.require_writable()
    ids = list(documents.identifiers(store))
    log.info("Reading %s again", counted(len(ids), "document"))
    texts = set(documents.digests(store).values())
    with _successor(workspace, texts, _Change()) as successor:
        parse_again(store, successor, ids)


def load_graph(workspace: Workspace, path: Path, name: str | None) -> int:
    """The file takes the place of an earlier graph of its name. Returns the number of triples."""
    store = workspace.store
    store.require_writable()
    chosen, triples = graph_name(path, name), read_triples(workspace, path)
    earlier = store.manifest.own_graphs.get(chosen)
    if name is None and earlier not in (None, path.name):
        raise InputError(f"The graph {chosen!r} came from {earlier}. Name it, or another, with --graph.")
    graphs = store.manifest.own_graphs | {chosen: path.name}
    if earlier:
        with _without_graphs(workspace, {chosen}, graphs) as successor:
            write_triples(successor, chosen, triples)
    else:
        store.update_manifest(own_graphs=graphs)  # first, or a crash could leave them taken for the store's
        write_triples(workspace, chosen, triples)
    return len(set(triples))


def remove_graphs(workspace: Workspace, names: Set[str]) -> None:
    known = workspace.store.manifest.own_graphs
    if unknown := sorted(names - set(known)):
        raise InputError(f"The store has no graph {unknown[0]!r}. It has {', '.join(known) or 'none'}.")
    with _without_graphs(workspace, names, {n: file for n, file in known.items() if n not in names}):
        pass


@contextmanager
def _without_graphs(workspace: Workspace, names: Set[str], graphs: dict[str, str]) -> Iterator[Workspace]:
    store = workspace.store
    ids = list(documents.identifiers(store))
    texts = set(documents.digests(store).values())
    with _successor(workspace, texts, _Change(graphs_gone=names), own_graphs=graphs) as successor:
        documents.copy_documents(store, successor.store, ids)
        yield successor


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read the lexicon {path}: {error.strerror}. Check the path.") from error


@contextmanager
def _successor(
    workspace: Workspace, texts: set[str], change: _Change, **settings: Any
) -> Iterator[Workspace]:
    """A workspace for the caller to write documents to. It gets the vectors of `texts`, and then the runs."""
    store = workspace.store
    with store.rewrite(**settings) as new_store:
        successor = Workspace.like(
            workspace.settings, new_store, jobs=workspace.jobs, executor=workspace.executor
        )
        try:
            workspace.vectors.copy_to(successor.vectors, texts)
            yield successor
            copy_triples(workspace, successor, but=change.graphs_gone)
            _carry_runs(workspace, successor, change)
            vectors, fitted_runs = successor.vectors, successor.fitted_runs
        except BaseException:
            successor.forget_caches()
            raise
        workspace.forget_caches()
    workspace.vectors, workspace.fitted_runs = vectors, fitted_runs


def _has_own_query(run: Run) -> bool:
    return bool(run.own_views or (run.by and run.by.name not in packaged_lenses()))


def _carry_runs(workspace: Workspace, successor: Workspace, change: _Change) -> None:
    runs: dict[int, Run] = {}
    redact = Redactor(workspace.store, successor.store, change.gone, change.replaced)
    for number in run_numbers(workspace.store):
        run = read_run(workspace.store, number)
        members = {membership.id for membership in run.memberships}
        _place_again(workspace, successor, run, change)
        if not _without(run, change.gone).clusters:
            continue
        _drop_dangling(run, runs)
        runs[number] = run
        run.resources = {name: v for name, v in run.resources.items() if name not in change.lexicons_gone}
        run.where = run.where and redact(run.where)
        run.own_views = {name: redact(query) for name, query in run.own_views.items()}
        run.by = run.by and redact.lens(run.by)
        run.apart_from = list(map(redact.lens, run.apart_from))
        # A model knows only its run's documents, unless the user's query read others.
        touched = change.replaced or (set() if _has_own_query(run) else change.gone)
        if touched and members.isdisjoint(touched):
            fitted = fitted_run(workspace, number)
        else:
            fitted, selection, features = refit(successor, run)
            # The labels that an undo would bring back are made again too, as they may quote what is gone.
            names = [(renaming.cluster, run.unrename()) for renaming in run.renamings[::-1]]
            label(successor, run, selection, features, fitted.model.typicality)
            for cluster, name in reversed(names):
                run.rename(cluster, name)
            name_again(successor, run, selection, features, fitted.model.typicality)
        keep_fitted(successor, number, fitted)
        write_run(successor.store, run)
    if runs:
        make_current(successor.store, runs.get(current_number(workspace.store) or 0) or runs[max(runs)])


def _place_again(workspace: Workspace, successor: Workspace, run: Run, change: _Change) -> None:
    """An edited document keeps its cluster. One with another text, or none, is placed as a new one is."""

    edited = [member.id for member in run.memberships if member.id in change.replaced]
    rows = with_substance(successor, run, select(successor.store, edited)).rows
    is_blank = {identifier: row < 0 for identifier, row in zip(edited, rows.tolist(), strict=True)}
    outdated = outdated_ids(workspace.store, run.number)

    def is_stale(member: Membership) -> bool:
        has_grown = not member.moved and member.id in outdated
        is_other = member.id in change.unrelated or has_grown
        return is_other or is_blank.get(member.id, member.cluster < 0) != (member.cluster < 0)

    if stale := [member for member in run.memberships if member.id not in change.gone and is_stale(member)]:
        selection = with_substance(successor, run, select(successor.store, [member.id for member in stale]))
        features = run_features(successor, run, selection)
        found = fitted_run(workspace, run.number).memberships(selection, features)
        placed = {member.id: replace(member, added=True) for member in found}
        run.count(stale, -1)
        run.count(list(placed.values()))
        run.memberships = [placed.get(member.id, member) for member in run.memberships]
        run.steering = run.steering.without(placed)


def _without(run: Run, gone: Collection[str]) -> Run:
    run.count([membership for membership in run.memberships if membership.id in gone], -1)
    run.memberships = [membership for membership in run.memberships if membership.id not in gone]
    run.clusters = [cluster for cluster in run.clusters if cluster.size]
    run.left_out = [identifier for identifier in run.left_out if identifier not in gone]
    run.steering = run.steering.without(gone)
    remaining = {cluster.number for cluster in run.level()}
    run.renamings = [renaming for renaming in run.renamings if renaming.cluster in remaining]
    for membership in run.memberships:
        if membership.runner_up not in remaining:
            membership.runner_up = None
    return run


def _drop_dangling(run: Run, earlier: dict[int, Run]) -> None:
    previous = earlier.get(run.previous or 0)
    remaining = {cluster.number for cluster in previous.level()} if previous else set()
    run.previous = previous.number if previous else None
    run.revision_of = run.revision_of if run.revision_of in earlier else None
    for cluster in run.clusters:
        cluster.lineage = [(relation, old) for relation, old in cluster.lineage if old in remaining]
