import csv
import shutil
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from kgcluster import Corpus
from kgcluster.cli import main
from kgcluster.workflow import reading, worker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TOPICS = {
    "oil": [
        "Crude oil prices rose sharply after the producers cut their output of barrels.",
        "The refinery bought two million barrels of crude oil from Norway.",
        "Oil prices fell as the pipeline reopened and tankers carried more crude.",
        "Petrolux drilled a new oil well and found large reserves of crude and gas.",
        "Higher fuel prices followed the strike at the oil refinery.",
        "The cartel did not raise its oil output, so a barrel of crude costs more.",
        "A truck carried diesel fuel from the oil refinery to the port.",
        "Petrolux sold its gas pipeline and three oil fields to Nordoil.",
        "Traders expect crude oil prices to climb as petroleum stocks shrink.",
        "Oil exports grew because the refineries produced more petrol and diesel.",
    ],
    "football": [
        "The striker scored two goals and his team won the football match.",
        "A late goal gave the club its first league victory of the season.",
        "The goalkeeper saved a penalty in the final minutes of the match.",
        "The coach praised his players after the team won the football cup.",
        "Fans cheered in the stadium as the striker headed the winning goal.",
        "The referee sent off a defender, and the team lost the match.",
        "The football club signed a young midfielder for the new league season.",
        "Our team played well, but the visitors scored the only goal of the game.",
        "The captain missed the cup match because the coach rested his best players.",
        "Rovers beat United in the football league with three goals after half time.",
    ],
    "medicine": [
        "The doctor treated the patient with antibiotics for a lung infection.",
        "Nurses at the hospital gave each patient a dose of the new vaccine.",
        "The drug lowered blood pressure in patients with heart disease.",
        "Surgeons at the hospital removed a tumour from the cancer patient.",
        "A clinical trial showed that the vaccine protects patients against the virus.",
        "The physician prescribed a drug to cure the fever and the infection.",
        "Doctors diagnosed the disease early, and the patient recovered in hospital.",
        "The clinic offers therapy and medicine to patients with diabetes.",
        "Symptoms of the viral infection include fever, so patients should see a doctor.",
        "The hospital tested a cancer drug on forty patients.",
    ],
    "cooking": [
        "Bake the bread in a hot oven and serve it with butter and cheese.",
        "The chef fried onions and garlic in butter for the tomato sauce.",
        "This cake recipe needs flour, sugar, butter and three eggs.",
        "Boil the pasta in salted water, then stir in the cheese sauce.",
        "She baked an apple pie with sugar and cinnamon in the oven.",
        "Simmer the vegetable soup and season it with salt, pepper and garlic.",
        "The recipe says to whisk the eggs with milk and flour.",
        "Roast the chicken in the oven with potatoes, onions and herbs.",
        "The cook chopped tomatoes and peppers for a salad with cheese.",
        "Knead the dough with flour and bake the loaf until it is brown.",
    ],
}


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def news():
    return [
        {"id": f"{topic}-{number}", "text": text, "topic": topic}
        for topic, texts in TOPICS.items()
        for number, text in enumerate(texts)
    ]


@pytest.fixture(scope="session")
def news_store(news, tmp_path_factory):
    """A clustered store that no test may change."""
    path = tmp_path_factory.mktemp("news") / "news.kg"
    with Corpus(path, base_iri="https://example.org/news/") as corpus:
        corpus.add(news)
        corpus.cluster(4)
    return path


@pytest.fixture
def store_copy(news_store, tmp_path):
    return shutil.copytree(news_store, tmp_path / "news.kg")


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, in the test's own folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["kgcluster", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as exit_:
            main()
        return Outcome(exit_.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def news_csv(news, tmp_path):
    with (path := tmp_path / "news.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(news[0]))
        writer.writeheader()
        writer.writerows(news)
    return path


@pytest.fixture
def parsed_ids(monkeypatch):
    """The ids of the documents that this process goes on to parse or encode."""
    ids = []

    def read_and_note(batch):
        ids.extend(batch.texts)
        return worker.read_batch(batch)

    monkeypatch.setattr(reading, "read_batch", read_and_note)
    return ids
