"""kgcluster resources"""

from typing import Annotated

import typer

from kgcluster.cli.printing import print_table
from kgcluster.console import log


def resources(
    fetch: Annotated[
        bool, typer.Option("--fetch", help="Download and prepare all that a language needs.")
    ] = False,
    language: Annotated[list[str] | None, typer.Option(help="For --fetch. Repeatable. Default: en.")] = None,
) -> None:
    """List the models and lexicons with their size and licence, or fetch them ahead."""
    from kgcluster.resources import CATALOGUE
    from kgcluster.resources.cache import cache_folder, folder_of

    for code in (language or ["en"]) if fetch else ():
        from kgcluster.workflow.reading import prepare_language

        prepare_language(code)
    rows = []
    for resource in CATALOGUE:
        folder = folder_of(resource)
        on_disk = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        shared = sum(other.downloads == resource.downloads for other in CATALOGUE) > 1
        download = _megabytes(sum(item.size for item in resource.downloads)) + " (shared)" * shared
        cached = _megabytes(on_disk) if folder.exists() else "not downloaded"
        rows.append((resource.name, resource.version, download, cached, resource.licence))
    print_table(("resource", "version", "download", "in the cache", "licence"), rows)
    log.info("The cache is %s. The shared download is one archive, fetched once.", cache_folder())


def _megabytes(size: int) -> str:
    return f"{size / 1e6:.0f} MB"
