"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from kgcluster.errors import InputError

StorePath = Annotated[Path, typer.Argument(metavar="STORE", help="A store's folder, such as news.kg.")]
RunNumber = Annotated[int | None, typer.Option("--run", help="A run's number. Default: the current run.")]
TextColumns = Annotated[
    list[str] | None,
    typer.Option("--text-column", metavar="NAME", help="The column of text. Repeat it for title and body."),
]
IdColumn = Annotated[str | None, typer.Option(help="The column of ids.")]
Lines = Annotated[bool, typer.Option("--lines", help="Read a document from each line of a text file.")]
Passages = Annotated[bool, typer.Option("--passages", help="Make a document of each passage of a long text.")]
Encoding = Annotated[
    str | None, typer.Option(help="The encoding of files that are not UTF-8, such as windows-1250.")
]
Select = Annotated[
    str | None, typer.Option(metavar="QUERY", help="Find the documents in RDF files by this query.")
]
Replace = Annotated[
    bool, typer.Option("--replace", help="Let texts overwrite stored ones that they are no edits of.")
]
Inputs = Annotated[list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, globs, - for stdin.")]
Tables = Annotated[
    list[Path] | None,
    typer.Option(metavar="FILE", help="Write the rows to .csv, .jsonl or .xlsx. Repeatable."),
]
WithInput = Annotated[bool, typer.Option("--with-input", help="Add the input's own columns to a table.")]
Jobs = Annotated[int | None, typer.Option(help="How many cores parse and encode. Default: all.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Read on this Dask cluster.")]
Lexicons = Annotated[
    list[Path] | None,
    typer.Option(
        "--lexicon", metavar="FILE", help="SKOS, OWL, OBO, WN-LMF, a term table, Cilin or HowNet. Repeatable."
    ),
]


def assignments(option: str, values: list[str] | None) -> list[tuple[str, str]]:
    """The values of a repeatable NAME=VALUE option."""
    parts = [value.partition("=") for value in values or ()]
    for name, equals, _ in parts:
        if not (name.strip() and equals):
            raise InputError(f"{option} takes NAME=VALUE, not {name + equals!r}.")
    return [(name.strip(), value) for name, _, value in parts]
