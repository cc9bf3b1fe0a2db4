"""Write kgcluster/resources/slices.json: `python -m scripts.find_slices`.

It says where each resource lies in the package of NLTK's data, all of which this downloads and decodes.
"""

import hashlib
import json
import tarfile
import tempfile
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from kgcluster.resources import slices
from kgcluster.resources.cache import FRAMENET, NLTK_DATA, OMW, REUTERS, SEMCOR, VERBNET, WORDNET
from kgcluster.resources.download import download
from kgcluster.resources.slices import Slice

_BLOCK_MARK, _END_MARK = 0x314159265359, 0x177245385090


class Index(NamedTuple):
    """Where each block starts, in `bits` of the archive and in `offsets` of its tar; where each file lies."""

    bits: list[int]
    offsets: list[int]
    files: dict[str, tuple[int, int]]


def index_of(archive: bytes) -> Index:
    bits = [*sorted(_marks(archive, _BLOCK_MARK)), max(_marks(archive, _END_MARK))]
    offsets = [0]
    with tempfile.TemporaryFile() as tar:
        for start, end in pairwise(bits):
            tar.write(slices.decompress(archive[_span(start, end)], start % 8))
            offsets.append(tar.tell())
        tar.seek(0)
        with tarfile.open(fileobj=tar, mode="r:") as members:
            files = {m.name: (m.offset, members.offset) for m in iter(members.next, None) if m.isfile()}
    return Index(bits, offsets, files)


def slices_for(wanted: Callable[[str], bool], archive: bytes, index: Index) -> Iterator[Slice]:
    """One slice for each run of neighbouring blocks that hold wanted files."""

    def block(offset: int) -> int:
        return bisect_right(index.offsets, offset) - 1

    runs: list[tuple[int, int]] = []
    for start, stop in sorted(place for name, place in index.files.items() if wanted(name)):
        adjoins = runs and block(start) <= block(runs[-1][1] - 1) + 1
        runs.append((runs.pop()[0] if adjoins else start, stop))
    for start, stop in runs:
        bit, origin = index.bits[block(start)], index.offsets[block(start)]
        data = archive[_span(bit, index.bits[block(stop - 1) + 1])]
        digest = hashlib.sha256(data).hexdigest()
        yield Slice(bit // 8, len(data), bit % 8, start - origin, stop - origin, digest)


def write_table(archive: bytes, index: Index) -> None:
    tables = []
    for resource in (WORDNET, VERBNET, OMW, REUTERS, FRAMENET, SEMCOR):
        rows = ",\n".join(f"  {json.dumps(part)}" for part in slices_for(resource.keeps, archive, index))
        tables.append(f'"{resource.name}": [\n{rows}\n]')
    slices.TABLE.write_text("{" + ",\n".join(tables) + "}\n", encoding="utf-8")


def _marks(archive: bytes, mark: int) -> Iterator[int]:
    """The bits at which a mark of 48 bits starts. Its five whole bytes are looked for, at each shift."""
    for shift in range(8):
        middle = (mark << (8 - shift)).to_bytes(7)[1:6]
        at = 0
        while (at := archive.find(middle, at + 1)) > 0:
            if (int.from_bytes(archive[at - 1 : at + 6]) >> (8 - shift)) % 2**48 == mark:
                yield 8 * (at - 1) + shift


def _span(start: int, end: int) -> slice:
    """The bytes that hold these bits, and a spare one."""
    return slice(start // 8, end // 8 + 2)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        package = download(NLTK_DATA, Path(folder)).read_bytes()
    write_table(package, index_of(package))
