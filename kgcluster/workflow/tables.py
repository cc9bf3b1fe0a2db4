"""The cluster table: a row for each document, in the order of the input."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from kgcluster.runs import Membership, Run

COLUMNS = ("id", "cluster", "label", "score", "note")
_FORMULA = re.compile(r"\s*[=+@-]|[\t\r]")
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def table_rows(run: Run, memberships: Iterable[Membership]) -> Iterator[dict[str, Any]]:
    labels = {cluster.number: cluster.label for cluster in run.level()}
    for m in memberships:
        yield dict(zip(COLUMNS, (m.id, m.cluster, labels.get(m.cluster, ""), m.score, m.note), strict=True))


def write_csv(rows: Iterable[dict[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        writer.writerows(map(_as_text, row.values()) for row in rows)


def write_jsonl(rows: Iterable[dict[str, Any]], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula. After an apostrophe it shows it."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell
