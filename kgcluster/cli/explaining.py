"""kgcluster explain"""

from typing import Annotated

import typer

from kgcluster.cli.options import StorePath, corpus_at


def explain(
    store: StorePath,
    identifier: Annotated[str, typer.Argument(metavar="ID")],
    other: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
) -> None:
    """Show why a document is in its cluster, or why two documents are alike."""
    with corpus_at(store, read_only=True) as corpus:
        print(corpus.explain(identifier, other))
