"""The other operations, on stores of several sizes: python -m benchmarks.operations CORPORA

Each is timed as a whole command, and as a call on a corpus that is already open. The texts are those of
benchmarks.scale, or with --corpus a labelled corpus's, with a made-up date and team for each.
"""

import argparse
import csv
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from pathlib import Path

from benchmarks.corpora import load
from benchmarks.processes import KGCLUSTER, measure, print_row
from benchmarks.scale import short_documents
from kgcluster import Corpus

# A name, the command's arguments, and the same in Python. Where a repeat would do nothing, the two differ.
Operation = tuple[str, tuple[object, ...], Callable[[Corpus], object]]


def write_table(path: Path, texts: list[str], first: int = 0) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "date", "team"])
        for number, text in enumerate(texts, first):
            writer.writerow([number, text, date(2025, 1, 1) + timedelta(number % 365), "abcde"[number % 5]])
    return path


def operations(folder: Path, size: int, extra: list[str]) -> Iterator[Operation]:
    more = [write_table(folder / f"more-{n}.csv", extra[10 * n :][:10], size + 10 * n) for n in range(2)]
    rows, report = folder / "rows.csv", folder / "report.html"
    yield "explain", ("explain", 7), lambda corpus: corpus.explain(7)
    yield "predict 10", ("predict", more[0]), lambda corpus: corpus.predict(more[0])
    yield "first search, then another", ("search", "oil"), lambda corpus: corpus.search("wheat")
    yield "duplicates", ("duplicates",), lambda corpus: corpus.duplicates()
    yield "trends", ("trends",), lambda corpus: corpus.result().trends()
    yield "breakdown", ("breakdown", "team"), lambda corpus: corpus.result().breakdown("team")
    yield "query facts", ("query", "facts"), lambda corpus: corpus.query("facts")
    yield (
        "export with the input",
        ("export", rows, "--with-input"),
        lambda corpus: corpus.result().export(rows, with_input=True),
    )
    yield "export a report", ("export", report), lambda corpus: corpus.result().export(report)
    yield "remove 1", ("remove", 12), lambda corpus: corpus.remove(13)
    yield "add 10", ("add", more[0]), lambda corpus: corpus.add(more[1])
    yield "move 1", ("move", 7, "--to", 1), lambda corpus: corpus.move(8, 1)
    yield "refresh", ("refresh",), lambda corpus: corpus.refresh()
    yield "another k", ("cluster", "-k", 9), lambda corpus: corpus.cluster(10)
    yield (
        "--by things",
        ("cluster", "-k", 9, "--by", "things"),
        lambda corpus: corpus.cluster(10, by="things"),
    )
    yield (
        "--apart-from",
        ("cluster", "-k", 9, "--apart-from", "team"),
        lambda corpus: corpus.cluster(10, apart_from="team"),
    )


def time_all(texts: list[str], extra: list[str], options: argparse.Namespace) -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        folder, store = Path(scratch), Path(scratch, "store.kg")
        first = measure(*KGCLUSTER, "cluster", write_table(folder / "all.csv", texts), "--store", store)
        yield "the first run", f"{first.seconds:.1f}"
        for name, (command, *arguments), call in operations(folder, len(texts), extra):
            if command in options.skip:
                continue
            cell = f"{measure(*KGCLUSTER, command, store, *arguments).seconds:.1f}"
            if not options.commands_only:
                with Corpus(store) as corpus:
                    began = time.perf_counter()
                    call(corpus)
                    cell += f" / {time.perf_counter() - began:.1f}"
            yield name, cell


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[200, 20_000, 200_000])
    parser.add_argument("--corpus")
    parser.add_argument("--commands-only", action="store_true")
    parser.add_argument("--skip", nargs="+", default=(), metavar="COMMAND")
    options = parser.parse_args()
    wanted = max(options.sizes) + 20
    found = (
        load(options.corpora, options.corpus) if options.corpus else short_documents(options.corpora, wanted)
    )
    pool = [row["text"] for row in found]
    for size in options.sizes:
        print_row((f"{size:,} documents", "seconds: command / Python"), header=True)
        for row in time_all(pool[:size], pool[-20:], options):
            print_row(row)
        print()
