"""Downloads, against a loopback mirror of the test's own."""

import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from kgcluster.errors import ResourceError
from kgcluster.resources import CATALOGUE, WORDNET, derived, fetch
from kgcluster.resources.catalogue import Download, Resource


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KGCLUSTER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    monkeypatch.setenv("HOME", str(tmp_path))
    return tmp_path / "cache"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    (folder := tmp_path / "mirror").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    for variable in ("HF_ENDPOINT", "KGCLUSTER_CONDA_CHANNEL"):
        monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield folder
    server.shutdown()
    server.server_close()


def published(mirror, name, data, origin="huggingface", **options):
    (mirror / name).write_bytes(data)
    download = Download(origin, name, hashlib.sha256(data).hexdigest(), len(data))
    return Resource("thing", "1", "CC0", (download,), **options)


def visible(cache):
    return [path.name for path in cache.iterdir() if not path.name.endswith(".lock")]


def test_a_resource_is_downloaded_once(cache, mirror):
    resource = published(mirror, "model.bin", b"weights")
    assert (fetch(resource) / "model.bin").read_bytes() == b"weights"
    (mirror / "model.bin").unlink()
    assert fetch(resource) == cache / "thing-1"


def test_only_the_wanted_members_of_an_archive_are_kept(cache, mirror):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:bz2") as tar:
        for name in ("data/wanted/a", "data/wanted/large/b", "data/other/c"):
            tar.addfile(tarfile.TarInfo(name))
    resource = published(
        mirror, "a.tar.bz2", packed.getvalue(), "conda-forge", member="data/wanted", without=("large",)
    )
    assert [path.name for path in fetch(resource).rglob("*")] == ["a"]


def test_a_download_cut_short_leaves_nothing(cache, mirror):
    resource = published(mirror, "model.bin", b"weights")
    (mirror / "model.bin").write_bytes(b"wei")
    with pytest.raises(ResourceError, match="SHA-256"):
        fetch(resource)
    assert visible(cache) == []


def test_with_no_source_and_no_cache_the_message_says_what_to_do(cache, mirror):
    with pytest.raises(ResourceError, match=r"wordnet 3\.0 is not in the cache.*KGCLUSTER_CACHE"):
        fetch(WORDNET)
    assert visible(cache) == []


def test_the_users_own_nltk_data_saves_the_download(cache, mirror, tmp_path):
    (own := tmp_path / "nltk" / "corpora" / "wordnet").mkdir(parents=True)
    (own / "data.noun").write_text("mine")
    assert (fetch(WORDNET) / "data.noun").read_text() == "mine"


def test_a_failed_preparation_leaves_nothing(cache):
    with pytest.raises(ZeroDivisionError):
        derived("table-1", lambda path: path.write_text("half") / 0)
    assert visible(cache) == []


def test_the_command_lists_each_resource_with_its_size_and_licence(cli, cache):
    lines = cli("resources").out.splitlines()[1:]
    for resource, line in zip(CATALOGUE, lines, strict=True):
        assert all(part in line for part in (resource.name, " MB", "not downloaded", resource.licence))
