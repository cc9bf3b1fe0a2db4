"""What comes with kgcluster and needs no corpus: packaged queries, models and lexicons, the demo's texts."""

import html
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from kgcluster.queries.lens_files import packaged_lenses, read_lens
from kgcluster.queries.sparql import packaged_queries
from kgcluster.queries.sparql import resolve as read_query
from kgcluster.resources import CATALOGUE, REUTERS, cache_folder, fetch
from kgcluster.resources.cache import folder_of

__all__ = [
    "cache_folder",
    "demo_documents",
    "fetch_resources",
    "list_resources",
    "packaged_lenses",
    "packaged_queries",
    "read_lens",
    "read_query",
]

_DEMO_TOPICS, _STORIES_PER_TOPIC = 10, 100


class ResourceStatus(NamedTuple):
    """Sizes are in bytes. `cached` is None if it is not downloaded."""

    name: str
    version: str
    licence: str
    download: int
    cached: int | None


def list_resources() -> list[ResourceStatus]:
    """Every model and lexicon that kgcluster may download."""
    statuses = []
    for resource in CATALOGUE:
        folder = folder_of(resource)
        on_disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        cached = on_disk if folder.exists() else None
        statuses.append(
            ResourceStatus(resource.name, resource.version, resource.licence, resource.download_size, cached)
        )
    return statuses


def fetch_resources(language: str = "en") -> None:
    """Download and prepare all that a default run in a language needs."""
    from kgcluster.ingest.dispatch import prepare_language

    prepare_language(language)


def demo_documents() -> list[dict[str, str]]:
    """1,000 Reuters stories, each with its `id`, `text` and one `topic`, from the ten commonest topics."""
    reuters = fetch(REUTERS)
    by_topic = defaultdict(list)
    for name, *topics in map(str.split, (reuters / "cats.txt").read_text("latin-1").splitlines()):
        if len(topics) == 1:
            by_topic[topics[0]].append(name)
    stories = []
    for topic, names in sorted(by_topic.items(), key=lambda item: -len(item[1]))[:_DEMO_TOPICS]:
        for name in names[:: max(1, len(names) // _STORIES_PER_TOPIC)][:_STORIES_PER_TOPIC]:
            text = html.unescape((reuters / name).read_text("latin-1"))
            stories.append({"id": Path(name).name, "text": text, "topic": topic})
    return stories
