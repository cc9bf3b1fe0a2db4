"""A loopback mirror that can misbehave, and an empty cache."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest


class Mirror(SimpleHTTPRequestHandler):
    """Each request meets the server's next fault: a status, or "cut" to hang up short of the end."""

    def do_GET(self):
        self.server.requests.append(self.headers)
        fault = self.server.faults.pop(0) if self.server.faults else None
        file = Path(self.translate_path(self.path))
        if isinstance(fault, int) or not file.is_file():
            return self.send_error(fault or 404)
        data = file.read_bytes()
        if self.server.has_ranges and (asked := self.headers["Range"]):
            first, last = asked.removeprefix("bytes=").split("-")
            first, last = int(first), int(last or len(data) - 1)
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {first}-{last}/{len(data)}")
            data = data[first : last + 1]
        else:
            self.send_response(200)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return self.wfile.write(data[: -1 if fault else None])

    def log_message(self, *_):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("KGCLUSTER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NLTK_DATA", str(tmp_path / "nltk"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("HF_TOKEN", "hf_test")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    return tmp_path / "cache"


@pytest.fixture
def server(tmp_path, monkeypatch):
    server = HTTPServer(("127.0.0.1", 0), partial(Mirror, directory=tmp_path / "mirror"))
    server.faults, server.requests, server.has_ranges = [], [], True
    for variable in ("HF_ENDPOINT", "KGCLUSTER_CONDA_CHANNEL"):
        monkeypatch.setenv(variable, f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("time.sleep", lambda _: None)  # the pauses between tries
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def mirror(tmp_path, server):
    (tmp_path / "mirror").mkdir()
    return tmp_path / "mirror"
