"""The frames that a corpus evokes, as lines of N-Quads in FrameNet's graph."""

from collections.abc import Iterable, Iterator

from pyoxigraph import Literal, NamedNode

from kgcluster.kg.vocabulary import FE, FN, KGC, RDF, RDFS, SKOS
from kgcluster.lexicon.framenet import Frame, frames

GRAPH = NamedNode("urn:kgcluster:lexicon:framenet")

# Each of FrameNet's relations in one direction: the one in which a frame has few neighbours.
RELATIONS = {
    "Inherits from": KGC.inheritsFrom,
    "Perspective on": KGC.perspectiveOn,
    "Uses": KGC.usesFrame,
    "Subframe of": KGC.subframeOf,
    "Precedes": KGC.precedes,
    "Is Causative of": KGC.causativeOf,
    "Is Inchoative of": KGC.inchoativeOf,
}


def describe_frames(names: Iterable[str], seen: set[str]) -> Iterator[str]:
    """The frames and all that their relations lead to. `seen` holds, and gains, the IRIs described."""
    pending = list(names)
    while pending:
        name = pending.pop()
        subject = FN[name]
        if subject.value not in seen:
            seen.add(subject.value)
            frame = frames()[name]
            yield from (f"{subject} {predicate} {value} {GRAPH} .\n" for predicate, value in _facts(frame))
            pending += (related for relation, related in frame.relations if relation in RELATIONS)


def _facts(frame: Frame) -> Iterator[tuple[NamedNode, NamedNode | Literal]]:
    yield RDF.type, KGC.Frame
    yield RDFS.label, Literal(frame.name)
    yield SKOS.definition, Literal(frame.definition)
    for element, is_core in frame.elements.items():
        yield KGC.coreElement if is_core else KGC.peripheralElement, FE[element]
    for relation, related in frame.relations:
        if relation in RELATIONS:
            yield RELATIONS[relation], FN[related]
