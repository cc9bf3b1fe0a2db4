"""CSV and TSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from kgcluster.errors import InputError
from kgcluster.extract.readers.grids import HEAD_ROWS, filled_lines, find_header, grid_rows
from kgcluster.extract.readers.limits import MAX_DOCUMENT_CHARACTERS, TOO_LONG
from kgcluster.extract.readers.options import ReadOptions
from kgcluster.extract.readers.summary import Summary
from kgcluster.extract.readers.tables import Table

SEPARATORS = [",", ";", "\t", "|"]
NO_SEPARATOR = "\uffff"
SAMPLE_CHARACTERS = 16_000


def delimited_table(name: str, text: IO[str], options: ReadOptions, summary: Summary) -> Table:
    import clevercsv

    sample = text.read(SAMPLE_CHARACTERS)
    text.seek(0)
    dialect = clevercsv.Detector().detect(sample, delimiters=SEPARATORS)
    separator = (dialect and dialect.delimiter) or NO_SEPARATOR
    if _has_one_column(sample, separator, options):
        separator = NO_SEPARATOR
    # Many programs write TSV with no quoting at all, so there a quotation mark may be just text.
    literal_quotes = separator == "\t" and '"' in sample and not (dialect and dialect.quotechar)
    grid = _grid(
        name, text, delimiter=separator, quoting=csv.QUOTE_NONE if literal_quotes else csv.QUOTE_MINIMAL
    )
    return Table(name, grid_rows(name, grid, options, summary, ragged=False), untyped=True)


def _has_one_column(sample: str, separator: str, options: ReadOptions) -> bool:
    """Under a header of one name, commas and semicolons are punctuation."""
    head = list(
        islice(filled_lines(csv.reader(io.StringIO(sample), delimiter=separator), Summary()), HEAD_ROWS)
    )
    return bool(head) and len(head[find_header(head, options)].cells) == 1


def _grid(name: str, lines: Iterable[str], **dialect: Any) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_DOCUMENT_CHARACTERS))
    number = 1
    try:
        # Unless it is strict, the reader lets an unclosed quote swallow the rows that follow.
        for cells in csv.reader(lines, strict=True, skipinitialspace=True, **dialect):
            yield cells
            number += 1
    except csv.Error as error:
        quoting = 'a quoted cell does not end where it should. Close the quote, and write "" for one inside'
        reason = TOO_LONG if "field limit" in str(error) else quoting
        raise InputError(f"Cannot read {name}, row {number}: {reason}.") from error
