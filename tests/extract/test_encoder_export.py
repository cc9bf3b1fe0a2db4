"""The exported encoder is the published model, and a text's batch changes nothing."""

import numpy as np
import pytest
from onnxruntime import InferenceSession
from tokenizers import Tokenizer

from kgcluster.cluster.space import unit
from kgcluster.explain.attribution import _SAME_READING
from kgcluster.extract.vectors import MiniLM, MultilingualMiniLM, gist
from kgcluster.resources import ENCODER, fetch

ORDERS = ["", *(f"my order {number} is {'very ' * (number % 7)}late" for number in range(700))]


def test_vectors_match_the_published_networks_which_older_stores_hold(news):
    texts = [*ORDERS[:30], *(row["text"] for row in news), " ".join(row["text"] for row in news)]
    whole = InferenceSession(str(fetch(ENCODER) / "model_quantized.onnx"))
    tokenizer = Tokenizer.from_file(str(fetch(ENCODER) / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(64)

    def published(text):
        ids = np.array([tokenizer.encode(gist(text)).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return whole.run(None, inputs)[0][0].mean(axis=0)

    cosines = (unit(MiniLM().encode(texts)) * unit(np.array(list(map(published, texts))))).sum(axis=1)
    assert cosines.mean() > 0.99 and cosines.min() > _SAME_READING


@pytest.mark.parametrize("encoder", [MiniLM(), MultilingualMiniLM()], ids=["English", "multilingual"])
def test_a_vector_is_exactly_that_of_its_text_alone(encoder):
    order = np.random.default_rng(0).permutation(len(ORDERS))
    for row, vector in list(zip(order, encoder.encode([ORDERS[row] for row in order]), strict=True))[:40]:
        assert np.array_equal(vector, encoder.encode([ORDERS[row]])[0])
