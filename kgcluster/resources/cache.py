"""The user's cache folder. A resource appears in it whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs
import portalocker

from kgcluster.errors import ResourceError
from kgcluster.files import SCRATCH_PREFIX, written_whole
from kgcluster.resources import download
from kgcluster.resources.catalogue import CATALOGUE, Resource


def cache_folder() -> Path:
    """`KGCLUSTER_CACHE` if it is set, else the system's usual place."""
    return Path(os.environ.get("KGCLUSTER_CACHE") or platformdirs.user_cache_dir("kgcluster"))


def folder_of(resource: Resource) -> Path:
    return cache_folder() / f"{resource.name}-{resource.version}"


def fetch(resource: Resource) -> Path:
    """The resource's folder, downloaded first if the cache lacks it."""
    folder = folder_of(resource)
    if not folder.exists():
        with _only_process("download"):
            if not folder.exists():
                _install(resource)
    return folder


def derived(name: str, build: Callable[[Path], None]) -> Path:
    """A file or folder that `build` makes once from resources. Put a layout version in `name`."""
    path = cache_folder() / name
    if not path.exists():
        with _only_process(name):
            if not path.exists():
                with written_whole(path) as draft:
                    build(draft)
    return path


@contextmanager
def _only_process(task: str) -> Iterator[None]:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        lock = (cache_folder() / f".{task}.lock").open("a")
    except OSError as error:
        raise ResourceError(
            f"Cannot write to the cache folder {cache_folder()} ({error.strerror}). "
            "Set KGCLUSTER_CACHE to a folder that you can write to."
        ) from error
    with lock:
        portalocker.lock(lock, portalocker.LOCK_EX)
        yield


def _install(resource: Resource) -> None:
    prefix = f"{SCRATCH_PREFIX}download-"
    for abandoned in cache_folder().glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # One pass over a large archive serves all the resources in it.
    siblings = [r for r in CATALOGUE if r.downloads == resource.downloads and not folder_of(r).exists()]
    with tempfile.TemporaryDirectory(prefix=prefix, dir=cache_folder()) as scratch:
        try:
            drafts = download.obtain(resource, siblings, Path(scratch))
        except download.Unreachable as error:
            raise ResourceError(
                f"{resource.name} {resource.version} is not in the cache ({cache_folder()}), and {error}. "
                "Check the network; or run `kgcluster resources --fetch` on a machine that has one, "
                "copy its cache folder here, and set KGCLUSTER_CACHE to the copy."
            ) from error
        for obtained, draft in drafts.items():
            draft.replace(folder_of(obtained))
