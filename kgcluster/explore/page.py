"""The one page of the report and the explorer: its markup, styles, scripts and data in a single text."""

import base64
import hashlib
import json
from collections.abc import Iterable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import jinja2

from kgcluster.explore.catalogue import Json

_ASSETS = Path(__file__).parent / "assets"
_BOKEH = ("bokeh", "bokeh-api")
_SHARED_SCRIPTS = ("dom", "data", "colours", "labels", "slide", "map", "tree", "lists", "panels")
_LIVE_SCRIPTS = ("live", "graph", "reading", "editor")


def render(data: Json) -> str:
    live = data["live"]
    own = _read("js", (*_SHARED_SCRIPTS, *(_LIVE_SCRIPTS if live else ()), "app"))
    scripts = [*map(_bokeh, _BOKEH), own]
    policy = {
        "default-src": "'none'",
        "script-src": " ".join(map(_hash, scripts)),
        "style-src": "'unsafe-inline'",  # Bokeh writes style elements as it goes
        "img-src": "data:",
        "connect-src": "'self'" if live else "'none'",
        "base-uri": "'none'",
        "form-action": "'none'",
    }
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    return environment.from_string(_read("html", ["page"])).render(
        title=data["title"],
        live=live,
        policy="; ".join(f"{directive} {sources}" for directive, sources in policy.items()),
        style=_read("css", ("page", "live") if live else ["page"]),
        # With no "<" in it, no text can end the element that holds the data.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        scripts=scripts,
    )


def _read(extension: str, names: Iterable[str]) -> str:
    return "\n".join((_ASSETS / f"{name}.{extension}").read_text(encoding="utf-8") for name in names)


@cache
def _bokeh(bundle: str) -> str:
    """Read from the installed package, which is not imported: its Python side is not needed."""
    path = distribution("bokeh").locate_file(f"bokeh/server/static/js/{bundle}.min.js")
    return Path(str(path)).read_text(encoding="utf-8")


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
