"""kgcluster demo"""

import html
import shlex
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer

from kgcluster.cli.options import corpus_at
from kgcluster.cli.printing import print_scores, print_table
from kgcluster.console import log

_TOPICS, _STORIES_PER_TOPIC = 10, 100


def demo(
    folder: Annotated[Path, typer.Option(help="Where the store and the report go.")] = Path("demo"),
) -> None:
    """Cluster 1,000 Reuters stories, and score the clusters against their true topics."""
    stories = _stories()
    store, report = folder / "reuters.kg", folder / "report.html"
    with corpus_at(store, create=True) as corpus:
        result = corpus.cluster(_TOPICS, documents=corpus.add(stories, text_columns="text", place=False).ids)
        scores = result.evaluate("topic")
        result.export(report)

    topics: dict[int, Counter[str]] = defaultdict(Counter)
    for story, membership in zip(stories, result.memberships, strict=True):
        topics[membership.cluster][story["topic"]] += 1
    rows = (
        (c.number, c.size, c.label, ", ".join(f"{topic} {n}" for topic, n in topics[c.number].most_common(2)))
        for c in result.clusters
    )
    print_table(("cluster", "size", "label", "true topics (not shown to the clustering)"), rows)
    print()
    print_scores({name: scores[name] for name in ("accuracy", "nmi", "ari")})

    command, path = shlex.quote(_own_command()), shlex.quote(str(store))
    log.info("\nOpen %s in a browser, or try:", report)
    log.info("  %s query %s kinds-of --bind concept=vehicle", command, path)
    log.info("  %s explain %s %s", command, path, result.clusters[0].typical[0])
    log.info("  %s serve %s", command, path)


def _stories() -> list[dict[str, str]]:
    """Stories with one topic each, spread evenly over the collection, from its commonest topics."""
    from kgcluster.resources import REUTERS, fetch

    reuters = fetch(REUTERS)
    by_topic = defaultdict(list)
    for name, *topics in map(str.split, (reuters / "cats.txt").read_text("latin-1").splitlines()):
        if len(topics) == 1:
            by_topic[topics[0]].append(name)
    stories = []
    for topic, names in sorted(by_topic.items(), key=lambda item: -len(item[1]))[:_TOPICS]:
        for name in names[:: max(1, len(names) // _STORIES_PER_TOPIC)][:_STORIES_PER_TOPIC]:
            text = html.unescape((reuters / name).read_text("latin-1"))
            stories.append({"id": Path(name).name, "text": text, "topic": topic})
    return stories


def _own_command() -> str:
    """How the user called this, so that the suggestions work outside an activated environment too."""
    return (
        sys.argv[0]
        if Path(sys.argv[0]).stem == "kgcluster" and not Path(sys.argv[0]).is_absolute()
        else "kgcluster"
    )
