"""Whatever stops a run, the store opens, and the same command ends as an unbroken one does."""

import os
import signal
import subprocess
import sys
import textwrap

import pytest

from kgcluster import Corpus
from kgcluster.errors import KgclusterError
from kgcluster.ingest import dispatch
from kgcluster.ingest.workers import Workers
from kgcluster.kg import loading
from kgcluster.kg.store import Store

COMMAND = ("cluster", "news.csv", "-k", "4", "--jobs", "1", "--base-iri", "https://example.org/news/")
# Small batches and loads give the forty documents several commits.
SMALL_BATCHES, SMALL_LOADS = {"_BATCH_CHARACTERS": 1800}, {"_SMALLEST_LOAD": 1, "_LARGEST_LOAD": 1}


def run_with(preamble, folder):
    script = f"""
from kgcluster.cli import main
from kgcluster.ingest import dispatch
from kgcluster.kg import loading
vars(dispatch).update({SMALL_BATCHES})
vars(loading).update({SMALL_LOADS})
{textwrap.dedent(preamble)}
main()
"""
    return subprocess.run(
        [sys.executable, "-c", script, *COMMAND], cwd=folder, capture_output=True, text=True
    )


def events(corpus):
    return sorted(map(str, corpus.query("events")))


def assert_resumes(cli, news_store, folder, parsed_ids):
    with Corpus(folder / "news.kg") as broken:
        finished = set(broken.ids)
        assert [run.size for run in broken.runs()] in ([], [40])
    parsed_ids.clear()
    assert cli(*COMMAND).code == 0
    assert finished.isdisjoint(parsed_ids)
    with Corpus(folder / "news.kg") as resumed, Corpus(news_store, read_only=True) as unbroken:
        assert resumed.result().memberships == unbroken.result().memberships
        assert events(resumed) == events(unbroken)
        assert len(resumed.runs()) == 1
    return finished


@pytest.mark.parametrize("sent", [signal.SIGKILL, signal.SIGINT])
def test_a_signal_while_reading_keeps_the_finished_documents(cli, news_csv, news_store, parsed_ids, sent):
    preamble = f"""
        import itertools, os, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        calls, read = itertools.count(), dispatch.read_batch
        dispatch.read_batch = lambda batch: read(batch) if next(calls) < 2 else os.kill(os.getpid(), {sent})
    """
    stopped = run_with(preamble, news_csv.parent)
    assert stopped.returncode != 0
    assert "Traceback" not in stopped.stderr
    assert 0 < len(assert_resumes(cli, news_store, news_csv.parent, parsed_ids)) < 40


@pytest.mark.parametrize("failing_write", range(1, 6))
def test_a_failure_at_each_write_leaves_a_store_that_resumes(
    cli, news_csv, news_store, parsed_ids, monkeypatch, failing_write
):
    """Four loads of documents, then the run, then the pointer to it."""
    load, writes = Store.load, iter(range(100))

    def load_or_fail(*arguments, **options):
        if next(writes) == failing_write:
            raise OSError(28, "No space left on device")
        load(*arguments, **options)

    monkeypatch.setattr(Store, "load", load_or_fail)
    for module, settings in (dispatch, SMALL_BATCHES), (loading, SMALL_LOADS):
        for name, value in settings.items():
            monkeypatch.setattr(module, name, value)
    assert "No space left" in cli(*COMMAND).err
    assert_resumes(cli, news_store, news_csv.parent, parsed_ids)


def test_a_disk_that_refuses_writes_gives_a_message(cli, news_csv, news_store, parsed_ids):
    with Corpus(news_csv.with_suffix(".kg"), base_iri=COMMAND[-1]):
        pass
    preamble = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))"
    stopped = run_with(preamble, news_csv.parent)
    assert stopped.returncode == 1
    assert "Traceback" not in stopped.stderr
    assert_resumes(cli, news_store, news_csv.parent, parsed_ids)


def test_a_failed_removal_leaves_the_store_as_it_was(store_copy, monkeypatch):
    with Corpus(store_copy) as corpus:
        before = corpus.result().run
        with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
            patch.setattr("kgcluster.runs.rewrite.make_current", lambda *_: 1 / 0)
            corpus.remove("oil-0")
        assert corpus.result().run == before
    assert [path.name for path in store_copy.glob("data-*")] == ["data-1"]


def test_a_worker_that_dies_gives_an_error():
    with (
        pytest.raises(KgclusterError, match="worker process died"),
        Workers(4, jobs=2, executor=None) as pool,
    ):
        list(pool.completed(os._exit, [1] * 4))
