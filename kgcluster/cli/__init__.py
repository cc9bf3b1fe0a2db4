"""The `kgcluster` command. Each command declares its options and leaves the work to the library."""

import logging
import os
import sys
from typing import Annotated

import typer

import kgcluster
from kgcluster.cli import clustering, demo, documents, explaining, querying, resources, runs, serving
from kgcluster.cli.printing import printable
from kgcluster.console import log
from kgcluster.errors import KgclusterError
from kgcluster.workflow.pool import collect_garbage_rarely

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_COMMANDS = (
    demo.demo,
    clustering.cluster,
    explaining.explain,
    querying.query,
    runs.export,
    runs.evaluate,
    documents.add,
    documents.remove,
    runs.rename,
    runs.merge,
    runs.split,
    runs.runs,
    serving.serve,
    resources.resources,
)
for _command in _COMMANDS:
    app.command()(_command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(kgcluster.__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Cluster documents by meaning, and show why."""


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # sys.stderr is looked up now: a progress bar replaces it, to keep notes above the bar.
        print(printable(record.getMessage(), lines=True), file=sys.stderr)


def main() -> None:
    collect_garbage_rarely()
    log.handlers = [_Notes()]
    log.setLevel(logging.INFO)
    try:
        app()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except KgclusterError as error:
        log.error("Error: %s", error)
        sys.exit(1)
    except OSError as error:
        log.error("Error: %s. What was finished is kept: mend that, and run the same command again.", error)
        sys.exit(1)
