"""Kill a run at random moments, and check that the same command then ends as an unbroken run does.

python scripts/soak.py FILE.csv [--kills 50] [--seed 0]
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from kgcluster import Corpus
from kgcluster.kg.store import is_store

BASE = "https://example.org/soak/"
# When a run started and ended, and after how many writes, rightly differ.
INCIDENTAL = ("startedAtTime", "endedAtTime", "runFingerprint")


def start(source: Path, store: Path) -> subprocess.Popen[str]:
    arguments = ["cluster", source, "--store", store, "--base-iri", BASE, "--out", store.with_suffix(".csv")]
    return subprocess.Popen(
        [sys.executable, "-m", "kgcluster", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )


def finish(source: Path, store: Path) -> str:
    process = start(source, store)
    notes = process.communicate()[1]
    assert process.returncode == 0, notes
    return notes


def graphs(store: Path) -> dict[str, int]:
    """A hash of each named graph, whatever the order of its quads."""
    hashes: Counter[str] = Counter()
    if is_store(store):
        with Corpus(store, read_only=True) as corpus:
            for quad in corpus.workspace.store.quads():
                if not quad.predicate.value.endswith(INCIDENTAL):
                    hashes[quad.graph_name.value] += hash(quad)
    return dict(hashes)


def only(kind: str, hashes: dict[str, int]) -> dict[str, int]:
    return {name: value for name, value in hashes.items() if name.startswith(f"{BASE}{kind}/")}


def soak(source: Path, folder: Path, kills: int, chance: random.Random) -> None:
    whole, broken = folder / "whole.kg", folder / "broken.kg"
    began = time.monotonic()
    finish(source, whole)
    duration, expected = time.monotonic() - began, graphs(whole)
    size = len(only("document", expected))
    killed = 0
    while killed < kills:
        shutil.rmtree(broken, ignore_errors=True)
        broken.with_suffix(".csv").unlink(missing_ok=True)
        moment, sent = chance.uniform(0, duration), chance.choice([signal.SIGKILL] * 3 + [signal.SIGINT])
        process = start(source, broken)
        time.sleep(moment)
        if process.poll() is not None:
            continue
        os.killpg(process.pid, sent)
        process.communicate()
        killed += 1

        left = graphs(broken)
        documents, runs = only("document", left), only("run", left)
        assert (documents | runs).items() <= expected.items(), "a document or a run is half written"
        notes = finish(source, broken)
        assert (f"Reading {size - len(documents):,} doc" in notes) == (len(documents) < size), notes
        assert graphs(broken) == expected, "the resumed graph differs"
        assert broken.with_suffix(".csv").read_bytes() == whole.with_suffix(".csv").read_bytes()
        print(
            f"{killed:3} {sent.name:8} at {moment:5.2f} s kept {len(documents):5} documents, {len(runs)} runs"
        )
    print(f"All {kills} resumed runs ended with the graph and the clusters of the unbroken one.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on "ignore"
    with tempfile.TemporaryDirectory() as scratch:
        soak(options.source, Path(scratch), options.kills, random.Random(options.seed))
