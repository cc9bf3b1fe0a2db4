import csv
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from kgcluster import Corpus
from kgcluster.cli import main
from kgcluster.workflow import reading, worker

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

NEWS = Path(__file__).parent.parent / "examples" / "news.csv"


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def news():
    return list(csv.DictReader(NEWS.read_text("utf-8").splitlines()))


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
def news_csv(tmp_path):
    return Path(shutil.copy(NEWS, tmp_path))


@pytest.fixture
def parsed_ids(monkeypatch):
    """The ids of the documents that this process goes on to parse or encode."""
    ids = []

    def read_and_note(batch):
        ids.extend(batch.texts)
        return worker.read_batch(batch)

    monkeypatch.setattr(reading, "read_batch", read_and_note)
    return ids
