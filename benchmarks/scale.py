"""Time, memory and disk from 20,000 to 200,000 short documents: python -m benchmarks.scale CORPORA

The documents are distinct sentences from the corpora's articles and posts.
"""

import argparse
import random
import re
import shutil
import tempfile
from pathlib import Path

from benchmarks.corpora import load
from benchmarks.processes import KGCLUSTER, bytes_in, measure, print_row, write_csv

_SOURCES = ("20ng", "bbc", "reuters", "agnews")
_FEWEST_WORDS, _MOST_WORDS = 6, 30


def short_documents(corpora: Path, count: int) -> list[dict[str, str]]:
    texts = (" ".join(row["text"].split()) for name in _SOURCES for row in load(corpora, name))
    sentences = {sentence for text in texts for sentence in re.split(r"(?<=[.!?]) ", text)}
    short = sorted(s for s in sentences if _FEWEST_WORDS <= len(s.split()) <= _MOST_WORDS)
    random.Random(0).shuffle(short)
    if len(short) < count:
        raise SystemExit(f"The corpora have only {len(short):,} distinct short sentences.")
    return [{"id": str(number), "text": text} for number, text in enumerate(short[:count])]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[20_000, 200_000])
    options = parser.parse_args()
    documents = short_documents(options.corpora, max(options.sizes))
    print_row(("documents", "time", "peak memory", "disk a document"), header=True)
    with tempfile.TemporaryDirectory() as folder:
        for size in options.sizes:
            source, store = write_csv(Path(folder, "short.csv"), documents[:size]), Path(folder, "short.kg")
            cost = measure(*KGCLUSTER, "cluster", source, "--store", store)
            disk = bytes_in(store) / size / 1e3
            print_row((f"{size:,}", f"{cost.seconds:.0f} s", f"{cost.megabytes:,.0f} MB", f"{disk:.1f} kB"))
            shutil.rmtree(store)
