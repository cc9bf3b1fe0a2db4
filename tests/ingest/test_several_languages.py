"""Corpora in any language, and in several at once, with no language named."""

import json
import random

import numpy as np
import pytest

from kgcluster import Corpus
from kgcluster.extract import languages, vectors
from kgcluster.extract.annotator import Annotator
from kgcluster.extract.identification import identify
from kgcluster.extract.vectors import MultilingualMiniLM

# In each language, three texts on a parcel and then three on a password.
TEXTS = {
    "en": [
        "My parcel has still not been delivered.",
        "The courier lost the parcel that I ordered.",
        "When will my parcel finally arrive?",
        "I have forgotten the password to my account.",
        "How can I reset my password?",
        "The login page rejects my new password.",
    ],
    "de": [
        "Mein Paket wurde immer noch nicht geliefert.",
        "Der Bote hat das bestellte Paket verloren.",
        "Wann kommt mein Paket endlich bei mir an?",
        "Ich habe das Passwort für mein Konto vergessen.",
        "Wie kann ich mein Passwort zurücksetzen?",
        "Die Anmeldung mit dem neuen Passwort schlägt fehl.",
    ],
    "ru": [
        "Мою посылку до сих пор не доставили.",
        "Курьер потерял посылку, которую я заказал.",
        "Когда наконец придёт моя посылка?",
        "Я забыл пароль от своей учётной записи.",
        "Как я могу сбросить свой пароль?",
        "Страница входа не принимает мой новый пароль.",
    ],
    "ja": [
        "荷物がまだ配達されていません。",
        "配達員が注文した荷物をなくしました。",
        "私の荷物はいつ届きますか。",
        "アカウントのパスワードを忘れました。",
        "パスワードを再設定する方法を教えてください。",
        "新しいパスワードでログインできません。",
    ],
    "ko": [
        "택배 소포가 아직 배송되지 않았습니다.",
        "택배 기사가 주문한 소포를 분실했습니다.",
        "제 택배 소포는 언제 도착하나요?",
        "계정 비밀번호를 잊어버렸습니다.",
        "비밀번호를 어떻게 재설정하나요?",
        "새 비밀번호를 입력해도 로그인이 안 됩니다.",
    ],
    "th": [
        "พัสดุของฉันยังไม่ได้จัดส่ง",
        "พนักงานส่งของทำพัสดุหาย",
        "พัสดุของฉันจะมาถึงเมื่อไหร่",
        "ฉันลืมรหัสผ่านของบัญชี",
        "ฉันจะตั้งรหัสผ่านใหม่ได้อย่างไร",
        "เข้าสู่ระบบด้วยรหัสผ่านใหม่ไม่ได้",
    ],
    "hi": [
        "मेरा पार्सल अभी तक नहीं पहुँचा है।",
        "कूरियर वाले ने मेरा पार्सल खो दिया।",
        "मेरा पार्सल कब आएगा?",
        "मैं अपने खाते का पासवर्ड भूल गया हूँ।",
        "मैं अपना पासवर्ड कैसे बदलूँ?",
        "नए पासवर्ड से लॉगिन नहीं हो रहा है।",
    ],
    "zh": [
        "我的包裹到现在还没有送到。",
        "快递员把我订购的包裹弄丢了。",
        "我的包裹什么时候才能送到？",
        "我忘记了账户的密码。",
        "请问怎样重新设置密码？",
        "登录页面不接受我的新密码。",
    ],
}
SUBJECTS = [0, 0, 0, 1, 1, 1]


def records(*codes):
    return [{"id": f"{code}{n}", "text": text} for code in codes for n, text in enumerate(TEXTS[code])]


def recorded(corpus):
    rows = corpus.query("SELECT ?id ?code { ?document dcterms:identifier ?id ; dcterms:language ?code }")
    return sorted((row["id"], row["code"]) for row in rows)


def annotations(corpus):
    query = """SELECT ?id ?word {
        ?document dcterms:identifier ?id ; kgc:word ?node . BIND (STRAFTER(STR(?node), "word/") AS ?word) }"""
    return sorted((row["id"], row["word"]) for row in corpus.query(query))


@pytest.mark.parametrize("code", TEXTS)
def test_a_corpus_in_one_language_needs_no_option(code):
    with Corpus() as corpus:
        result = corpus.cluster(2, data=records(code))
        assert {found for _, found in recorded(corpus)} == {code}
        assert result.run.encoder == ("default" if code == "en" else "multilingual")
        assert result.evaluate(SUBJECTS)["accuracy"] == 1
        for cluster in result.clusters:
            assert cluster.label.split()[0].split("、")[0].lower() in " ".join(TEXTS[code]).lower()


def test_chinese_without_its_extra_is_read_plainly(monkeypatch):
    monkeypatch.setattr(languages, "find_spec", lambda _name: None)
    with Corpus() as corpus:
        result = corpus.cluster(2, data=records("zh"))
        assert result.run.resources["pipeline"] == "blank:zh"
        assert "events" in result.run.lacking
        assert result.evaluate(SUBJECTS)["accuracy"] == 1


def test_languages_join_by_subject_under_labels_in_the_main_one(tmp_path):
    more = ["A parcel was left at the wrong door.", "I need a new password for the app."]
    data = [*records(*TEXTS), *({"id": f"en-{n}", "text": text} for n, text in enumerate(more))]
    data += [{"id": f"en+{n}", "text": f"Hello. {text}"} for n, text in enumerate(TEXTS["en"])]
    with Corpus(tmp_path / "s.kg") as corpus:
        result = corpus.cluster(2, data=data)
        assert all(identifier.startswith(code) for identifier, code in recorded(corpus))
        assert result.evaluate([*SUBJECTS * len(TEXTS), 0, 1, *SUBJECTS])["accuracy"] == 1
        assert sorted(cluster.label for cluster in result.clusters) == ["parcel", "password"]
    with Corpus(tmp_path / "s.kg", read_only=True) as corpus:
        (placed,) = corpus.predict(["J'ai oublié le mot de passe de mon compte."])
        assert placed.cluster == result.labels[3]


def test_a_stray_line_needs_no_other_model(news, monkeypatch):
    monkeypatch.setattr(
        vectors.MultilingualMiniLM, "_exported", lambda _: pytest.fail("the encoder was switched")
    )
    with Corpus(jobs=1) as corpus:
        stories = [{"id": story["id"], "text": story["text"]} for story in news]
        run = corpus.cluster(3, data=stories + records("de")[:1]).run
        assert run.encoder == "default" and "pipeline-de" not in run.resources
        assert [pair for pair in recorded(corpus) if pair[1] != "en"] == [("de0", "de")]


@pytest.mark.parametrize(
    "text",
    [
        "@acme thx 4 nothing lol #fail http://t.co/a1b2c3",
        "LINQ to SQL vs NHibernate mapper",
        "presid sign budget deal avert shutdown",
        "Los Angeles Galaxy beat San Jose",
        "café menu",
        "0x80070057 /var/log/syslog",
        "👍👍👍",
        "",
    ],
)
def test_noisy_english_stays_english(text):
    assert identify(text, "en") == "en"


def test_foreign_texts_added_to_english_clusters(caplog):
    with Corpus() as corpus:
        first = corpus.cluster(2, data=records("en"))
        corpus.add(records("de"))
        assert "Cluster again" in caplog.text
        assert list(corpus.result().labels[:6]) == list(first.labels)
        assert corpus.cluster(2).evaluate(SUBJECTS * 2)["accuracy"] == 1
        assert corpus.explain("de0", run=1).evidence


def test_the_graph_depends_on_neither_order_nor_steps():
    english = [*records("en"), {"id": "more", "text": "Please send the parcel to my office."}]
    german = records("de")
    with Corpus(encoder="none") as whole, Corpus(encoder="none") as in_steps:
        whole.add(random.Random(0).sample(english + german, 13))
        in_steps.add(english + german[:1])  # a stray, until the others come
        in_steps.add(german[1:])
        assert annotations(whole) == annotations(in_steps)
        assert recorded(whole) == recorded(in_steps)


def test_a_named_language_is_forced_and_needs_no_pipeline():
    with Corpus(language="ru", encoder="none") as corpus:
        corpus.add(records("ru") + records("de")[:5])
        assert {code for _, code in recorded(corpus)} == {"ru"}


def test_a_german_run_of_format_1_stays_without_vectors(tmp_path):
    with Corpus(tmp_path / "s.kg", language="de", encoder="none") as corpus:
        corpus.cluster(2, data=records("de"))
        store = corpus.workspace.store
        store.graph.update(  # as 0.1.0 wrote it
            """DELETE WHERE { GRAPH ?g { ?d <http://purl.org/dc/terms/language> ?code } };
            DELETE { GRAPH ?g { ?run ?p "none" } } INSERT { GRAPH ?g { ?run ?p "default" } }
            WHERE { GRAPH ?g { ?run ?p "none" } }"""
        )
    file = tmp_path / "s.kg" / "kgcluster.json"
    manifest = json.loads(file.read_text()) | {"format": 1, "encoder": "default"}
    del manifest["pipelines"], manifest["language_forced"]
    file.write_text(json.dumps(manifest))
    with Corpus(tmp_path / "s.kg") as corpus:
        corpus.add([{"id": "new", "text": "Das Paket ist beschädigt angekommen."}])
        assert corpus.result().run.encoder == "default"
        corpus.remove("de0")
        assert "encoder" not in corpus.result().run.weights and corpus.explain("new").evidence
        assert [code for _, code in recorded(corpus)] == ["de"] * 6
        assert "encoder" in corpus.cluster(2).run.weights


@pytest.mark.parametrize("code", sorted(languages.LANGUAGE_NAMES))
def test_every_plain_tokeniser_reads_any_script(code):
    text = " ".join(texts[0] for texts in TEXTS.values()) + "\n\n Zebra\u200d _ \x85 😀"
    (found,) = Annotator(languages.tokeniser_for(code)).annotate([text])
    assert "parcel" in {word.lemma for word in found.words} and not found.events
    assert text[slice(*found.sentences[0])].startswith("My parcel")


def test_the_encoder_matches_translations_whatever_the_batch():
    encoder = MultilingualMiniLM()
    english, russian = encoder.encode(TEXTS["en"]), encoder.encode(TEXTS["ru"])
    assert np.array_equal(encoder.encode(TEXTS["ru"][:1])[0], russian[0])
    cosines = russian @ (english / np.linalg.norm(english, axis=1, keepdims=True)).T
    assert cosines.argmax(axis=1).tolist() == list(range(6))
