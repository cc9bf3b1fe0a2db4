"""Fusion through the real parser, store and encoder."""

import random
import subprocess
import sys

from kgcluster import Corpus, Steering

HEADLINES = [
    "球队赢了比赛",
    "球员在球场训练",
    "球迷观看足球比赛",
    "股票价格上涨",
    "股市今天下跌",
    "股东卖出股份",
]


def test_row_order_and_copies_change_nothing(news):
    def clusters(records):
        with Corpus() as corpus:
            corpus.add(records)
            return {m.id: (m.cluster, m.score) for m in corpus.cluster(7).memberships}

    records = [*news, {**news[0], "id": "copy"}]
    found = clusters(records)
    assert found == clusters(random.Random(0).sample(records, len(records)))
    assert found["copy"] == found[news[0]["id"]]


def test_chinese_words_meet_in_their_characters():
    with Corpus(language="zh") as corpus:
        corpus.add(HEADLINES)
        assert {"球", "股"} <= set(corpus.features().views["characters"].names)
        result = corpus.cluster(2)
        assert result.run.weights["characters"] == result.run.weights["terms"]
        corpus.cluster(2, steering=Steering(ignore=["球队"]))
        assert "球" not in str(corpus.explain(corpus.ids[1]).evidence[0].reasons)


def test_the_gist_of_a_long_text_needs_no_spacy(news_store):
    code = (
        "import sys; from kgcluster.extract.vectors import gist;"
        "print(gist('The cat sat on a mat. ' * 20), 'spacy' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "cat sat mat False"
