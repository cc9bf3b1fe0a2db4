"""The compiled pipelines against spaCy's own."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy import strings
from thinc.api import NumpyOps

from kgcluster.extract.languages import language_of
from kgcluster.extract.pipeline import hashing, open_pipeline
from kgcluster.extract.pipeline.stock import StockPipeline

TRICKY = [
    "\"I can't,\" Mr. O'Neil (45) said: it's $3.50/kg, i.e. 10% more... isn't it?",
    "See https://example.org/a-b?c=1, or mail a.b@example.org; the U.S.-based, well-known firm won 2-1.",
    "They’re gonna pay £5 for “naïve” colour-TVs at 9a.m. — 30km away :) [sic].",
]
OTHERS = {
    "de": [
        "Die Regierung hat am Montag beschlossen, dass die Steuern für große Unternehmen erhöht werden.",
        "Der Mann, der das rote Auto in München kaufte, wohnt seit zwei Jahren mit seiner Frau in Köln.",
    ],
    "zh": ["李明昨天在北京的商店买了很多苹果和香蕉。", "这家公司去年收购了两个工厂，利润增长了百分之十。"],
}


@given(st.text())
def test_strings_hash_as_in_spacy(text):
    assert hashing.hash_string(text) == strings.hash_string(text)


@given(st.lists(st.integers(0, 2**64 - 1), min_size=1), st.integers(0, 100))
def test_table_keys_are_thincs(ids, seed):
    ids = np.array(ids, np.uint64)
    assert (hashing.table_keys(ids, seed) == NumpyOps().hash(ids, seed)).all()


@pytest.mark.parametrize("code", ["en", "de", "zh"])
def test_a_compiled_pipeline_agrees_with_spacy(code, news):
    texts = OTHERS.get(code) or [row["text"] for row in news] + TRICKY
    language = language_of(code)
    ours, theirs = open_pipeline(language).analyse(texts), StockPipeline(language).analyse(texts)
    for column in ("lengths", "words", "starts", "ends"):
        assert list(getattr(ours, column)) == list(getattr(theirs, column))
    for column in ("tags", "pos", "lemmas", "heads", "deps"):
        assert np.mean(np.array(getattr(ours, column)) == np.array(getattr(theirs, column))) >= 0.96, column


def test_english_is_read_without_importing_spacy():
    language_of("en").prepare()
    script = """
import sys
from kgcluster.extract.annotator import Annotator
from kgcluster.extract.languages import check_language, language_of
from kgcluster.lexicon import open_lexicons

text = "Acme bought the factory from Initech."
language_of("en").prepare()
check_language([text], language_of("en"))
assert next(Annotator("en", open_lexicons("en")).annotate([text])).events
print(*{"spacy", "thinc", "onnx", "py3langid", "scipy"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
