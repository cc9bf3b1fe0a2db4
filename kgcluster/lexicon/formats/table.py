"""A table with a term and its concept on each row, and optionally the concept's broader concept."""

import csv
import io
import unicodedata
from collections.abc import Iterator

from kgcluster.console import log
from kgcluster.lexicon.formats.iris import iri_of, is_iri, local_name
from kgcluster.lexicon.source import Draft, Sense, Source

COLUMNS = ("term", "concept", "broader")

_Row = tuple[int, list[str]]


def read_table(text: str, name: str) -> Source:
    """A concept's name is a term for it too. A term that names another concept makes that one narrower."""
    source = Source("", own=True)
    iris: dict[str, str] = {}

    def add_term(term: str, iri: str) -> None:
        source.concepts[iri].synonyms.append(term)
        source.senses.append(Sense(term, iri))

    records = list(_records(text, name))
    for cell in (cell for _, *names in records for cell in names if cell):
        if _key(cell) not in iris:
            iris[_key(cell)] = iri = iri_of(cell)
            source.concepts[iri] = Draft(local_name(iri) if is_iri(cell) else cell)
            if not is_iri(cell) and any(map(str.isalpha, cell)):
                add_term(cell, iri)
    for term, concept, broader in records:
        iri = iris[_key(concept)]
        if named := iris.get(_key(term)):
            source.concepts[named].hypernyms.append(iri)
        elif term:
            add_term(term, iri)
        if broader:
            source.concepts[iri].hypernyms.append(iris[_key(broader)])
    return source


def _key(name: str) -> str:
    return name if is_iri(name) else unicodedata.normalize("NFKC", name).casefold()


def _records(text: str, name: str) -> Iterator[tuple[str, str, str]]:
    columns, rows = _body(_rows(text), name)
    for line, cells in rows:
        term, concept, broader = (cells[at] if at is not None and at < len(cells) else "" for at in columns)
        if not concept or not (term or broader):
            raise ValueError(f"line {line} ({', '.join(filter(None, cells))!r}) needs a term and a concept")
        yield term, concept, broader


def _rows(text: str) -> list[_Row]:
    """Line numbers and cells, without blank rows and comments."""
    # csv.Sniffer gives up on rows of unequal length, and the third column is optional.
    delimiter = max("\t;,", key=lambda mark: sum(mark in line for line in text.splitlines()))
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
    if rows and {cell.lower() for cell in rows[0][1]} & set(COLUMNS):
        raise ValueError(f"its header ({', '.join(rows[0][1])!r}) must name both 'term' and 'concept'")
    for line, cells in rows:
        if any(cells[len(COLUMNS) :]):
            raise ValueError(f"line {line} has over three columns, and no header names 'term' and 'concept'")
    if rows:
        log.warning(
            "%s has no header that names 'term' and 'concept', so %s is read as data.", name, rows[0][1]
        )
    return list(range(len(COLUMNS))), rows
