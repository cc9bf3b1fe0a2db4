"""A run as RDF, written and read back: a PROV activity whose clusters are the concepts of a SKOS scheme."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from datetime import date
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

from pyoxigraph import NamedNode, Quad

from kgcluster.errors import InputError
from kgcluster.kg.scans import scan
from kgcluster.kg.store import Store
from kgcluster.kg.terms import (
    DCTERMS,
    KGC,
    OPTION,
    PROV,
    RDF,
    RDFS,
    SKOS,
    Iris,
    literal,
    predicate,
    python_value,
)
from kgcluster.records import Cluster, Lens, Mark, Membership, Option, Renaming, Run, Steering

MARKS = {"phrases": KGC.keyPhrase, "concepts": KGC.keyConcept, "frames": KGC.keyFrame, "names": KGC.keyName}
LINKS = {"must_link": KGC.MustLink, "cannot_link": KGC.CannotLink}
LINEAGE = ("continues", "splitFrom", "mergedFrom")

_Facts = Iterable[tuple[NamedNode, NamedNode | Option | date | None]]


class RunWriter:
    """The quads of one run, all in the graph that has the run's IRI."""

    def __init__(self, iris: Iris, run: Run) -> None:
        self.iris = iris
        self.run = run
        self.node = iris.run(run.number)
        self._cluster_iri = cache(partial(iris.cluster, run.number))

    def quads(self) -> Iterator[Quad]:
        yield from self._header()
        yield from self._activity()
        yield from self._steering()
        yield from self.renamings()
        for cluster in self.run.clusters:
            yield from self._cluster(cluster)
        for position, membership in enumerate(self.run.memberships):
            yield from self.membership(membership, position)

    def membership(self, membership: Membership, position: int) -> Iterator[Quad]:
        placed = membership.cluster >= 0
        facts: _Facts = [
            (KGC.document, self.iris.document(membership.id)),
            (KGC.position, position),
            (KGC.cluster, self._cluster_node(membership.cluster if placed else None)),
            (KGC.score, membership.score if placed else None),
            (KGC.runnerUp, self._cluster_node(membership.runner_up)),
            (KGC.subcluster, self._cluster_node(membership.subcluster, level=1)),
            (KGC.note, membership.note or None),
            (KGC.addedLater, membership.added or None),
            (KGC.moved, membership.moved or None),
        ]
        return self._about(self.iris.membership(self.run.number, membership.id), facts)

    def subjects(self, memberships: Iterable[Membership], graph: NamedNode) -> Iterator[Quad]:
        """The short cut from each document to its cluster, which only the current run has."""
        for membership in memberships:
            if cluster := self._cluster_node(membership.cluster if membership.cluster >= 0 else None):
                yield Quad(self.iris.document(membership.id), DCTERMS.subject, cluster, graph)

    def sizes(self) -> Iterator[Quad]:
        yield from self._about(self.node, [(KGC.size, self.run.size)])
        for cluster in self.run.clusters:
            node = self.iris.cluster(self.run.number, cluster.number, cluster.level)
            yield from self._about(node, [(KGC.size, cluster.size)])

    def renamings(self) -> Iterator[Quad]:
        for step, (cluster, label, renamed) in enumerate(self.run.renamings):
            node = self._part("renaming", step)
            yield from self._about(self.node, [(KGC.renaming, node)])
            facts: _Facts = [
                (KGC.renames, self._cluster_node(cluster)),
                (KGC.formerName if renamed else KGC.formerLabel, label),
            ]
            yield from self._about(node, facts)

    def name(self, cluster: Cluster) -> Iterator[Quad]:
        node = self.iris.cluster(self.run.number, cluster.number, cluster.level)
        return self._about(node, [(SKOS.prefLabel, cluster.label), (KGC.renamed, cluster.renamed or None)])

    def _header(self) -> Iterator[Quad]:
        run = self.run
        yield from self.sizes()
        facts: _Facts = [
            (RDF.type, KGC.Run),
            (RDF.type, SKOS.ConceptScheme),
            (RDF.type, PROV.Entity),
            (KGC.runNumber, run.number),
            (KGC.runFingerprint, run.fingerprint),
            (PROV.wasGeneratedBy, self._part("activity")),
            (PROV.wasRevisionOf, None if run.revision_of is None else self.iris.run(run.revision_of)),
            (KGC.previousRun, None if run.previous is None else self.iris.run(run.previous)),
            *((KGC.leavesOut, self.iris.document(identifier)) for identifier in run.left_out),
        ]
        yield from self._about(self.node, facts)

    def _activity(self) -> Iterator[Quad]:
        run, node = self.run, self._part("activity")
        facts: _Facts = [
            (RDF.type, PROV.Activity),
            (PROV.startedAtTime, run.started),
            (PROV.endedAtTime, run.ended),
            (KGC.labelLanguage, run.language),
            (KGC.method, run.method),
            (KGC.seed, run.seed),
            (KGC.encoder, run.encoder),
            (KGC.where, run.where),
            *((KGC.lacks, name) for name in run.lacking),
            *((predicate(OPTION, name), value) for name, value in run.options.items()),
        ]
        yield from self._about(node, facts)
        yield from self._named(PROV.used, "resource", DCTERMS.hasVersion, run.resources)
        yield from self._named(KGC.view, "view", KGC.weight, run.weights)
        yield from self._named(KGC.ownView, "view", KGC.query, run.own_views)
        for link, lenses in (KGC.by, [run.by] if run.by else []), (KGC.apartFrom, run.apart_from):
            for lens in lenses:
                part = self._part(link.value.removeprefix(KGC.iri), lens.name)
                yield from self._about(node, [(link, part)])
                facts = [(RDFS.label, lens.name), (KGC.query, lens.query or None), (KGC.lensKind, lens.kind)]
                yield from self._about(part, facts)

    def _named(
        self, link: NamedNode, kind: str, property_: NamedNode, values: Mapping[str, Option]
    ) -> Iterator[Quad]:
        for name, value in values.items():
            yield from self._about(self._part("activity"), [(link, self._part(kind, name))])
            yield from self._about(self._part(kind, name), [(RDFS.label, name), (property_, value)])

    def _steering(self) -> Iterator[Quad]:
        steering, activity = self.run.steering, self._part("activity")
        yield from self._about(activity, ((KGC.ignoredWord, word) for word in steering.ignore))
        constraints: dict[NamedNode, _Facts] = {}
        for field, kind in LINKS.items():
            for index, pair in enumerate(getattr(steering, field)):
                linked = ((KGC.links, self.iris.document(identifier)) for identifier in pair)
                constraints[self._part(field, index)] = [(RDF.type, kind), *linked]
        for name in {**steering.examples, **steering.seed_words}:
            constraints[self._part("seed", name)] = [
                (RDF.type, KGC.Seed),
                (RDFS.label, name),
                *((KGC.example, self.iris.document(i)) for i in steering.examples.get(name, ())),
                *((KGC.seedWord, word) for word in steering.seed_words.get(name, ())),
            ]
        for node, facts in constraints.items():
            yield from self._about(activity, [(KGC.constraint, node)])
            yield from self._about(node, facts)

    def _cluster(self, cluster: Cluster) -> Iterator[Quad]:
        node = self.iris.cluster(self.run.number, cluster.number, cluster.level)
        facts: _Facts = [
            (RDF.type, SKOS.Concept),
            (RDF.type, None if cluster.level else KGC.Cluster),
            (SKOS.inScheme, self.node),
            (SKOS.notation, None if cluster.level else cluster.number),
            (SKOS.broader, self._cluster_node(cluster.parent, cluster.level - 1)),
            (SKOS.topConceptOf, self.node if cluster.parent is None else None),
            (KGC.level, cluster.level),
            (KGC.cohesion, cluster.cohesion),
            (KGC.edited, cluster.edited or None),
            *((KGC[how], self.iris.cluster(self.run.previous or 0, old)) for how, old in cluster.lineage),
        ]
        yield from self._about(node, facts)
        yield from self.name(cluster)
        for field, link in MARKS.items():
            yield from self._ranked(node, link, getattr(cluster, field))
        typical = [Mark(identifier, self.iris.document(identifier).value) for identifier in cluster.typical]
        yield from self._ranked(node, KGC.typicalDocument, typical)

    def _ranked(self, cluster: NamedNode, link: NamedNode, marks: list[Mark]) -> Iterator[Quad]:
        for rank, (label, about) in enumerate(marks, start=1):
            node = NamedNode(f"{cluster.value}/{link.value.removeprefix(KGC.iri)}/{rank}")
            yield from self._about(cluster, [(link, node)])
            facts: _Facts = [
                (KGC.rank, rank),
                (RDFS.label, label),
                (KGC.about, NamedNode(about) if about else None),
            ]
            yield from self._about(node, facts)

    def _cluster_node(self, number: int | None, level: int = 0) -> NamedNode | None:
        return None if number is None else self._cluster_iri(number, level)

    def _part(self, *path: str | int) -> NamedNode:
        return self.iris.run(self.run.number, *path)

    def _about(self, subject: NamedNode, facts: _Facts) -> Iterator[Quad]:
        for property_, value in facts:
            if value is not None:
                term = value if isinstance(value, NamedNode) else literal(value)
                yield Quad(subject, property_, term, self.node)


def write_run(store: Store, run: Run) -> None:
    store.load(RunWriter(store.iris, run).quads(), documents=False)


def current_quads(iris: Iris, run: Run) -> Iterator[Quad]:
    yield Quad(NamedNode(iris.base), KGC.currentRun, iris.run(run.number), iris.current)
    yield from RunWriter(iris, run).subjects(run.memberships, iris.current)


def make_current(store: Store, run: Run) -> None:
    quads = current_quads(store.iris, run)
    if any(store.quads(graph=store.iris.current)):
        store.change(drop=[store.iris.current], insert=quads, documents=False)
    else:
        store.load(quads, documents=False)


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
    run = read_header(store, number)
    in_scheme = store.quads(predicate=SKOS.inScheme, value=store.iris.run(number))
    run.clusters = sorted(
        (_cluster(store, q.subject.value) for q in in_scheme), key=lambda c: (c.level, c.number)
    )
    if members:
        run.memberships, run.left_out = _read_memberships(store, number), sorted(_left_out(store, number))
    return run


def read_member_ids(store: Store, run: int) -> tuple[list[str], set[str]]:
    """The ids of a run's documents in its order, and of those that it left out."""
    return list(map(_last_step, _membership_iris(store, run))), _left_out(store, run)


def _membership_iris(store: Store, run: int) -> list[str]:
    placed = sorted((int(position), iri) for iri, position in scan(store, KGC.position, store.iris.run(run)))
    return [iri for _, iri in placed]


def _left_out(store: Store, run: int) -> set[str]:
    return {_last_step(document) for _, document in scan(store, KGC.leavesOut, store.iris.run(run))}


def _read_memberships(store: Store, run: int) -> list[Membership]:
    """A property at a time, which is much faster than a membership at a time."""
    facts: dict[str, dict[str, Any]] = {iri: {} for iri in _membership_iris(store, run)}
    for property_, (field, read) in _MEMBERSHIP_FIELDS.items():
        for iri, value in scan(store, property_, store.iris.run(run)):
            facts[iri][field] = read(value)
    return [Membership(_last_step(iri), **fields) for iri, fields in facts.items()]


def read_membership(store: Store, run: int, identifier: str) -> Membership | None:
    quads = store.quads(store.iris.membership(run, identifier))
    if not (values := {quad.predicate: quad.object.value for quad in quads}):
        return None
    fields = {name: read(values[key]) for key, (name, read) in _MEMBERSHIP_FIELDS.items() if key in values}
    return Membership(identifier, **fields)


def read_added_ids(store: Store, run: int) -> set[str]:
    """The documents that were placed after the run was fitted."""
    return {_last_step(q.subject.value) for q in store.quads(None, KGC.addedLater, None, store.iris.run(run))}


def read_noted(store: Store, run: int, start: str) -> list[Membership]:
    """The memberships whose note starts like this."""
    notes = scan(store, KGC.note, store.iris.run(run))
    found = (read_membership(store, run, _last_step(iri)) for iri, note in notes if note.startswith(start))
    return list(filter(None, found))


def count_moved(store: Store, run: int) -> int:
    return sum(1 for _ in store.quads(None, KGC.moved, None, store.iris.run(run)))


def _read(store: Store, iri: str) -> _Node:
    return _Node(store.quads(NamedNode(iri)))


def _last_step(iri: str) -> str:
    return unquote(iri.rpartition("/")[2])


def _number(iri: str) -> int:
    return int(iri.rpartition("/")[2])


# Each property of a membership: its field, and what reads its text. A flag is written only if it is true.
_MEMBERSHIP_FIELDS: dict[NamedNode, tuple[str, Callable[[str], Any]]] = {
    KGC.cluster: ("cluster", _number),
    KGC.score: ("score", float),
    KGC.runnerUp: ("runner_up", _number),
    KGC.subcluster: ("subcluster", _number),
    KGC.note: ("note", str),
    KGC.addedLater: ("added", bool),
    KGC.moved: ("moved", bool),
}


def read_header(store: Store, number: int) -> Run:
    """A run's settings and size, without its clusters or memberships."""
    wanted = (KGC.size, KGC.runFingerprint, KGC.previousRun, PROV.wasRevisionOf, KGC.renaming)
    scheme = _Node(quad for property_ in wanted for quad in store.quads(store.iris.run(number), property_))
    activity = _read(store, store.iris.run(number, "activity").value)

    def named(link: NamedNode, property_: NamedNode) -> dict[str, Any]:
        parts = (_read(store, iri) for iri in activity.all(link))
        return {part.one(RDFS.label): part.one(property_) for part in parts}

    def lenses(link: NamedNode) -> list[Lens]:
        parts = (_read(store, iri) for iri in activity.all(link))
        found = (
            Lens(part.one(RDFS.label), part.one(KGC.query, ""), part.one(KGC.lensKind)) for part in parts
        )
        return sorted(found, key=lambda lens: lens.name)

    return Run(
        number=number,
        method=activity.one(KGC.method),
        seed=activity.one(KGC.seed),
        started=activity.one(PROV.startedAtTime),
        ended=activity.one(PROV.endedAtTime),
        language=activity.one(KGC.labelLanguage),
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
        renamings=[_renaming(_read(store, iri)) for iri in sorted(scheme.all(KGC.renaming), key=_number)],
        by=next(iter(lenses(KGC.by)), None),
        apart_from=lenses(KGC.apartFrom),
    )


def _renaming(node: _Node) -> Renaming:
    name = node.one(KGC.formerName)
    return Renaming(_number(node.one(KGC.renames)), name or node.one(KGC.formerLabel), name is not None)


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
        edited=node.one(KGC.edited, False),
        typical=[mark.label for mark in ranked(KGC.typicalDocument)],
        lineage=sorted((how, _number(old)) for how in LINEAGE for old in node.all(KGC[how])),
    )
    for field, link in MARKS.items():
        setattr(cluster, field, ranked(link))
    return cluster


def is_outdated(store: Store, run: int, identifier: str) -> bool:
    """Whether the document's text has changed since the run placed it."""
    return store.value(store.iris.membership(run, identifier), KGC.textChanged) is not None


def outdated_ids(store: Store, run: int) -> set[str]:
    """Those that are `is_outdated`."""
    return {_last_step(iri) for iri, _ in scan(store, KGC.textChanged, store.iris.run(run))}


def cluster_at(store: Store, run: int, node: NamedNode) -> tuple[int, int] | None:
    """The level and the number of the run's cluster that has this IRI."""
    if not any(store.quads(node, SKOS.inScheme, store.iris.run(run))):
        return None
    *_, level, number = node.value.split("/")
    return 0 if level == "cluster" else int(level), int(number)


def current_clusters(store: Store) -> dict[str, int]:
    """Each placed document's cluster in the current run."""
    subjects = scan(store, DCTERMS.subject, store.iris.current)
    return {store.iris.identifier(document) or "": _number(cluster) for document, cluster in subjects}
