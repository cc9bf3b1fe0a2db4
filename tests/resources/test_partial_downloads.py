"""A resource from slices of a package, as the script finds them, and what a first run downloads."""

import bz2
import hashlib
import io
import random
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from kgcluster import bundled
from kgcluster.errors import ResourceError
from kgcluster.resources import CATALOGUE, REUTERS, fetch
from kgcluster.resources.cache import NLTK_DATA, Resource
from kgcluster.resources.download import Download
from kgcluster.resources.slices import entries
from scripts.find_slices import index_of, slices_for

ROOT = Path(__file__).parents[2]
PACKAGE = "noarch/thing-1-0.tar.bz2"


def packed(files):
    """In bzip2's smallest blocks, of 100 kB."""
    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return bz2.compress(plain.getvalue(), 1)


def test_any_file_can_be_read_from_its_slice_alone():
    rng = random.Random(0)
    sizes = [rng.choice([0, 1, 512, 30_000, 150_000]) for _ in range(40)]
    files = {f"{'long' * n}/{n}": bytes(rng.choices(b"abc", k=size)) for n, size in enumerate(sizes, 1)}
    archive = packed(files)
    index, shifts = index_of(archive), set()
    for name, content in files.items():
        (part,) = slices_for(name.__eq__, archive, index)
        found = entries(archive[part.offset : part.offset + part.size], part)
        assert {member.name: tar.extractfile(member).read() for tar, member in found} == {name: content}
        shifts.add(part.shift)
    assert len(shifts) >= 5


@pytest.fixture
def sliced(cache, mirror, monkeypatch):
    """Its files lie at the two ends of a package, one pair with another's file between them."""
    files = {"data/a": b"A", "other/b": b"B", "data/c": b"C"}
    archive = packed(files | {"other/large": random.Random(0).randbytes(900_000), "data/d": b"D"})
    (mirror / PACKAGE).parent.mkdir()
    (mirror / PACKAGE).write_bytes(archive)
    purl = "pkg:conda/thing@1?subdir=noarch&build=0&type=tar.bz2"
    package = Download(purl, hashlib.sha256(archive).hexdigest(), len(archive))
    resource = Resource("thing", "1", "CC0", (package,), "data")
    table = {"thing": list(slices_for(resource.keeps, archive, index_of(archive)))}
    monkeypatch.setattr("kgcluster.resources.cache.pinned", lambda: table)
    return resource


def is_whole(folder):
    return {path.name: path.read_text() for path in folder.iterdir()} == {"a": "A", "c": "C", "d": "D"}


def test_only_the_slices_are_downloaded(sliced, server, cache):
    assert is_whole(fetch(sliced))
    ranges = [map(int, re.findall(r"\d+", request["Range"])) for request in server.requests]
    assert sum(last + 1 - first for first, last in ranges) == sliced.download_size < 250_000
    assert [path.name for path in cache.iterdir() if path.is_dir()] == ["thing-1"]


@pytest.mark.parametrize("fault", [429, 503, "cut"])
def test_a_slice_is_tried_again(sliced, server, fault):
    server.faults += [fault, None, fault]
    assert is_whole(fetch(sliced))


def test_the_next_run_keeps_the_slices_that_arrived(sliced, server):
    server.faults += [None, 404]
    with pytest.raises(ResourceError, match="HTTP 404"):
        fetch(sliced)
    server.requests.clear()
    assert is_whole(fetch(sliced))
    assert len(server.requests) == 1


def test_a_slice_that_was_changed_is_refused(sliced, mirror, cache):
    archive = bytearray((mirror / PACKAGE).read_bytes())
    archive[sliced.slices[1].offset + 100] ^= 1
    (mirror / PACKAGE).write_bytes(archive)
    with pytest.raises(ResourceError, match="SHA-256"):
        fetch(sliced)
    assert not (cache / "thing-1").exists()


def test_a_server_without_ranges_gives_the_whole_package(sliced, server):
    server.has_ranges = False
    assert is_whole(fetch(sliced))
    assert server.requests[-1]["Range"] is None


def test_slices_are_cut_from_a_mirror_that_is_a_folder(sliced, mirror, server, monkeypatch):
    monkeypatch.setenv("KGCLUSTER_CONDA_CHANNEL", mirror.as_uri())
    assert is_whole(fetch(sliced))
    assert server.requests == []


def test_no_run_needs_the_whole_of_nltks_data():
    assert all(resource.slices for resource in CATALOGUE if NLTK_DATA in resource.downloads)


# A run with an empty cache. In place of each download, it links to the folder in the usual cache.
FIRST_RUN = """
import sys
from pathlib import Path
from kgcluster.cli import main
from kgcluster.resources import cache

usual, install = Path(sys.argv.pop()), cache._install

def link(resource):
    folder = cache.folder_of(resource)
    folder.symlink_to(usual / folder.name) if (usual / folder.name).exists() else install(resource)

cache._install = link
main()
"""


def test_a_first_english_run_downloads_under_120_mb_as_the_docs_say(tmp_path, monkeypatch):
    command = [sys.executable, "-c", FIRST_RUN, "cluster", ROOT / "examples/news.csv", bundled.cache_folder()]
    monkeypatch.setenv("KGCLUSTER_CACHE", str(tmp_path / "cache"))
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    needed = {
        status.name: status.download for status in bundled.list_resources() if status.cached is not None
    }
    assert {"wordnet", "verbnet", "en_core_web_sm"} <= needed.keys()
    assert not {"omw", "reuters"} & needed.keys()
    assert sum(needed.values()) + REUTERS.download_size < 120e6  # with the demo's stories
    for page in ("README.md", "docs/installation.md"):
        assert f"downloads {sum(needed.values()) / 1e6:.0f} MB" in (ROOT / page).read_text("utf-8")
