import csv
import io
import re
import subprocess
import sys
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kgcluster import Corpus
from kgcluster.errors import InputError
from kgcluster.runs.duplicates import near_copies

LONG = "My suitcase never arrived in Denver and nobody at the desk could tell me where it had gone"
TEXTS = {
    "lost": f"{LONG}.",
    "again": f"{LONG.upper()} today!",
    "pump": "The pump ZX-441 leaks oil.",
    "other pump": "The pump ZX-442 leaks water and makes a noise.",
    "cold": "There was no hot water in the café.",
    "warm": "The water was hot, no complaints.",
    "empty": "",
}


@pytest.fixture(scope="module")
def corpus():
    with Corpus(jobs=1) as corpus:
        corpus.add([{"id": key, "text": text} for key, text in TEXTS.items()], text_columns="text")
        yield corpus


def ids(hits):
    return [hit.id for hit in hits]


def test_meaning_needs_no_shared_word(corpus):
    assert set(ids(corpus.search("missing luggage", limit=2))) == {"lost", "again"}
    assert not corpus.search("missing luggage", match="words")


def test_words_are_found_whatever_their_ending_case_or_accent(corpus):
    assert ids(corpus.search("CAFES", match="words")) == ["cold"]
    assert ids(corpus.search("zx-442"))[0] == "other pump"
    assert ids(corpus.search('"no hot water"')) == ["cold"]


def test_a_rare_word_finds_its_document_whatever_that_is_about(store_copy):
    with Corpus(store_copy, jobs=1) as corpus:
        corpus.add(
            [{"id": "cake", "text": "Whisk the eggs and bake the cake slowly, as Brent does at home."}]
        )
        assert "cake" in ids(corpus.search("Brent", limit=3))


def test_like_leaves_the_document_itself_out(corpus):
    hits = corpus.search(like="pump")
    assert (hits[0].id, hits[0].cluster, hits[0].text) == ("other pump", None, TEXTS["other pump"])
    assert set(ids(hits)) == TEXTS.keys() - {"pump", "empty"}


@given(st.text('ab "*():^-\0水\ud800', min_size=1).filter(str.strip) | st.just("NOT a OR"))
def test_no_text_is_read_as_query_syntax(corpus, text):
    assert all(0 < hit.score <= 1 for hit in corpus.search(text, match="words"))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"text": " "},
        {"text": "a", "like": "pump"},
        {"like": "?"},
        {"like": "empty"},
        {"text": "a", "limit": 0},
    ],
)
def test_bad_requests_are_refused(corpus, options):
    with pytest.raises(InputError):
        corpus.search(**options)


def test_unspaced_scripts_and_stores_without_vectors():
    with Corpus(encoder="none", language="en", jobs=1) as corpus:
        assert not corpus.search("anything")
        assert not corpus.duplicates()
        english = [{"id": key, "text": text} for key, text in TEXTS.items()]
        corpus.add(
            [{"id": "a", "text": "我的行李丢了"}, {"id": "b", "text": "李先生的银行"}, *english],
            text_columns="text",
        )
        assert ids(corpus.search("行李")) == ["a"]


def test_the_index_follows_the_store_and_keeps_nothing_removed(store_copy):
    with Corpus(store_copy, jobs=1) as corpus:
        assert not corpus.search("qzxwv", match="words")
        corpus.add([{"id": "secret", "text": "The qzxwv account was closed."}])
        assert ids(corpus.search("qzxwv"))[0] == "secret"
        assert len(list(store_copy.glob("*/cache/search-*"))) == 1
        corpus.remove("secret")
        assert not list(store_copy.glob("*/cache/search-*"))
        assert "secret" not in ids(corpus.search("qzxwv"))
    assert not any(b"zxwv" in path.read_bytes() for path in store_copy.rglob("*") if path.is_file())


def test_the_command_gives_each_hit_its_cluster_and_loads_nothing_heavy(cli, store_copy):
    rows = list(csv.DictReader(io.StringIO(cli("search", store_copy, "football", "--format", "csv").out)))
    assert list(rows[0]) == ["id", "score", "cluster", "label", "text"]
    with Corpus(store_copy, read_only=True) as corpus:
        table = corpus.result().to_pandas().set_index("id")
    assert [row["label"] for row in rows] == [table.label[row["id"]] for row in rows]
    command = [sys.executable, "-X", "importtime", "-m", "kgcluster", "search", store_copy, "football"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "onnxruntime" in imports
    assert not re.search(r"\| +(spacy|sklearn|scipy|pandas)\b", imports)


def test_near_copies_are_grouped(corpus):
    assert [(d.group, d.id) for d in corpus.duplicates()] == [(1, "again"), (1, "lost")]
    assert not corpus.duplicates(1)


@given(
    st.lists(st.lists(st.sampled_from("abc"), min_size=1, max_size=8), min_size=1, max_size=12),
    st.sampled_from([0.5, 0.8, 1]),
)
def test_the_index_of_rare_pairs_misses_no_near_copy(texts, threshold):
    pairs = [set(pairwise(["", *words, ""])) for words in texts]

    def dice(a, b):
        return 2 * len(pairs[a] & pairs[b]) / (len(pairs[a]) + len(pairs[b]))

    groups = near_copies(map(" ".join, texts), threshold)
    copies = {row: group[0][0] for group in groups for row, _ in group[1:]}
    assert all(dice(row, first) >= threshold for row, first in copies.items())
    firsts = set(range(len(texts))) - copies.keys()
    assert all(dice(a, b) < threshold for a in firsts for b in firsts if a < b)
