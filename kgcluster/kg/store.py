"""The Oxigraph store of one corpus, on disk or in memory. Each write here is atomic."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import portalocker
import pyoxigraph as ox

from kgcluster.errors import StoreError
from kgcluster.files import written_whole
from kgcluster.kg import folder as layout
from kgcluster.kg.folder import Manifest
from kgcluster.kg.iris import Iris

Node = ox.NamedNode | ox.Literal


class Store:
    def __init__(self, manifest: Manifest, folder: Path | None = None, *, read_only: bool = False) -> None:
        """A store in memory, or the graph in a folder that the caller has locked. See `open`."""
        self.manifest = manifest
        self.folder = folder
        self.read_only = read_only
        self.iris = Iris(manifest.base_iri)
        self._lock: portalocker.Lock | None = None
        self._graph: ox.Store | None = self._open_graph()

    @classmethod
    def open(cls, folder: Path, *, read_only: bool = False) -> Self:
        layout.read_manifest(folder)  # a foreign folder is refused before a lock file is put in it
        lock = layout.acquire(folder, shared=read_only)
        try:
            manifest = layout.read_manifest(folder)
            if not (folder / manifest.data / "graph").is_dir():
                raise StoreError(f"{folder} is damaged: {manifest.data}/graph is missing. Restore a copy.")
            if not read_only:
                layout.sweep(folder, manifest)
            store = cls(manifest, folder, read_only=read_only)
        except BaseException:
            lock.release()
            raise
        store._lock = lock
        return store

    @classmethod
    def create(cls, folder: Path, manifest: Manifest) -> Self:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with written_whole(folder.resolve()) as draft:
            cls(manifest, draft).close()
            layout.write_manifest(draft, manifest)
            (draft / layout.LOCK).touch()
        return cls.open(folder)

    def close(self) -> None:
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
        return self.graph.quads_for_pattern(subject, predicate, value, graph)

    def value(self, subject: ox.NamedNode | None, predicate: ox.NamedNode) -> str | None:
        return next((quad.object.value for quad in self.quads(subject, predicate)), None)

    def load(self, quads: bytes | Iterable[ox.Quad], *, documents: bool = True) -> None:
        """Add quads, or N-Quads that the package wrote. Pass `documents=False` if no feature can change."""
        self._announce(documents)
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
        self._announce(documents)
        self.graph.update(";\n".join(steps))
        self.graph.flush()  # else the next process to open the store replays the log

    def require_writable(self) -> None:
        if self.read_only:
            raise StoreError("This corpus was opened with read_only=True. Open it without that to change it.")

    def remember(self, **settings: Any) -> None:
        self.require_writable()
        self.manifest = replace(self.manifest, **settings)
        if self.folder:
            layout.write_manifest(self.folder, self.manifest)

    @contextmanager
    def rewrite(self, **settings: Any) -> Iterator["Store"]:
        """Yield an empty store to fill, which then takes this one's place in one step.

        Deleted triples stay readable in Oxigraph's files, so only a rewrite really removes a text.
        """
        self._announce(documents=False)
        manifest = replace(self.manifest, generation=self.manifest.generation + 1, **settings)
        successor = _Successor(manifest, self.folder)
        try:
            yield successor
            self.remember(**vars(successor.manifest) | {"revision": successor.manifest.revision + 1})
            self._graph = successor.graph
        finally:
            successor.close()
            if self.folder:
                layout.sweep(self.folder, layout.read_manifest(self.folder))

    def copy_to(self, target: Path) -> None:
        """A consistent copy of a store on disk, which shares its large files where the system can."""
        assert self.folder is not None
        shutil.copytree(self.folder, target, ignore=shutil.ignore_patterns("graph", "snapshots", layout.LOCK))
        self.graph.backup(str(target / self.manifest.data / "graph"))

    def _open_graph(self) -> ox.Store:
        if self.folder is None:
            return ox.Store()
        path = self.folder / self.manifest.data / "graph"
        try:
            if self.read_only:
                return ox.Store.read_only(str(path))
            path.parent.mkdir(parents=True, exist_ok=True)
            return ox.Store(path)
        except (OSError, RuntimeError) as error:
            held = "an unfinished iterator over its results still holds it. Delete that, and try again"
            reason = held if "lock hold by current process" in str(error) else error
            raise StoreError(f"The graph in {self.folder} cannot be opened: {reason}") from error

    def _announce(self, documents: bool) -> None:
        # Before the write, so that a crash can leave a cache unused but never wrong.
        self.remember(edition=self.manifest.edition + 1, revision=self.manifest.revision + documents)


class _Successor(Store):
    """A store being filled by `rewrite`. The manifest on disk must not name it until it is whole."""

    def remember(self, **settings: Any) -> None:
        self.manifest = replace(self.manifest, **settings)
