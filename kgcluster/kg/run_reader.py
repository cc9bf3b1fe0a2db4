"""A run read back from its graph."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from pyoxigraph import Literal, NamedNode, Quad

from kgcluster.errors import InputError
from kgcluster.kg.literals import python_value
from kgcluster.kg.run_writer import LINEAGE, LINKS, MARKS
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import DCTERMS, KGC, OPTION, PROV, RDF, RDFS, SKOS
from kgcluster.runs import Cluster, Mark, Membership, Run, Steering


class _Node:
    """The values that one subject has, by property."""

    def __init__(self, quads: Iterable[Quad] = ()) -> None:
        self.values: dict[NamedNode, list[Any]] = defaultdict(list)
        for quad in quads:
            self.add(quad)

    def add(self, quad: Quad) -> None:
        self.values[quad.predicate].append(python_value(quad.object))

    def all(self, property_: NamedNode) -> list[Any]:
        return sorted(self.values.get(property_, ()))

    def one(self, property_: NamedNode, default: Any = None) -> Any:
        return self.values.get(property_, [default])[0]

    def number(self, property_: NamedNode) -> int | None:
        """The number that ends the IRI of a run or a cluster."""
        return None if (iri := self.one(property_)) is None else _number(iri)


def run_numbers(store: Store) -> list[int]:
    return sorted(int(quad.object.value) for quad in store.quads(predicate=KGC.runNumber))


def current_number(store: Store) -> int | None:
    return _Node(store.quads(NamedNode(store.iris.base), KGC.currentRun)).number(KGC.currentRun)


def read_run(store: Store, number: int | None = None, *, members: bool = True) -> Run:
    """A run, by default the current one. Without `members` the cost does not grow with the documents."""
    if number is None and (number := current_number(store)) is None:
        raise InputError("This store has no clusters yet. Run `kgcluster cluster STORE` first.")
    if number not in (numbers := run_numbers(store)):
        raise InputError(f"There is no run {number}. The runs are: {', '.join(map(str, numbers)) or 'none'}.")
    run = _header(store, number)
    in_scheme = store.quads(predicate=SKOS.inScheme, value=store.iris.run(number))
    run.clusters = sorted(
        (_cluster(store, q.subject.value) for q in in_scheme), key=lambda c: (c.level, c.number)
    )
    if members:
        ids, left_out = read_roll(store, number)
        run.memberships = [_membership(_read(store, store.iris.membership(number, i).value)) for i in ids]
        run.left_out = sorted(left_out)
    return run


def read_roll(store: Store, run: int) -> tuple[list[str], set[str]]:
    """The ids of a run's documents in its order, and of those that it left out."""
    graph = store.iris.run(run)
    placed = sorted(
        (int(q.object.value), q.subject.value) for q in store.quads(None, KGC.position, None, graph)
    )
    left_out = {_last_step(quad.object.value) for quad in store.quads(graph, KGC.leavesOut)}
    return [_last_step(membership) for _, membership in placed], left_out


def read_membership(store: Store, run: int, identifier: str) -> Membership | None:
    node = _Node(store.quads(store.iris.membership(run, identifier)))
    return _membership(node) if node.values else None


def count_added(store: Store, run: int, note: str) -> tuple[int, int]:
    """How many documents were placed after the run was fitted, and how many of those have `note`."""
    graph = store.iris.run(run)
    added = {quad.subject for quad in store.quads(None, KGC.addedLater, None, graph)}
    return len(added), sum(
        quad.subject in added for quad in store.quads(None, KGC.note, Literal(note), graph)
    )


def _read(store: Store, iri: str) -> _Node:
    return _Node(store.quads(NamedNode(iri)))


def _last_step(iri: str) -> str:
    return unquote(iri.rpartition("/")[2])


def _number(iri: str) -> int:
    return int(_last_step(iri))


def _header(store: Store, number: int) -> Run:
    wanted = (KGC.size, KGC.runFingerprint, KGC.previousRun, PROV.wasRevisionOf)
    scheme = _Node(quad for property_ in wanted for quad in store.quads(store.iris.run(number), property_))
    activity = _read(store, store.iris.run(number, "activity").value)

    def named(link: NamedNode, property_: NamedNode) -> dict[str, Any]:
        parts = (_read(store, iri) for iri in activity.all(link))
        return {part.one(RDFS.label): part.one(property_) for part in parts}

    return Run(
        number=number,
        method=activity.one(KGC.method),
        seed=activity.one(KGC.seed),
        started=activity.one(PROV.startedAtTime),
        encoder=activity.one(KGC.encoder),
        fingerprint=scheme.one(KGC.runFingerprint),
        where=activity.one(KGC.where),
        options={
            property_.value.removeprefix(OPTION.iri): values[0]
            for property_, values in activity.values.items()
            if property_.value.startswith(OPTION.iri)
        },
        resources=named(PROV.used, DCTERMS.hasVersion),
        lacking=activity.all(KGC.lacks),
        weights=named(KGC.view, KGC.weight),
        own_views=named(KGC.ownView, KGC.query),
        steering=_steering(store, activity),
        previous=scheme.number(KGC.previousRun),
        revision_of=scheme.number(PROV.wasRevisionOf),
        size=scheme.one(KGC.size),
    )


def _steering(store: Store, activity: _Node) -> Steering:
    constraints = [_read(store, iri) for iri in activity.all(KGC.constraint)]

    def pairs(field: str) -> list[tuple[str, str]]:
        linked = (c.all(KGC.links) for c in constraints if c.one(RDF.type) == LINKS[field].value)
        return [(_last_step(documents[0]), _last_step(documents[-1])) for documents in linked]

    def seeds(property_: NamedNode) -> dict[str, list[str]]:
        return {c.one(RDFS.label): c.all(property_) for c in constraints if c.all(property_)}

    return Steering(
        must_link=pairs("must_link"),
        cannot_link=pairs("cannot_link"),
        examples={name: [_last_step(iri) for iri in iris] for name, iris in seeds(KGC.example).items()},
        seed_words=seeds(KGC.seedWord),
        ignore=activity.all(KGC.ignoredWord),
    )


def _cluster(store: Store, iri: str) -> Cluster:
    node = _read(store, iri)

    def ranked(link: NamedNode) -> list[Mark]:
        marks = (_read(store, mark) for mark in sorted(node.all(link), key=_number))
        return [Mark(mark.one(RDFS.label), mark.one(KGC.about)) for mark in marks]

    cluster = Cluster(
        number=_number(iri),
        level=node.one(KGC.level),
        label=node.one(SKOS.prefLabel),
        size=node.one(KGC.size),
        parent=node.number(SKOS.broader),
        cohesion=node.one(KGC.cohesion),
        renamed=node.one(KGC.renamed, False),
        typical=[mark.label for mark in ranked(KGC.typicalDocument)],
        lineage=sorted((how, _number(old)) for how in LINEAGE for old in node.all(KGC[how])),
    )
    for field, link in MARKS.items():
        setattr(cluster, field, ranked(link))
    return cluster


def _membership(node: _Node) -> Membership:
    cluster = node.number(KGC.cluster)
    return Membership(
        id=_last_step(node.one(KGC.document)),
        cluster=-1 if cluster is None else cluster,
        score=node.one(KGC.score, 0.0),
        runner_up=node.number(KGC.runnerUp),
        subcluster=node.number(KGC.subcluster),
        note=node.one(KGC.note, ""),
        added=node.one(KGC.addedLater, False),
    )
