"""kgcluster query"""

import csv
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import pyoxigraph as ox
import typer

from kgcluster.cli.options import assignments, corpus_at
from kgcluster.cli.printing import print_table
from kgcluster.console import log
from kgcluster.errors import InputError
from kgcluster.kg.documents import columns
from kgcluster.kg.literals import python_value
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import PREFIXES, compact
from kgcluster.queries import running
from kgcluster.queries.packaged import packaged_queries
from kgcluster.queries.running import Results, column_names


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


def query(
    store: Annotated[Path | None, typer.Argument(metavar="STORE")] = None,
    sparql: Annotated[
        str | None, typer.Argument(metavar="QUERY", help="SPARQL, a .rq file, or a packaged query's name.")
    ] = None,
    bind: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="A variable's value.")] = None,
    output: Annotated[Format, typer.Option("--format")] = Format.table,
    list_: Annotated[bool, typer.Option("--list", help="List the packaged queries.")] = False,
    show: Annotated[str | None, typer.Option(metavar="NAME", help="Print a packaged query's SPARQL.")] = None,
) -> None:
    """Run a SPARQL query. The prefixes are declared, and the default graph is the union."""
    if list_:
        rows = ((q.name, " ".join(q.parameters), q.description) for q in packaged_queries().values())
        print_table(("name", "parameters", "description"), rows)
        return
    if show:
        print(running.resolve(show).text, end="")
        return
    if store is None or sparql is None:
        raise InputError("Give a store and a query, as in `kgcluster query news.kg events`; or use --list.")
    resolved = running.resolve(sparql)
    # A packaged query says what type each parameter has, so there a value is taken as typed.
    read = str if resolved.packaged and resolved.packaged.parameters else running.parse_term
    bindings = {name.lstrip("?"): read(value) for name, value in assignments("--bind", bind)}
    with corpus_at(store, read_only=True) as corpus, running.reporting_faults():
        if _write(running.run(corpus.workspace.store, resolved, bindings), output) == 0:
            log.info("No rows.%s", _likely_cause(corpus.workspace.store, resolved, bool(bindings)))


def _likely_cause(store: Store, query: running.Query, bound: bool) -> str:
    if "meta:" in query.text:
        return f" The columns are: {', '.join(compact(n.value) for n in columns(store).values()) or 'none'}."
    return " A word is a lemma in lower case, such as buy; a name has its fullest form." if bound else ""


def _write(results: Results, output: Format) -> int | None:
    """Gives the number of rows, if they were shown as a table."""
    if isinstance(results, ox.QueryTriples):
        if output == Format.csv:
            csv.writer(sys.stdout).writerows([column_names(results), *map(_values, results)])
        else:
            rdf_format = ox.RdfFormat.JSON_LD if output == Format.json else ox.RdfFormat.TURTLE
            ox.serialize(results, sys.stdout.buffer, rdf_format, prefixes=PREFIXES)
    elif output != Format.table:
        formats = {Format.csv: ox.QueryResultsFormat.CSV, Format.json: ox.QueryResultsFormat.JSON}
        results.serialize(sys.stdout.buffer, formats[output])
    elif isinstance(results, ox.QueryBoolean):
        print(str(bool(results)).lower())
    else:
        print_table(column_names(results), rows := [[_shown(term) for term in row] for row in results])
        return len(rows)
    return None


def _values(triple: Any) -> list[str]:
    return [getattr(term, "value", str(term)) for term in triple]


def _shown(term: object) -> object:
    return compact(term.value) if isinstance(term, ox.NamedNode) else python_value(term)
