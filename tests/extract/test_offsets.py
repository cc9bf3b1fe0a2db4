"""Offsets are true in any text, and a text's annotations depend on that text alone."""

import re
import tracemalloc
import unicodedata
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgcluster.extract.annotator import LONGEST_SECTION, Annotator
from kgcluster.extract.parser import Parser
from kgcluster.lexicon import open_lexicons

SENTENCE = "Angela Merkel purchased the cafe\u0301."
SNIPPETS = [
    *("Acme", "has to", "buy", "was sold", "by", "which", "and", "not", "the Bank of", "Mr", "THE OIL PRICE"),
    *(
        "公司",
        "被",
        "收购了",
        "die",
        "Türen",
        "wurde",
        "gekauft",
        "Reset",
        "re-opened",
        "one of",
        "e\u0301",
        "İ",
        "ß",
        "😀",
        "x" * 120,
    ),
    *(
        " ",
        " ",
        " ",
        "  ",
        "\n",
        "\r\n",
        "\n\n",
        "\t",
        "\xa0",
        "\xad",
        "\0",
        "\n> ",
        ". ",
        ",",
        "----",
        "n't",
    ),
    *("&amp;", "&#10;", "<b>", "<br>", "\x1b[0m"),
]
texts = st.lists(st.sampled_from(SNIPPETS) | st.text(max_size=6), max_size=25).flatmap(
    lambda parts: st.sampled_from(["".join(parts), " ".join(parts)])
)


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text.upper().lower()))


@pytest.fixture(scope="module")
def parser():
    return Parser("en")


@settings(max_examples=300)
@given(texts)
def test_every_token_is_where_its_offsets_say(parser, text):
    (parse,) = parser.parse([text])
    bounds = [0, *(at for span in zip(parse.starts, parse.ends, strict=True) for at in span), len(text)]
    assert bounds == sorted(bounds)
    for word, start, end in zip(parse.words, parse.starts, parse.ends, strict=True):
        original = re.sub(r"&#?\w+;|</?\w+>|\x1b\[0m", "", text[start:end])
        assert letters(original) == letters(word)
    assert [token for sentence in parse.sentences for token in sentence] == list(range(len(parse.words)))


@settings(max_examples=100)
@given(texts, texts)
def test_a_sentence_is_found_among_any_noise(annotate, before, after):
    text = f"{before}.\n\n{SENTENCE}\n\n{after}"
    found = annotate(text)
    (event,) = [event for event in found.events if event.action.lemma == "purchase"]
    assert text[slice(*event.span)] == "purchased"
    assert text[slice(*found.sentences[event.sentence])] == SENTENCE
    assert "Angela Merkel" in [text[slice(*mention.span)] for mention in found.mentions]


@pytest.mark.parametrize("language", ["en", "de", "zh"])
@settings(max_examples=40)
@given(batch=st.lists(texts, max_size=4))
def test_any_text_reads_the_same_alone_and_in_a_batch(annotator, annotate, language, batch):
    together = list(annotator(language).annotate(batch))
    assert together == [annotate(text, language) for text in batch]
    for found in together:
        for event in found.events:
            sentence = found.sentences[event.sentence]
            assert sentence.begin <= event.span.begin < event.span.end <= sentence.end


def test_order_and_history_change_nothing(annotator, news):
    texts = [row["text"] for row in news]
    texts += [" ".join(texts), "", "OIL PRICES RISE\nPetrolux said so."]
    fresh = Annotator("en", open_lexicons("en"))
    assert list(fresh.annotate(texts[::-1]))[::-1] == list(annotator().annotate(texts))


@pytest.mark.parametrize("marks", ["’“”\xa0", '´"" '])
def test_typography_changes_nothing(annotate, marks):
    text = "I'm sure it's late. O'Leary said <we didn't pay>_today."
    plain, typed = (text.translate(str.maketrans("'<>_", each)) for each in ('\'"" ', marks))
    assert annotate(typed) == annotate(plain)


def test_a_reopened_pipeline_reads_the_same(annotate, monkeypatch):
    expected = annotate(SENTENCE)
    monkeypatch.setattr("kgcluster.extract.parser._LARGEST_VOCABULARY", 0)
    assert annotate(SENTENCE) == expected


@pytest.mark.parametrize("separator", [" ", "\r\n\r\n"])
def test_a_long_text_is_read_in_sections_with_true_offsets(annotate, separator):
    count = 2 * LONGEST_SECTION // len(SENTENCE) + 100
    text = separator.join([SENTENCE] * count)
    found = annotate(text)
    assert [text[begin:end] for begin, end in found.sentences] == [SENTENCE] * count
    assert [event.sentence for event in found.events] == list(range(count))
    assert {text[slice(*event.span)] for event in found.events} == {"purchased"}
    assert len(found.mentions) == 1


@pytest.mark.parametrize(
    ("unit", "language"), [("ab", "en"), ("word ", "en"), ("a,", "en"), ("(", "en"), ("公司收购工厂", "zh")]
)
def test_a_text_with_no_full_stops_is_covered_by_short_sentences(annotate, unit, language):
    text = (unit * (12_000 // len(unit))).strip()
    sentences = annotate(text, language).sentences
    assert (sentences[0].begin, sentences[-1].end) == (0, len(text))
    assert not any(text[one.end : other.begin].strip() for one, other in pairwise(sentences))
    assert unit == "(" or max(end - begin for begin, end in sentences) <= 5_000


def test_memory_does_not_grow_with_an_unbroken_text(annotate):
    def peak(sections):
        text = "ab" * (sections * LONGEST_SECTION // 2)
        tracemalloc.start()
        assert annotate(text).sentences[-1].end == len(text)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(8) < 1.5 * peak(2)
