"""A run as RDF: a PROV activity whose clusters are the concepts of a SKOS scheme."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import date

from pyoxigraph import NamedNode, Quad

from kgcluster.kg.iris import Iris, predicate
from kgcluster.kg.literals import literal
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import DCTERMS, KGC, OPTION, PROV, RDF, RDFS, SKOS
from kgcluster.runs import Cluster, Mark, Membership, Option, Run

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

    def quads(self) -> Iterator[Quad]:
        yield from self._header()
        yield from self._activity()
        yield from self._steering()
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
            (SKOS.prefLabel, cluster.label),
            (SKOS.notation, None if cluster.level else cluster.number),
            (SKOS.broader, self._cluster_node(cluster.parent, cluster.level - 1)),
            (SKOS.topConceptOf, self.node if cluster.parent is None else None),
            (KGC.level, cluster.level),
            (KGC.cohesion, cluster.cohesion),
            (KGC.renamed, cluster.renamed or None),
            *((KGC[how], self.iris.cluster(self.run.previous or 0, old)) for how, old in cluster.lineage),
        ]
        yield from self._about(node, facts)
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
        return None if number is None else self.iris.cluster(self.run.number, number, level)

    def _part(self, *path: str | int) -> NamedNode:
        return self.iris.run(self.run.number, *path)

    def _about(self, subject: NamedNode, facts: _Facts) -> Iterator[Quad]:
        for property_, value in facts:
            if value is not None:
                term = value if isinstance(value, NamedNode) else literal(value)
                yield Quad(subject, property_, term, self.node)


def current_quads(iris: Iris, run: Run) -> Iterator[Quad]:
    yield Quad(NamedNode(iris.base), KGC.currentRun, iris.run(run.number), iris.current)
    yield from RunWriter(iris, run).subjects(run.memberships, iris.current)


def make_current(store: Store, run: Run) -> None:
    quads = current_quads(store.iris, run)
    if any(store.quads(graph=store.iris.current)):
        store.change(drop=[store.iris.current], insert=quads, documents=False)
    else:
        store.load(quads, documents=False)
