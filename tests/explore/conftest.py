import re
import shutil
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

import psutil
import pytest
import requests
from playwright.sync_api import sync_playwright

from kgcluster import Corpus

MARKUP = '</script><img src=x onerror="window.attacked=1"><!--{{7*7}}&amp;@{x}$$y$$'


class Awkward(NamedTuple):
    """A store with markup wherever a user can put text. `id` is a document in the cluster `label`."""

    path: object
    markup: str
    id: str
    text: str
    label: str
    size: int


class Server(NamedTuple):
    process: subprocess.Popen
    url: str

    def get(self, path, headers=None, **parameters):
        return requests.get(self.url + path, parameters, headers=headers)

    def rows(self, query, **parameters):
        response = self.get("sparql", query=query, **parameters)
        assert response.ok, response.text
        return [{k: v["value"] for k, v in row.items()} for row in response.json()["results"]["bindings"]]


@pytest.fixture(scope="session")
def awkward(news, tmp_path_factory):
    path = tmp_path_factory.mktemp("awkward") / "news &amp; {{views}}.kg"
    identifier, label = f"../a/b?c#d%2F {MARKUP}", f"oil {MARKUP}"
    text = f"🛢️ Petrolux sold crude oil to the refinery in Zanzibar. {MARKUP} Oil prices rose."
    rows = [
        *news,
        {"id": identifier, "text": text, "topic": "oil"},
        {"id": "__proto__", "text": "", "topic": "oil"},
    ]
    with Corpus(path, base_iri="https://example.org/news/") as corpus:
        corpus.add(
            [row | {f"column {MARKUP}": MARKUP, "rank": n} for n, row in enumerate(rows)], text_columns="text"
        )
        home = next(m.cluster for m in corpus.cluster(4).memberships if m.id == identifier)
        corpus.rename(home, label)
    return Awkward(path, MARKUP, identifier, text, label, len(rows))


@contextmanager
def serving(store, *options):
    command = [sys.executable, "-m", "kgcluster", "serve", str(store), "--port", "0", *map(str, options)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            first_line = process.stderr.readline()
            address = re.search(r"http://\S+/", first_line)
            assert address, first_line + process.stderr.read()
            yield Server(process, address[0])
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


@pytest.fixture(scope="session")
def server(awkward, tmp_path_factory):
    store = shutil.copytree(awkward.path, tmp_path_factory.mktemp("served") / awkward.path.name)
    with serving(store) as running:
        yield running


@pytest.fixture
def serve():
    """Starts a server of the test's own."""
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(serving(*arguments))


@pytest.fixture
def workers():
    """The processes that answer a server's queries."""

    def find(server):
        children = psutil.Process(server.process.pid).children()
        return [child for child in children if "spawn_main" in " ".join(child.cmdline())]

    return find


@pytest.fixture(scope="module")
def browser():
    """For one module: while Playwright runs, it holds the thread's event loop."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.fail("These tests need Chromium on PATH. On Debian: apt-get install chromium", pytrace=False)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it logs an error, asks for anything outside, or runs markup."""
    faults, pages = [], []

    def open_page(url, width=1366, height=768, expected=()):
        def on_console(message):
            if message.type == "error" and not any(part in message.text for part in expected):
                faults.append(message.text)

        def on_request(request):
            if not request.url.startswith((url.partition("#")[0], "blob:", "data:")):
                faults.append(request.url)

        page = browser.new_page(viewport={"width": width, "height": height})
        page.on("console", on_console)
        page.on("pageerror", faults.append)
        page.on("request", on_request)
        page.goto(url)
        page.wait_for_selector("h2")
        page.evaluate(
            """new MutationObserver(() => document.querySelector("img") && console.error("Markup was run"))
            .observe(document.body, { childList: true, subtree: true })"""
        )
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        assert page.evaluate("!window.attacked && !document.querySelector('img')")
        page.close()
    assert not faults
