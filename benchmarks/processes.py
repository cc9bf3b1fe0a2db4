"""Timing whole processes, as users meet them."""

import csv
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

KGCLUSTER = (sys.executable, "-m", "kgcluster")


class Cost(NamedTuple):
    """`megabytes` is the peak of the resident memory of a process and its children together."""

    seconds: float
    megabytes: float


def measure(*command: object) -> Cost:
    with tempfile.TemporaryFile() as notes:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=notes)
        while True:
            with suppress(psutil.TimeoutExpired):
                code = process.wait(0.1)
                break
            with suppress(psutil.Error):
                peak = max(
                    peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True)))
                )
        seconds = time.perf_counter() - began
        notes.seek(0)
        if code:
            sys.exit(f"{command} failed:\n{notes.read().decode()}")
    return Cost(seconds, peak / 1e6)


def write_csv(path: Path, rows: Iterable[Mapping[str, str]]) -> Path:
    """Ids and texts alone, so that no label is even in the store."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["id", "text"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_row(cells: Sequence[object], *, header: bool = False) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    if header:
        print("|---" * len(cells) + "|")
