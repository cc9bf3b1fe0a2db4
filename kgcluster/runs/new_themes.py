"""Groups of added documents on a subject that the run never saw.

Such a document stays in the nearest cluster, with a note that names its theme, until a refresh.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from kgcluster.cluster import tuning
from kgcluster.cluster.fitted import MISFIT_NOTE
from kgcluster.cluster.novelty import find_novelty, neighbours_in
from kgcluster.features import Features, Floats, Selection
from kgcluster.ingest.workspace import Workspace
from kgcluster.kg import documents
from kgcluster.kg.aside_graph import content_of
from kgcluster.kg.run_changes import add_memberships
from kgcluster.kg.run_graph import read_added_ids, read_member_ids, read_membership, read_noted
from kgcluster.kg.store import Store
from kgcluster.queries.views import select
from kgcluster.records import NEW_THEME_NOTE, Cluster, Membership, NewTheme, Run
from kgcluster.runs.models import label, run_features
from kgcluster.runs.steering import ignored_lemmas

_EXAMPLES = 3


def find(workspace: Workspace, run: Run, arrived: int = 0) -> dict[str, float]:
    """Note the new themes among the documents added to `run`, the current one. A note once given stays.

    It reads the latest of them, at least those that just `arrived`, and as many earlier ones. Returns how
    typical each that it read is of its theme.
    """
    store, limit = workspace.store, max(arrived, tuning.NOVELTY_ROWS)
    ids, added = read_member_ids(store, run.number)[0], read_added_ids(store, run.number)
    if len(added) < tuning.MIN_THEME_SIZE:
        return {}
    earlier = sorted((i for i in ids if i not in added), key=documents.digests_of(store, ids).__getitem__)
    chosen = [*earlier[:limit], *[i for i in ids if i in added][-limit:]]
    members = [m for i in chosen if (m := read_membership(store, run.number, i)) and _is_read(m)]
    selection = select(store, [member.id for member in members])
    is_new = np.ones(len(selection.digests), bool)
    is_new[selection.rows[[not member.added or member.moved for member in members]]] = False
    if is_new.sum() < tuning.MIN_THEME_SIZE or is_new.all():
        return {}

    features = run_features(workspace, run, selection)
    neighbours = neighbours_in(features, ignored_lemmas(workspace, run.steering, features))
    themes, typicality = find_novelty(neighbours, is_new)
    groups = defaultdict(list)
    for member, theme in zip(members, themes[selection.rows].tolist(), strict=True):
        if theme >= 0:
            groups[theme].append(member)
    names = {theme: name for theme, group in groups.items() if (name := _earlier_name(group))}
    if unnamed := {theme: group for theme, group in groups.items() if theme not in names}:
        taken = by_theme(read_noted(store, run.number, NEW_THEME_NOTE))
        found = _labels(workspace, run, members, list(unnamed.values()), selection, features, typicality)
        names |= {theme: _unused(name, taken) for theme, name in zip(unnamed, found, strict=True)}
    joining = [(m, names[theme]) for theme, group in groups.items() for m in group if not m.new_theme]
    if joining:
        add_memberships(store, run, [_noted(*pair) for pair in joining], [member for member, _ in joining])
    return dict(zip(selection.ids, typicality[selection.rows].tolist(), strict=True))


def report(
    store: Store, noted: Iterable[Membership], ids: Iterable[str], typicality: Mapping[str, float]
) -> list[NewTheme]:
    """The new themes that hold any of `ids`, largest first."""
    wanted, themes = set(ids), []
    for name, members in by_theme(noted).items():
        ranked = sorted((member.id for member in members), key=lambda i: (-typicality.get(i, 0), i))
        if wanted.intersection(ranked):
            texts = dict.fromkeys(" ".join(content_of(store, i).split()) for i in ranked[: 10 * _EXAMPLES])
            themes.append(NewTheme(name, ranked, list(texts)[:_EXAMPLES]))
    return sorted(themes, key=lambda theme: (-theme.size, theme.label))


def by_theme(members: Iterable[Membership]) -> dict[str, list[Membership]]:
    themes = defaultdict(list)
    for member in members:
        if member.new_theme:
            themes[member.new_theme].append(member)
    return dict(themes)


def name_again(
    workspace: Workspace, run: Run, selection: Selection, features: Features, typicality: Floats
) -> None:
    """Label the new themes from the texts that remain. `selection` has the run's placed documents."""
    if groups := list(by_theme(run.memberships).values()):
        names = _labels(workspace, run, run.memberships, groups, selection, features, typicality)
        for name, group in zip(names, groups, strict=True):
            for member in group:
                member.note = NEW_THEME_NOTE + name


def _is_read(member: Membership) -> bool:
    """Any other note says that the run could make little of the text."""
    return member.cluster >= 0 and (member.note in ("", MISFIT_NOTE) or bool(member.new_theme))


def _earlier_name(group: Sequence[Membership]) -> str | None:
    names = Counter(member.new_theme for member in group if member.new_theme)
    return next((name for name, count in names.most_common(1) if count >= tuning.MIN_THEME_CORE), None)


def _unused(name: str, taken: Mapping[str, object]) -> str:
    return _unused(f"{name} (more)", taken) if name in taken else name


def _noted(member: Membership, name: str) -> Membership:
    return replace(member, note=NEW_THEME_NOTE + name, score=min(member.score, tuning.NEW_THEME_CONFIDENCE))


def _labels(
    workspace: Workspace,
    run: Run,
    members: Sequence[Membership],
    groups: Sequence[Sequence[Membership]],
    selection: Selection,
    features: Features,
    typicality: Floats,
) -> list[str]:
    """What each group would be called if it were a cluster beside the run's own."""
    first = run.level()[-1].number + 1
    numbers = {member.id: number for number, group in enumerate(groups, first) for member in group}
    clusters = [Cluster(cluster.number, label=cluster.label, renamed=True) for cluster in run.level()]
    clusters += [Cluster(number) for number in range(first, first + len(groups))]
    homes = [Membership(member.id, numbers.get(member.id, member.cluster)) for member in members]
    trial = replace(run, clusters=clusters, memberships=homes)
    trial.count(homes)
    trial.clusters = [cluster for cluster in clusters if cluster.size]
    label(workspace, trial, selection, features, typicality)
    return [cluster.label for cluster in clusters[-len(groups) :]]
