"""Every sense of the corpus's words, which only the extension method needs in the graph."""

from itertools import chain

from pyoxigraph import NamedNode

from kgcluster.kg.lexicons import describe_concepts, describe_related, possible_senses
from kgcluster.kg.vocabulary import KGC, ONTOLEX, RDF, RDFS
from kgcluster.workflow.workspace import Workspace


def write_all_senses(workspace: Workspace) -> None:
    store, lexicons = workspace.store, workspace.lexicons

    def subjects(predicate: NamedNode, value: NamedNode | None = None) -> set[NamedNode]:
        return {quad.subject for quad in store.quads(None, predicate, value)}

    done = {quad.object.value for quad in store.quads(predicate=KGC.possibleSense)}
    lines, senses = [], set()
    for word in subjects(KGC.sense) - subjects(KGC.possibleSense):
        lemma, pos = store.value(word, RDFS.label) or "", store.value(word, KGC.pos) or ""
        chosen = (quad.object.value for quad in store.quads(word, KGC.sense))
        for sense in {*chosen, *possible_senses(lexicons, lemma, pos)}:
            lines.append(f"{word} {KGC.possibleSense} <{sense}> {store.iris.shared} .\n")
            senses.add(sense)
    if lines:
        described = {concept.value for concept in subjects(RDF.type, ONTOLEX.LexicalConcept)}
        lemmas = {quad.object.value for quad in store.quads(None, RDFS.label, None, store.iris.shared)}
        slices = (
            describe_concepts(lexicons, senses, described),
            describe_related(lexicons, senses | done, lemmas),
        )
        store.load("".join(chain(lines, *slices)).encode())
