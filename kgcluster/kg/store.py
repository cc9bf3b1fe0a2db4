"""One corpus's store: an Oxigraph database in a folder or in memory. Each write here is atomic.

kgcluster.json    the manifest, which names the data folder in use
lock
lexicons/         copies of the user's lexicon files, and each one compiled
data-1/graph/     Oxigraph
data-1/models/    each run's fitted model
data-1/cache/     vectors, feature matrices and neighbours, which can be rebuilt
data-1/snapshots/ what a running server reads
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import pyoxigraph as ox

from kgcluster.errors import StoreError
from kgcluster.files import SCRATCH_PREFIX, written_whole
from kgcluster.kg import forks
from kgcluster.kg.terms import GRAPH, Iris
from kgcluster.locks import Lock, try_lock

Node = ox.NamedNode | ox.Literal

FORMAT = 2
MANIFEST = "kgcluster.json"
LOCK = "lock"
COMPILED = ".compiled"
_LOCK_TIMEOUT_SECONDS = 3
_WRITE_COUNT_KEY = "edition"


@dataclass(frozen=True)
class Manifest:
    """`revision` changes when a document's graph does, and `write_count` on every write.

    `language` names the main language's pipeline, and `pipelines` that of each language, by its code.
    """

    base_iri: str
    language: str = "en"
    encoder: str = "default"
    lexicons: list[str] = field(default_factory=list)
    keep_wrapping: bool = False
    unwrapped_at: int = -1  # the revision at which the boilerplate was last learnt from every text
    next_sequence: int = 0
    highest_deleted_run: int = 0
    # The highest row number removed, by the digest of what comes before it in the id.
    retired_ids: dict[str, int] = field(default_factory=dict)
    # The name of the file that each of the user's graphs was loaded from.
    own_graphs: dict[str, str] = field(default_factory=dict)
    generation: int = 1
    revision: int = 0
    write_count: int = 0
    pipelines: dict[str, str] = field(default_factory=dict)
    language_forced: bool = False
    format: int = FORMAT

    @property
    def data(self) -> str:
        return f"data-{self.generation}"


def is_store(path: Path) -> bool:
    return (path / MANIFEST).is_file()


def is_vacant(path: Path) -> bool:
    return not path.exists() or (path.is_dir() and not any(path.iterdir()))


def read_manifest(folder: Path) -> Manifest:
    if is_vacant(folder):
        raise StoreError(f"There is no store at {folder}. `kgcluster cluster FILE` makes one.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format"] > FORMAT:
            raise StoreError(
                f"{folder} has store format {fields['format']}, and this kgcluster reads up to {FORMAT}. "
                "Upgrade kgcluster."
            )
        fields.setdefault("keep_wrapping", True)  # format 1 read its texts whole
        return Manifest(write_count=fields.pop(_WRITE_COUNT_KEY, 0), **fields)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
        raise StoreError(
            f"{folder} is not a kgcluster store, and was left as it is. Name a store or a new folder."
        ) from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    fields = asdict(manifest) | {"format": FORMAT}
    fields[_WRITE_COUNT_KEY] = fields.pop("write_count")
    with written_whole(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


def acquire(folder: Path, *, shared: bool) -> Lock:
    """Many readers or one writer."""
    try:
        lock = try_lock(folder / LOCK, shared=shared, timeout=_LOCK_TIMEOUT_SECONDS)
    except OSError as error:
        raise StoreError(
            f"{folder} cannot be opened ({error.strerror or error}). "
            "Keep the store on a disk that has file locks, in a folder that you may write to."
        ) from error
    if lock is None:
        raise StoreError(
            f"{folder} is in use by another process or an open Corpus. Try again when that has finished."
        )
    return lock


def sweep(folder: Path, manifest: Manifest) -> None:
    """Delete what an interrupted write or a finished swap left behind."""
    data = folder / manifest.data
    parents = (folder, folder / "lexicons", *data.glob("*/"))
    scratch = [path for parent in parents for path in parent.glob(f"{SCRATCH_PREFIX}*")]
    for path in (*scratch, *folder.glob("data-*")):
        if path != data and (path in scratch or path.name.removeprefix("data-").isdigit()):
            shutil.rmtree(path)
    for copy in folder.glob("lexicons/*"):
        if copy.name.removesuffix(COMPILED) not in manifest.lexicons:
            shutil.rmtree(copy, ignore_errors=True) if copy.is_dir() else copy.unlink()


class Store:
    def __init__(self, manifest: Manifest, folder: Path | None = None, *, read_only: bool = False) -> None:
        """A store in memory, or the graph in a folder that the caller has locked. See `open`."""
        self.manifest = manifest
        self.folder = folder
        self.read_only = read_only
        self.iris = Iris(manifest.base_iri)
        self._lock: Lock | None = None
        self._graph: ox.Store | None = self._open_graph()

    @classmethod
    def open(cls, folder: Path, *, read_only: bool = False) -> Self:
        read_manifest(folder)  # a foreign folder is refused before a lock file is put in it
        if not read_only:
            forks.require_unforked()
        lock = acquire(folder, shared=read_only)
        try:
            manifest = read_manifest(folder)
            if not (folder / manifest.data / "graph").is_dir():
                raise StoreError(f"{folder} is damaged: {manifest.data}/graph is missing. Restore a copy.")
            if not read_only:
                sweep(folder, manifest)
            store = cls(manifest, folder, read_only=read_only)
        except BaseException:
            lock.release()
            raise
        store._lock = lock
        return store

    @classmethod
    def create(cls, folder: Path, manifest: Manifest) -> None:
        """Make an empty store, unless another process has just made one there."""
        forks.require_unforked()
        folder.parent.mkdir(parents=True, exist_ok=True)
        try:
            with written_whole(folder.resolve()) as draft:
                cls(manifest, draft).close()
                write_manifest(draft, manifest)
                (draft / LOCK).touch()
        except OSError:
            if not is_store(folder):
                raise

    def close(self) -> None:
        if forks.is_inherited(self):
            return
        self._graph = None  # Oxigraph closes with its last reference
        if self._lock:
            self._lock.release()

    @property
    def is_open(self) -> bool:
        return self._graph is not None

    @property
    def graph(self) -> ox.Store:
        if self._graph is None:
            raise StoreError("This corpus is closed. Use it inside its `with` block, or open it again.")
        if not self.read_only and forks.is_inherited(self):
            # The parent's compaction may have held the database's mutex at the fork, and a read would hang.
            raise StoreError(
                "This process was forked from one that has this corpus open for writing. "
                'Open it with read_only=True before the fork, or use multiprocessing.get_context("spawn").'
            )
        return self._graph

    def beside(self, name: str) -> Path | None:
        """The folder `name` beside the graph, or None for a store in memory."""
        if self.folder is None:
            return None
        path = self.folder / self.manifest.data / name
        path.mkdir(exist_ok=True)
        return path

    def quads(
        self,
        subject: ox.NamedNode | None = None,
        predicate: ox.NamedNode | None = None,
        value: Node | None = None,
        graph: ox.NamedNode | None = None,
    ) -> Iterator[Any]:
        """The store's own quads. Those that the user has loaded come only if their `graph` is named."""
        found: Iterator[Any] = self.graph.quads_for_pattern(subject, predicate, value, graph)
        if graph is None and self.manifest.own_graphs:
            return (quad for quad in found if not quad.graph_name.value.startswith(GRAPH.iri))
        return found

    def value(self, subject: ox.NamedNode | None, predicate: ox.NamedNode) -> str | None:
        return next((quad.object.value for quad in self.quads(subject, predicate)), None)

    def load(self, quads: bytes | Iterable[ox.Quad], *, documents: bool = True) -> None:
        """Add quads, or N-Quads that the package wrote. Pass `documents=False` if no feature can change."""
        self._count_write(documents)
        if isinstance(quads, bytes):
            self.graph.bulk_load(quads, ox.RdfFormat.N_QUADS, lenient=True)
        else:
            self.graph.bulk_extend(quads)

    def change(
        self,
        *,
        drop: Iterable[ox.NamedNode] = (),
        delete: Iterable[ox.Quad] = (),
        insert: Iterable[ox.Quad] = (),
        documents: bool = True,
    ) -> None:
        """Drop graphs, delete quads and insert quads, in one transaction. Slower than `load`."""
        steps = [f"DROP SILENT GRAPH {graph}" for graph in drop]
        for verb, quads in (("DELETE", delete), ("INSERT", insert)):
            data = "\n".join(f"GRAPH {quad.graph_name} {{ {quad.triple} }}" for quad in quads)
            steps.append(f"{verb} DATA {{ {data} }}")
        self._count_write(documents)
        self.graph.update(";\n".join(steps))
        self.graph.flush()  # else the next process to open the store replays the log

    def require_writable(self) -> None:
        if self.read_only:
            raise StoreError("This corpus was opened with read_only=True. Open it without that to change it.")
        if self.folder:
            forks.require_unforked()

    def update_manifest(self, **settings: Any) -> None:
        self.require_writable()
        self.manifest = replace(self.manifest, **settings)
        if self.folder:
            write_manifest(self.folder, self.manifest)

    @contextmanager
    def rewrite(self, **settings: Any) -> Iterator["Store"]:
        """Yield an empty store to fill, which then takes this one's place in one step.

        Deleted triples stay readable in Oxigraph's files, so only a rewrite really removes a text.
        """
        self._count_write(documents=False)
        manifest = replace(self.manifest, generation=self.manifest.generation + 1, **settings)
        successor = _Successor(manifest, self.folder)
        try:
            yield successor
            self.update_manifest(**vars(successor.manifest) | {"revision": successor.manifest.revision + 1})
            self._graph = successor.graph
        finally:
            successor.close()
            if self.folder:
                sweep(self.folder, read_manifest(self.folder))

    def copy_to(self, target: Path) -> None:
        """A consistent copy of a store on disk, which shares its large files where the system can."""
        assert self.folder is not None
        shutil.copytree(self.folder, target, ignore=shutil.ignore_patterns("graph", "snapshots", LOCK))
        self.graph.backup(str(target / self.manifest.data / "graph"))

    def _open_graph(self) -> ox.Store:
        if self.folder is None:
            return ox.Store()
        path = self.folder / self.manifest.data / "graph"
        forks.note_opened(self)
        try:
            if self.read_only:
                return ox.Store.read_only(str(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            return ox.Store(path)
        except (OSError, RuntimeError) as error:
            held = "an unfinished iterator over its results still holds it. Delete that, and try again"
            reason = held if "lock hold by current process" in str(error) else error
            raise StoreError(f"The graph in {self.folder} cannot be opened: {reason}") from error

    def _count_write(self, documents: bool) -> None:
        # Before the write, so that a crash can leave a cache unused but never wrong.
        self.update_manifest(
            write_count=self.manifest.write_count + 1, revision=self.manifest.revision + documents
        )


class _Successor(Store):
    """A store being filled by `rewrite`. The manifest on disk must not name it until it is whole."""

    def update_manifest(self, **settings: Any) -> None:
        self.manifest = replace(self.manifest, **settings)
