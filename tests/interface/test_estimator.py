import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from kgcluster import Corpus, SemanticClusterer, Steering
from kgcluster.errors import InputError

NEW = ["The price of crude oil fell.", "Fry the garlic in butter."]
PURCHASES = [(name, place) for name in ("Siemens", "Toyota") for place in ("Paris", "Osaka", "Brazil")]


class Hashing:
    def encode(self, texts):
        return HashingVectorizer(n_features=256, stop_words="english").transform(texts).toarray()


@pytest.fixture(scope="module")
def frame(news):
    return pd.DataFrame(news).set_index("id")


@pytest.fixture(scope="module")
def fitted(frame):
    return SemanticClusterer(4).fit(frame["text"])


def test_a_series_is_clustered_by_topic(fitted, frame):
    assert adjusted_rand_score(frame["topic"], fitted.labels_) == 1
    assert fitted.probabilities_.shape == (40,)
    assert [cluster.size for cluster in fitted.clusters_] == [10] * 4


def test_predict_and_transform_agree(fitted, frame):
    assert list(fitted.predict(frame["text"])) == list(fitted.labels_)
    assert list(fitted.predict([*NEW, NEW[0], None])) == [*fitted.labels_[[0, -1, 0]], -1]
    assert list(fitted.transform(NEW).argmax(axis=1)) == list(fitted.predict(NEW))
    assert fitted.transform([""]).tolist() == [[0] * 4]
    assert (fitted.predict([]).shape, fitted.transform([]).shape) == ((0,), (0, 4))


def test_joblib_keeps_a_fitted_model(fitted, tmp_path):
    joblib.dump(fitted, tmp_path / "model.joblib")
    assert (joblib.load(tmp_path / "model.joblib").transform(NEW) == fitted.transform(NEW)).all()


def test_a_clone_has_the_parameters_and_not_the_fit(fitted):
    copy = clone(fitted)
    assert copy.get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        copy.predict(NEW)


def test_it_feeds_a_pipeline(frame):
    pipeline = make_pipeline(SemanticClusterer(4), LogisticRegression()).fit(frame["text"], frame["topic"])
    assert list(pipeline.predict(NEW)) == ["oil", "cooking"]


def test_an_encoder_of_the_users_and_its_vectors_ready_made_give_the_same(frame):
    texts = list(frame["text"])
    own = SemanticClusterer(4, encoder=Hashing()).fit(texts)
    ready = SemanticClusterer(4).fit(texts, embeddings=Hashing().encode(texts))
    assert np.allclose(own.transform(NEW), ready.transform(NEW, embeddings=Hashing().encode(NEW)), atol=1e-4)
    with pytest.raises(InputError, match="embeddings="):
        ready.predict(NEW)


def test_steering_goes_by_position(frame):
    labels = SemanticClusterer(4, steering=Steering(must_link=[(0, 39)])).fit_predict(frame["text"])
    assert labels[0] == labels[39]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ("Oil rose.", {}, "one string"),
        ({"a": "Oil rose."}, {}, "mapping"),
        ([["oil", "rose"]], {}, "type list"),
        (np.ones((3, 1)), {}, "type float"),
        (np.full((2, 2), "oil"), {}, "one column"),
        (NEW, {"embeddings": [[1]]}, "2 documents"),
    ],
)
def test_input_of_the_wrong_shape_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        SemanticClusterer().fit(data, **options)


def test_a_result_shows_as_a_table_and_its_labels_as_text(store_copy):
    with Corpus(store_copy) as corpus:
        result = corpus.rename(0, "<b>oil</b>")
    assert "<td>&lt;b&gt;oil&lt;/b&gt;</td>" in result._repr_html_()
    assert list(result.to_pandas()["cluster"]) == list(result.labels)
    assert sum(kind == "document" for _, kind in result.to_networkx().nodes(data="kind")) == 40


@pytest.mark.parametrize(
    "lens",
    [{}, *({"by": name} for name in Corpus.lenses() if name != "own-kinds"), {"apart_from": "actions"}],
    ids=str,
)
def test_building_only_what_the_lens_reads_gives_what_a_whole_graph_does(frame, lens):
    texts = [*frame["text"], *(f"{name} bought a plant in {place}." for name, place in PURCHASES)]
    estimator = SemanticClusterer(3, n_jobs=1, **lens).fit(texts)
    with Corpus(jobs=1) as corpus:
        result = corpus.cluster(3, data=[{"id": n, "text": text} for n, text in enumerate(texts)], **lens)
    assert list(estimator.probabilities_) == [member.score for member in result.memberships]
    assert list(estimator.labels_) == list(result.labels)
    assert [(c.label, c.phrases, c.concepts, c.frames) for c in estimator.clusters_] == [
        (c.label, c.phrases, c.concepts, c.frames) for c in result.clusters
    ]
    assert estimator._settings.words_only == ("actions" not in lens.values())
