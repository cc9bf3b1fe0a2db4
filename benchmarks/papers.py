"""What the two papers' benchmarks share: their arguments, parsed corpora, and Markdown tables."""

import argparse
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.processes import print_row
from kgcluster import Corpus


def arguments(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("corpora", type=Path, help="the folder of labelled corpora")
    parser.add_argument("--stores", type=Path, help="keep the parsed corpora here, for the next run")
    parser.add_argument("--jobs", type=int, help="processes that parse (default: one a core)")
    return parser


@contextmanager
def parsed(name: str, records: list[dict[str, str]], stores: Path | None, **options: Any) -> Iterator[Corpus]:
    """A corpus of the records' ids and texts. Their labels stay out of it."""
    with TemporaryDirectory() as scratch, Corpus(Path(stores or scratch, f"{name}.kg"), **options) as corpus:
        stored = set(corpus.ids)
        if missing := [{"id": r["id"], "text": r["text"]} for r in records if r["id"] not in stored]:
            corpus.add(missing)
        yield corpus


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n")
    print_row(header, header=True)
    for row in rows:
        print_row(row)
