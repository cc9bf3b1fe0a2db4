"""Excel workbooks and Parquet files."""

import warnings
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

from kgcluster.errors import import_extra
from kgcluster.extract.readers.columns import expected_names
from kgcluster.extract.readers.grids import HEAD_ROWS, filled_lines, grid_rows
from kgcluster.extract.readers.limits import check_archive, parsing
from kgcluster.extract.readers.options import ReadOptions
from kgcluster.extract.readers.summary import Summary
from kgcluster.extract.readers.tables import Row, Table

WORKBOOK = "an Excel workbook"


def workbook_tables(name: str, file: IO[bytes], options: ReadOptions, summary: Summary) -> Iterator[Table]:
    """A table for each visible sheet. If some name a text or id column, the others are notes and lookups."""
    openpyxl = import_extra("openpyxl", "formats", "Reading .xlsx")
    with parsing(WORKBOOK), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles that saving would lose
        check_archive(file)
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    heads = {sheet: list(islice(filled_lines(_grid(sheet), Summary()), HEAD_ROWS)) for sheet in sheets}
    filled = [sheet for sheet in sheets if heads[sheet]]
    visible = [sheet for sheet in filled if sheet.sheet_state == "visible"]
    expected = expected_names(options)
    chosen = [sheet for sheet in visible if any(line.names_any(expected) for line in heads[sheet])] or visible
    for sheet in filled:
        label = f"{name}:{sheet.title}"
        if sheet in chosen:
            label = label if len(chosen) > 1 else name
            yield Table(label, grid_rows(label, _grid(sheet), options, summary, ragged=True))
        else:
            summary.unreadable.append((label, "the sheet is hidden, or lacks the text column of the others"))


def _grid(sheet: Any) -> Iterator[list[object]]:
    from openpyxl.utils.escape import unescape

    def value(cell: Any) -> object:
        content = cell.value
        if isinstance(content, str):
            return unescape(content)
        if isinstance(content, datetime) and content.time() == time():
            return content.date()
        if type(content) is int and len(pattern := cell.number_format) > 1 and not pattern.strip("0"):
            return str(content).zfill(len(pattern))  # the cell shows 007
        return content

    sheet.reset_dimensions()  # some programs declare too few rows
    with parsing(WORKBOOK):
        for row in sheet.iter_rows():
            yield [value(cell) for cell in row]


def parquet_table(name: str, file: IO[bytes]) -> Table:
    parquet = import_extra("pyarrow.parquet", "formats", "Reading .parquet")

    def records() -> Iterator[dict[str, object]]:
        with parsing("a Parquet file"):
            for batch in parquet.ParquetFile(file).iter_batches(batch_size=1024, use_threads=False):
                yield from batch.to_pylist()

    return Table(name, (Row(f"{name}, row {number}", row) for number, row in enumerate(records(), start=1)))
