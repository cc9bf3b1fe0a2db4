"""kgcluster against BERTopic, whole processes in turn: python -m benchmarks.speed CORPORA PEER_PYTHON

PEER_PYTHON is the interpreter of an environment that has BERTopic. Each figure is the median of the rounds.
"""

import argparse
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.corpora import CORE, FIELD, load
from benchmarks.processes import KGCLUSTER, bytes_in, measure, print_row, write_csv
from kgcluster.cluster.metrics import scores

CONTENDERS = Path(__file__).with_name("contenders.py")
PEER_ENCODERS = {"mixed-languages": ["paraphrase-multilingual-MiniLM-L12-v2"]}


class Outcome(NamedTuple):
    seconds: float
    megabytes: float
    accuracy: float
    nmi: float
    kilobytes_a_document: float


Outcomes = dict[str, dict[str, Outcome]]


def one_round(name: str, rows: list[dict[str, str]], peer_python: Path, scratch: Path) -> dict[str, Outcome]:
    source, out, store = write_csv(scratch / "in.csv", rows), scratch / "out.csv", scratch / f"{name}.kg"
    classes = [row["label"] for row in rows]
    k = min(len(set(classes)), len(rows) // 10)
    commands = {
        "BERTopic": (peer_python, CONTENDERS, "bertopic", source, k, out, *PEER_ENCODERS.get(name, ())),
        "command": (*KGCLUSTER, "cluster", source, "-k", k, "--store", store, "--out", out),
        "estimator": (sys.executable, CONTENDERS, "estimator", source, k, out),
        "baseline": (sys.executable, CONTENDERS, "baseline", source, k, out),
    }
    outcomes = {}
    for contender, command in commands.items():
        cost = measure(*command)
        with out.open(encoding="utf-8-sig", newline="") as file:
            found = scores(classes, [row["cluster"] for row in csv.DictReader(file)])
        disk = bytes_in(store) / len(rows) / 1e3
        outcomes[contender] = Outcome(*cost, 100 * found["accuracy"], 100 * found["nmi"], disk)
        shutil.rmtree(store, ignore_errors=True)
        out.unlink()
    return outcomes


def compare(corpora: Path, names: list[str], peer_python: Path, rounds: int, scratch: Path) -> Outcomes:
    # Downloads, and whatever either side compiles once, happen here.
    for name in {names[0], *PEER_ENCODERS.keys() & names}:
        one_round(name, load(corpora, name)[:100], peer_python, scratch)
    found: dict[str, dict[str, list[Outcome]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(rounds):
        for name in names:
            for contender, outcome in one_round(name, load(corpora, name), peer_python, scratch).items():
                found[name][contender].append(outcome)
                print(json.dumps([name, contender, *outcome]), file=sys.stderr, flush=True)
    return {name: {who: median(all_) for who, all_ in own.items()} for name, own in found.items()}


def median(outcomes: list[Outcome]) -> Outcome:
    return Outcome(*map(statistics.median, zip(*outcomes, strict=True)))


def print_tables(found: Outcomes) -> None:
    ours = ("command", "estimator", "baseline")
    ratios = {who: [own["BERTopic"].seconds / own[who].seconds for own in found.values()] for who in ours}
    print_row(("corpus", "BERTopic", *ours), header=True)
    for row, (name, own) in enumerate(found.items()):
        times = (f"{own[who].seconds:.1f} s ({ratios[who][row]:.1f})" for who in ours)
        print_row((name, f"{own['BERTopic'].seconds:.1f} s", *times))
    print_row(("geometric mean", "", *(f"({statistics.geometric_mean(ratios[who]):.2f})" for who in ours)))

    scored = ("BERTopic", "command", "baseline")
    print()
    print_row(("corpus", *scored, "BERTopic, MB", "command, MB", "store, kB a document"), header=True)
    for name, own in found.items():
        quality = (f"{own[who].accuracy:.1f} / {own[who].nmi:.1f}" for who in scored)
        memory = (f"{own[who].megabytes:,.0f}" for who in scored[:2])
        print_row((name, *quality, *memory, f"{own['command'].kilobytes_a_document:.0f}"))


def print_stages(corpora: Path, names: list[str], scratch: Path) -> None:
    for index, name in enumerate(names):
        rows, store = load(corpora, name), scratch / f"{name}.kg"
        source, k = write_csv(scratch / "in.csv", rows), len({row["label"] for row in rows})
        command = ["-m", "benchmarks.stages", "cluster", source, f"-k{k}", "--store", store, "--jobs=1"]
        output = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=True).stdout
        shutil.rmtree(store)
        seconds = json.loads(output.splitlines()[-1])
        if index == 0:
            print_row(("corpus", *seconds), header=True)
        print_row((name, *(f"{value:.1f}" for value in seconds.values())))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("peer_python", type=Path)
    parser.add_argument("--only", nargs="+", default=[*CORE, *FIELD], metavar="NAME")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--stages", action="store_true", help="time each of kgcluster's stages instead")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.stages:
            print_stages(options.corpora, options.only, Path(folder))
        else:
            print_tables(
                compare(options.corpora, options.only, options.peer_python, options.rounds, Path(folder))
            )
