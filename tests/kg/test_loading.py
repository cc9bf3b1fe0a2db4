"""Commits that wait their turn."""

import threading

import pytest

from kgcluster.kg import documents
from kgcluster.kg.loading import Loader
from kgcluster.kg.store import Manifest, Store
from kgcluster.readers import Document


def commit_two(store, queued):
    with Loader(store, ()) as loader:
        for sequence, name in enumerate("ab"):
            loader.add(Document(name, "text", "source", "", {}), sequence, b"", replaces=False)
            loader.commit()
        queued.set()
        loader.wait()


def test_a_commit_does_not_make_its_caller_wait_for_the_one_before(monkeypatch):
    store, queued, load = Store(Manifest("https://example.org/")), threading.Event(), Store.load
    monkeypatch.setattr(store, "load", lambda quads: queued.wait(10) and load(store, quads))
    commit_two(store, queued)
    assert documents.identifiers_in_order(store) == ["a", "b"]


def test_nothing_is_stored_after_a_commit_that_failed(monkeypatch):
    store, queued = Store(Manifest("https://example.org/")), threading.Event()

    def fail_once(_):
        queued.wait(10)
        monkeypatch.undo()
        raise OSError("no space left")

    monkeypatch.setattr(store, "load", fail_once)
    with pytest.raises(OSError, match="no space left"):
        commit_two(store, queued)
    assert documents.identifiers_in_order(store) == []
