"""Child processes that answer queries. Oxigraph has no time-out, so only a process can be stopped."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from kgcluster.errors import KgclusterError, QueryError
from kgcluster.explore.answering import MEGABYTE, Answer, LimitError, Question, answer
from kgcluster.kg.folder import read_manifest
from kgcluster.kg.store import Store

_AT_ONCE = 2
_WATCH_SECONDS = 0.05


@dataclass(frozen=True)
class Limits:
    """What one query may take."""

    seconds: float = 30
    result_megabytes: float = 64
    memory_megabytes: float = 2048


class Workers:
    def __init__(self, store: Path, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._turns = threading.Semaphore(_AT_ONCE)
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    def ask(self, question: Question, is_abandoned: Callable[[], bool]) -> Answer:
        """Waits for its turn. A worker is stopped at a limit, or when nobody wants the answer any more."""
        with self._turns:
            with self._lock:
                worker = self._idle.pop() if self._idle else _Worker(self._store, self._limits)
                self._all.add(worker)
            try:
                reply = worker.ask(question, is_abandoned)
            except BaseException:
                worker.stop()
                self._all.discard(worker)
                raise
            self._idle.append(worker)
        if isinstance(reply, KgclusterError):
            raise reply
        return reply

    def close(self) -> None:
        for worker in list(self._all):
            worker.stop()


class _Worker:
    def __init__(self, store: Path, limits: Limits) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy the server's threads' locks
        self._limits = limits
        self._pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end, store, limits), daemon=True)
        self._process.start()
        far_end.close()

    def ask(self, question: Question, is_abandoned: Callable[[], bool]) -> Answer | KgclusterError:
        try:
            self._pipe.send(question)
            self._pipe.recv()  # the clock starts when the worker does
            self._watch(is_abandoned)
            reply: Answer | KgclusterError = self._pipe.recv()
        except (EOFError, OSError, psutil.Error) as error:
            raise QueryError("The query crashed its process. Try one that is less deeply nested.") from error
        return reply

    def stop(self) -> None:
        self._process.kill()
        self._process.join()

    def _watch(self, is_abandoned: Callable[[], bool]) -> None:
        limits, process = self._limits, psutil.Process(self._process.pid)
        deadline = time.monotonic() + limits.seconds
        while not self._pipe.poll(_WATCH_SECONDS):
            if is_abandoned():
                raise QueryError("The query was stopped, as its client has left.")
            if time.monotonic() > deadline:
                raise LimitError(f"{limits.seconds:g} seconds", "--timeout")
            if process.memory_info().rss > limits.memory_megabytes * MEGABYTE:
                raise LimitError(f"{limits.memory_megabytes:g} MB of memory", "--max-memory")


def _work(pipe: Connection, folder: Path, limits: Limits) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    threading.Thread(target=_end_with_parent, daemon=True).start()
    store = Store(read_manifest(folder), folder, read_only=True)
    try:
        while question := pipe.recv():
            pipe.send(None)
            try:
                pipe.send(answer(store, question, int(limits.result_megabytes * MEGABYTE)))
            except KgclusterError as error:
                pipe.send(error)
    except (EOFError, ConnectionError):
        return


def _end_with_parent() -> None:
    """A query must not outlive a server that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
