"""Parsing and encoding batches of texts: in this process, on every core, or on the user's executor.

On this machine, processes parse, and threads encode with one copy of the model. A worker needs nothing
from the parent's disk.
"""

import gc
import math
import multiprocessing
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Any, Self, TypeVar

from kgcluster.errors import InputError, KgclusterError, import_extra
from kgcluster.extract.asides import plain
from kgcluster.extract.languages import (
    import_spacy_without_torch,
    installed_pipelines,
    language_of,
    tokeniser_for,
)
from kgcluster.extract.vectors import Encoder, Vectors
from kgcluster.kg.graph_writer import GraphWriter, SharedNodes
from kgcluster.kg.terms import Iris
from kgcluster.lexicon import LexiconFile, open_lexicons

if TYPE_CHECKING:
    from kgcluster.extract.annotator import Annotator

# A pipeline is not safe to share between threads, which an executor of the user's may have.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Recipe:
    """How to turn a text into a graph. `pipelines` are by language code, and `language` is the main one.

    With `words_only`, the graph has the text's words and names, and no sentences, events or chains.
    """

    iris: Iris
    language: str
    pipelines: dict[str, str]
    lexicons: tuple[LexiconFile, ...]
    words_only: bool = False


@dataclass(frozen=True)
class Batch:
    """Texts, their wrapping masked, and their languages, by id. Without a recipe they are only encoded."""

    texts: dict[str, str]
    recipe: Recipe | None
    encoders: tuple[Encoder, ...]
    dates: dict[str, date | None] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)


@dataclass
class BatchResult:
    """Each document's N-Quads by id, and its vectors by encoder, in the order of the batch."""

    graphs: dict[str, bytes] = field(default_factory=dict)
    shared: SharedNodes = field(default_factory=SharedNodes)
    vectors: dict[str, Vectors] = field(default_factory=dict)


def encode_batch(batch: Batch) -> dict[str, Vectors]:
    contents = list(map(plain, batch.texts.values())) if batch.encoders else []
    return {encoder.name: encoder.encode(contents) for encoder in batch.encoders}


def read_batch(batch: Batch) -> BatchResult:
    with _ONE_AT_A_TIME:
        result = BatchResult(vectors=encode_batch(batch))
        if recipe := batch.recipe:
            writer = GraphWriter(recipe.iris)
            for code in sorted(set(batch.languages.values())):
                ids = [identifier for identifier in batch.texts if batch.languages[identifier] == code]
                spec = recipe.pipelines.get(code)
                # A stray text is not worth compiling the user's lexicons for its language.
                reader = annotator(
                    spec or tokeniser_for(code), recipe.lexicons, None if spec else recipe.language
                )
                texts, dates = [batch.texts[i] for i in ids], list(map(batch.dates.get, ids))
                annotated = reader.annotate(texts, dates, words_only=recipe.words_only)
                for identifier, annotations in zip(ids, annotated, strict=True):
                    result.graphs[identifier] = writer.nquads(identifier, annotations)
            result.shared = writer.shared
    return result


@lru_cache(maxsize=32)
def annotator(spec: str, files: tuple[LexiconFile, ...], labelled_in: str | None = None) -> "Annotator":
    """With `labelled_in`, the user's lexicons are read in that language, and there is no wordnet."""
    language = language_of(spec)
    if os.environ.get(_OWN_WORKER) and not language.folder:
        import_spacy_without_torch()
    from kgcluster.extract.annotator import Annotator

    lexicons = open_lexicons(labelled_in, files, wordnet=False) if labelled_in else language.lexicons(files)
    return Annotator(spec, lexicons)


def import_parser() -> None:
    """A worker's warm-up, before the texts' languages are known. An installed pipeline may need PyTorch."""
    if not installed_pipelines():
        import_spacy_without_torch()
        import_module("kgcluster.extract.annotator")


Task = TypeVar("Task")
Done = TypeVar("Done")

# Enough waiting work that no worker idles while the store loads a batch.
_TASKS_AHEAD_PER_WORKER = 12
_TASKS_AHEAD_ELSEWHERE = 128
# Starting a worker takes about as long as reading this many batches.
_BATCHES_PER_WORKER = 2
_OWN_WORKER = "KGCLUSTER_WORKER"
_WORKER_ENVIRONMENT = {
    _OWN_WORKER: "1",
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "RAYON")},
    "VECLIB_MAXIMUM_THREADS": "1",
    # Else loky takes a worker's caches, which are bounded, for a leak, and restarts it.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "2e9",
}


class Workers:
    """Those for about `expected` tasks. Processes start at once, and run `warm_up` while they wait.

    Unless the user gives `jobs`, processes get their `share` of the cores. The threads use what is left.
    """

    def __init__(
        self,
        expected: int,
        *,
        jobs: int | None,
        executor: Executor | None,
        share: float = 1,
        warm_up: Callable[[], None] | None = None,
    ) -> None:
        self._executor, self._ahead = executor, _TASKS_AHEAD_ELSEWHERE
        self._pool: Any = None
        self.threads: Executor | None = None
        if executor:
            return
        import loky

        # As in joblib, -1 is every core and -2 all but one.
        cores = jobs if jobs and jobs > 0 else loky.cpu_count() + 1 + (jobs or -1)
        if cores <= 1:
            return
        count = min(cores if jobs and share else math.ceil(share * cores), expected // _BATCHES_PER_WORKER)
        self.threads, self._ahead = ThreadPoolExecutor(cores), cores * _TASKS_AHEAD_PER_WORKER
        # A daemon, such as a worker of multiprocessing.Pool, may start no process.
        if count and not multiprocessing.current_process().daemon:
            # loky does not import the user's script again, so that needs no __main__ guard.
            self._executor = self._pool = loky.ProcessPoolExecutor(
                count, initializer=_start_worker, initargs=(os.getpid(), warm_up), env=_WORKER_ENVIRONMENT
            )
            self._pool.submit(os.getpid)  # loky starts its processes with the first task

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_processes()
        if self.threads:
            self.threads.shutdown(cancel_futures=True)

    def completed(self, work: Callable[[Task], Done], tasks: Iterable[Task]) -> Iterator[tuple[Task, Done]]:
        """Each task with its result, as they finish; only a bounded number is held. Call it once."""
        if self._executor:
            yield from _through(self._executor, work, iter(tasks), self._ahead)
        else:
            yield from (
                (task, work(task)) for task in _drawn_ahead(tasks, self._ahead if self.threads else 0)
            )
        self._stop_processes()  # what comes next may need their memory

    def _stop_processes(self) -> None:
        if pool := self._pool:
            self._pool = None
            pool.shutdown(kill_workers=True)


def _drawn_ahead(tasks: Iterable[Task], ahead: int) -> Iterator[Task]:
    """Drawing a task sets the threads to work on their part of it."""
    drawn: deque[Task] = deque()
    for task in tasks:
        drawn.append(task)
        if len(drawn) > ahead:
            yield drawn.popleft()
    yield from drawn


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    distributed = import_extra("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(
                f"The scheduler has no workers. Start one with `dask worker {address}`."
            ) from error
        yield client.get_executor(pure=False)


def _through(
    executor: Executor,
    work: Callable[[Task], Done],
    tasks: Iterator[Task],
    ahead: int,
) -> Iterator[tuple[Task, Done]]:
    running: dict[Future[Done], Task] = {}
    try:
        while True:
            running |= {executor.submit(work, task): task for task in islice(tasks, ahead - len(running))}
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    except Exception as error:
        if isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker":
            raise KgclusterError(
                "A worker process died, perhaps for lack of memory. The documents finished so far are kept: "
                "run the same command again, with fewer --jobs if it happens twice."
            ) from error
        raise


def _start_worker(parent: int, warm_up: Callable[[], None] | None) -> None:
    """Leave Ctrl-C to the parent, and go when it does, even if it was killed."""
    import signal

    def watch() -> Any:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    gc.set_threshold(200_000)  # a worker makes millions of objects, and hardly a cycle to collect
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=watch, daemon=True).start()
    if warm_up:
        warm_up()
        gc.freeze()  # modules stay, so the collector need not search them
