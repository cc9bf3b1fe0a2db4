"""A table with a term and its concept on each row, and optionally the concept's broader concept."""

import csv
import io

from kgcluster.console import log
from kgcluster.lexicon.formats.iris import iri_of, is_iri, local_name
from kgcluster.lexicon.source import Draft, Sense, Source

COLUMNS = ("term", "concept", "broader")

_Row = tuple[int, list[str]]


def read_table(text: str, name: str) -> Source:
    source = Source("", own=True)
    iris: dict[str, str] = {}

    def concept_named(cell: str) -> str:
        iri = iris.setdefault(cell if is_iri(cell) else cell.casefold(), iri_of(cell))
        if iri not in source.concepts:
            source.concepts[iri] = Draft(local_name(iri) if is_iri(cell) else cell)
            if not is_iri(cell) and any(map(str.isalpha, cell)):
                add_term(cell, iri)
        return iri

    def add_term(term: str, iri: str) -> None:
        source.concepts[iri].synonyms.append(term)
        source.senses.append(Sense(term, iri))

    columns, rows = _body(_rows(text), name)
    for line, cells in rows:
        term, concept, broader = (cells[at] if at is not None and at < len(cells) else "" for at in columns)
        if not concept or not (term or broader):
            raise ValueError(f"line {line} ({', '.join(filter(None, cells))!r}) needs a term and a concept")
        iri = concept_named(concept)
        if term:
            add_term(term, iri)
        if broader:
            source.concepts[iri].hypernyms.append(concept_named(broader))
    return source


def _rows(text: str) -> list[_Row]:
    """Line numbers and cells, without blank rows and comments."""
    lines = [line for line in text.splitlines() if line.strip() and not line.startswith("# ")]
    delimiter = csv.Sniffer().sniff("\n".join(lines[:200]), delimiters=",;\t").delimiter
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    rows = ((reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader)
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def _body(rows: list[_Row], name: str) -> tuple[list[int | None], list[_Row]]:
    """Where each of `COLUMNS` is, and the rows of data. Without a header, the columns are in that order."""
    for at, (_, cells) in enumerate(rows):
        header = [cell.lower().removesuffix("s") for cell in cells]
        if "term" in header and "concept" in header:
            body = [row for row in rows[at:] if row[1] != cells]
            return [header.index(column) if column in header else None for column in COLUMNS], body
    for line, cells in rows:
        if any(cells[len(COLUMNS) :]):
            raise ValueError(f"line {line} has over three columns, and no header names 'term' and 'concept'")
    if rows:
        log.warning(
            "%s has no header that names 'term' and 'concept', so %s is read as data.", name, rows[0][1]
        )
    return list(range(len(COLUMNS))), rows
