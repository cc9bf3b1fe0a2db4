"""kgcluster explain"""

import dataclasses
import json
from enum import StrEnum
from typing import Annotated

import typer

from kgcluster.cli.options import RunNumber, StorePath, corpus_at
from kgcluster.cli.printing import printable


class Layout(StrEnum):
    text = "text"
    json = "json"


def explain(
    store: StorePath,
    identifier: Annotated[str, typer.Argument(metavar="ID")],
    other: Annotated[str | None, typer.Argument(metavar="[ID]")] = None,
    run: RunNumber = None,
    layout: Annotated[Layout, typer.Option("--format")] = Layout.text,
) -> None:
    """Show why a document is in its cluster, or why two documents are alike."""
    with corpus_at(store, read_only=True) as corpus:
        explanation = corpus.explain(identifier, other, run=run)
    if layout == Layout.json:
        print(json.dumps(dataclasses.asdict(explanation), indent=2))
    else:
        print(printable(str(explanation), lines=True))
