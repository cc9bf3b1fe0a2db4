"""kgcluster demo, resources"""

import shlex
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer

from kgcluster import bundled
from kgcluster.cli.printing import print_scores, print_table
from kgcluster.console import log
from kgcluster.corpus import Corpus


def demo(
    folder: Annotated[Path, typer.Option(help="Where the store and the report go.")] = Path("demo"),
) -> None:
    """Cluster 1,000 Reuters stories two ways: by subject, scored against their true topics, and by place."""
    stories = bundled.demo_documents()
    store, report = folder / "reuters.kg", folder / "report.html"
    with Corpus(store) as corpus:
        result = corpus.cluster(
            len({story["topic"] for story in stories}), data=stories, text_columns="text", out=report
        )
        scores = result.evaluate("topic")
        places = corpus.cluster(result.n_clusters, by="places")
        corpus.use_run(result.run.number)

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
    print("\nThe same stories with --by places, which parses nothing again:\n")
    rows_by_place = [(c.number, c.size, c.label) for c in places.clusters]
    print_table(
        ("cluster", "size", "label"), [*rows_by_place, (-1, int((places.labels < 0).sum()), "(no place)")]
    )

    command, path = shlex.quote(_own_command()), shlex.quote(str(store))
    log.info("\nOpen %s in a browser, or try:", report)
    log.info("  %s query %s kinds-of --bind concept=vehicle", command, path)
    log.info("  %s explain %s %s", command, path, result.clusters[0].typical[0])
    log.info("  %s cross %s %d %d", command, path, result.run.number, places.run.number)
    log.info("  %s serve %s", command, path)


def _own_command() -> str:
    """How the user called this, so that the suggestions work outside an activated environment too."""
    return (
        sys.argv[0]
        if Path(sys.argv[0]).stem == "kgcluster" and not Path(sys.argv[0]).is_absolute()
        else "kgcluster"
    )


def resources(
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download and prepare all that a language needs.")
    ] = False,
    language: Annotated[list[str] | None, typer.Option(help="For --fetch. Repeatable. Default: en.")] = None,
) -> None:
    """List the models and lexicons with their size and licence, or fetch them ahead."""
    for code in (language or ["en"]) if fetch else ():
        bundled.fetch_resources(code)
    rows = (
        (
            resource.name,
            resource.version,
            _megabytes(resource.download),
            "not downloaded" if resource.cached is None else _megabytes(resource.cached),
            resource.licence,
        )
        for resource in bundled.list_resources()
    )
    print_table(("resource", "version", "download", "in the cache", "licence"), rows)
    log.info("The cache is %s.", bundled.cache_folder())


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"
