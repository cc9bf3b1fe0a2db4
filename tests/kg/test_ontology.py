"""The ontology and the shapes describe what the product really writes."""

import re
from importlib.resources import files
from pathlib import Path

import pyshacl
import pytest
import rdflib

import kgcluster
from kgcluster import Corpus, Steering

KGC = rdflib.Namespace("urn:kgcluster:vocab#")


def packaged(name):
    return rdflib.Graph().parse(data=files("kgcluster.kg").joinpath(name).read_text("utf-8"))


@pytest.fixture(scope="module")
def output(news, tmp_path_factory):
    """The export of a store that has been steered, edited and grown."""
    path = tmp_path_factory.mktemp("shapes") / "all.ttl"
    extra = [
        {"id": "blank", "text": ""},
        {"id": "names", "text": "Mary Jones might not give Acme Corp the report. Jones lives in Paris."},
    ]
    steering = Steering(must_link=[("oil-0", "oil-1")], seed_words={"food": ["oven"]}, ignore=["new"])
    with Corpus() as corpus:
        corpus.add([*news[:-1], *extra])
        corpus.cluster(4, steering=steering)
        corpus.rename(0, "mine")
        corpus.add(news[-1:])
        corpus.result().export(path, graphs=True)
    return rdflib.Graph().parse(path)


def test_real_output_fits_the_shapes(output):
    conforms, _, report = pyshacl.validate(output, shacl_graph=packaged("shapes.ttl"))
    assert conforms, report


@pytest.mark.parametrize("lost", [KGC.action, KGC.pos, KGC.size, rdflib.DCTERMS.identifier])
def test_the_shapes_notice_a_missing_fact(output, lost):
    damaged = output + rdflib.Graph()
    damaged.remove(next(output.triples((None, lost, None))))
    assert not pyshacl.validate(damaged, shacl_graph=packaged("shapes.ttl"), abort_on_first=True)[0]


def test_the_ontology_describes_every_term_in_the_output(output):
    used = {term for triple in output for term in triple if isinstance(term, rdflib.URIRef) and term in KGC}
    assert len(used) > 40
    assert used <= set(packaged("ontology.ttl").subjects(rdflib.RDFS.comment))


def test_the_ontology_describes_every_term_in_the_source():
    sources = (p for p in Path(kgcluster.__file__).parent.rglob("*") if p.suffix in (".py", ".rq"))
    names = {name for p in sources for name in re.findall(r"\b(?:KGC\.|kgc:)(\w+)", p.read_text("utf-8"))}
    described = set(packaged("ontology.ttl").subjects(rdflib.RDFS.comment))
    assert {name for name in names - {"iri"} if KGC[name] not in described} == set()


def test_no_blank_node_is_exported(output):
    assert not [term for triple in output for term in triple if isinstance(term, rdflib.BNode)]


def test_each_triple_is_in_one_graph(news_store):
    with Corpus(news_store, read_only=True) as corpus:
        twice = "ASK { GRAPH ?a { ?s ?p ?o } GRAPH ?b { ?s ?p ?o } FILTER (?a != ?b) }"
        assert corpus.query(twice) is False
