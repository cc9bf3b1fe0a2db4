"""Time, memory and disk, up to a million short documents: python -m benchmarks.scale CORPORA"""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.corpora import load
from benchmarks.processes import KGCLUSTER, bytes_in, measure, print_row, write_csv

_SOURCES = ("20ng", "bbc", "reuters", "agnews")
_FEWEST_WORDS, _MOST_WORDS = 6, 15


def short_documents(corpora: Path, count: int) -> list[dict[str, str]]:
    """Distinct sentences from the articles and posts. Once they run out, the halves of two from one class."""
    classes = {}
    for name in _SOURCES:
        for row in load(corpora, name):
            for sentence in re.split(r"(?<=[.!?]) ", " ".join(row["text"].split())):
                if _FEWEST_WORDS <= len(sentence.split()) <= _MOST_WORDS:
                    classes[sentence] = row["label"]
    draw, real, by_class = random.Random(0), sorted(classes), {}
    draw.shuffle(real)
    for sentence in real:
        by_class.setdefault(classes[sentence], []).append(sentence.split())
    texts = dict.fromkeys(real[:count])
    while len(texts) < count:
        first, second = draw.choices(by_class[classes[draw.choice(real)]], k=2)
        texts[" ".join(first[: len(first) // 2] + second[len(second) // 2 :])] = None
    return [{"id": str(number), "text": text} for number, text in enumerate(texts)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 100_000, 1_000_000])
    parser.add_argument("--stores", type=Path, help="keep the stores in this folder")
    options = parser.parse_args()
    print_row(("documents", "time", "peak memory", "disk a document"), header=True)
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            source = write_csv(Path(folder, "short.csv"), short_documents(options.corpora, size))
            store = Path(options.stores or folder, f"short-{size}.kg")
            cost = measure(*KGCLUSTER, "cluster", source, "--store", store)
            disk = bytes_in(store) / size / 1e3
            print_row((f"{size:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB", f"{disk:.1f} kB"))
            if not options.stores:
                shutil.rmtree(store)
