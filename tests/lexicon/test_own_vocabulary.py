"""A user's thesaurus, from the file to the clusters."""

import random
from string import ascii_uppercase

import pytest

from kgcluster import Corpus

EX = "https://example.org/catalogue/"
PREFIXES = f"@prefix : <{EX}> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
FAMILIES = ("pumps", "valves", "sensors")
COMPLAINTS = ("My {} arrived late.", "Please replace the {}.", "The {} stopped working.", "Where is my {}?")


@pytest.fixture
def tickets():
    """Each names a code that no other has, and its wording says nothing of the family."""
    rng = random.Random(0)
    codes = (f"{''.join(rng.sample(ascii_uppercase, 3))}-{number}" for number in rng.sample(range(999), 36))
    pairs = [(family, complaint) for family in FAMILIES for complaint in COMPLAINTS * 3]
    return [
        {"id": code, "text": complaint.format(code), "family": family}
        for code, (family, complaint) in zip(codes, pairs, strict=True)
    ]


@pytest.fixture
def catalogue(tickets, tmp_path):
    lines = [f':{family} skos:prefLabel "{family}" .' for family in FAMILIES]
    lines += [f':{t["id"]} skos:prefLabel "{t["id"]}"; skos:broader :{t["family"]} .' for t in tickets]
    (path := tmp_path / "catalogue.ttl").write_text(PREFIXES + "\n".join(lines))
    return path


def test_invented_codes_cluster_by_family_only_with_the_thesaurus(tickets, catalogue, tmp_path):
    with Corpus(tmp_path / "tickets.kg") as corpus:
        corpus.add(tickets)
        assert corpus.cluster(3).evaluate("family")["nmi"] < 0.3
    with Corpus(tmp_path / "tickets.kg", lexicons=catalogue) as corpus:
        result = corpus.cluster(3)
        assert result.evaluate("family")["nmi"] > 0.9
        assert all(any(family in cluster.label.lower() for cluster in result.clusters) for family in FAMILIES)


def test_terms_keep_their_iris_and_win_over_wordnet_despite_a_cycle(tmp_path):
    (path := tmp_path / "parts.ttl").write_text(
        f"""{PREFIXES}
        :mouse skos:prefLabel "mouse"; skos:broader :part .
        :flux skos:prefLabel "FC-1"; skos:altLabel "flux capacitor"; skos:broader :part .
        :part skos:prefLabel "spare part"; skos:broader :flux ."""
    )
    with Corpus(lexicons=path, encoder="none") as corpus:
        corpus.add(["Two mice chewed the flux capacitors."])
        rows = corpus.query(
            "SELECT ?label ?sense { ?document kgc:word [ rdfs:label ?label; kgc:sense ?sense ] }"
        )
        senses = {(row["label"], row["sense"]) for row in rows if row["label"] != "chew"}
        assert senses == {("mouse", f"{EX}mouse"), ("flux capacitor", f"{EX}flux")}
        assert corpus.query(f"ASK {{ <{EX}mouse> kgc:kindOf <{EX}part>, <{EX}flux> }}")
