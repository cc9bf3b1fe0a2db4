"""A store's folder on disk: its manifest, its lock, and the swap that replaces its data at once.

kgcluster.json    the manifest, which names the data folder in use
lock
lexicons/         copies of the user's lexicon files
data-1/graph/     Oxigraph
data-1/models/    each run's fitted model
data-1/cache/     vectors and feature matrices, which can be rebuilt
data-1/snapshots/ what a running server reads
"""

import json
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

import portalocker

from kgcluster.errors import StoreError
from kgcluster.files import SCRATCH_PREFIX, written_whole

FORMAT = 1
MANIFEST = "kgcluster.json"
LOCK = "lock"
_LOCK_PATIENCE_SECONDS = 3


@dataclass(frozen=True)
class Manifest:
    """`revision` changes when a document's graph does, and `edition` on every write."""

    base_iri: str
    language: str = "en"
    encoder: str = "default"
    lexicons: list[str] = field(default_factory=list)
    next_sequence: int = 0
    highest_deleted_run: int = 0
    generation: int = 1
    revision: int = 0
    edition: int = 0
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
        return Manifest(**fields)
    except (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError) as error:
        raise StoreError(
            f"{folder} is not a kgcluster store, and was left as it is. Name a store or a new folder."
        ) from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    with written_whole(folder / MANIFEST) as draft:
        draft.write_text(json.dumps(asdict(manifest), indent=2) + "\n", encoding="utf-8")


def acquire(folder: Path, *, shared: bool) -> portalocker.Lock:
    """Many readers or one writer. The system frees the lock of a process that dies."""
    kind = portalocker.LOCK_SH if shared else portalocker.LOCK_EX
    lock = portalocker.Lock(
        folder / LOCK,
        mode="r" if shared and (folder / LOCK).exists() else "a",
        timeout=_LOCK_PATIENCE_SECONDS,
        check_interval=0.05,
        flags=kind | portalocker.LOCK_NB,
    )
    try:
        lock.acquire()
    except portalocker.LockException as error:
        raise StoreError(
            f"{folder} is in use by another process or an open Corpus. Try again when that has finished."
        ) from error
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
        if copy.is_file() and copy.name not in manifest.lexicons:
            copy.unlink()
