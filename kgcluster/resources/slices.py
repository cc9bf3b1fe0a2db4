"""Slices of a .tar.bz2. bzip2's blocks decode alone, so a few files need only the blocks that hold them."""

import bz2
import io
import json
import tarfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("slices.json")


class Slice(NamedTuple):
    """`size` bytes of an archive, in whose first a block starts, `shift` bits in.

    Decoded, they hold whole entries of the tar from `start` to `stop`.
    """

    offset: int
    size: int
    shift: int
    start: int
    stop: int
    sha256: str


@cache
def pinned() -> dict[str, list[Slice]]:
    """By the resource's name. `scripts/find_slices.py` writes the table."""
    return {name: [Slice(*row) for row in rows] for name, rows in json.loads(TABLE.read_bytes()).items()}


def entries(blocks: bytes, part: Slice) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    decoded = decompress(blocks, part.shift)[part.start : part.stop]
    with tarfile.open(fileobj=io.BytesIO(decoded), mode="r:") as tar:
        yield from ((tar, member) for member in tar)


def decompress(blocks: bytes, shift: int) -> bytes:
    """Blocks are not aligned to bytes. The last byte is spare, for shifting leaves it incomplete."""
    aligned = (int.from_bytes(blocks) << shift).to_bytes(len(blocks) + 1)[1:-1]
    stream = bz2.BZ2Decompressor()
    decoded = stream.decompress(b"BZh9" + aligned)
    # With no end of stream in sight, it holds back some of the last block.
    return b"".join([decoded, *iter(lambda: stream.decompress(b""), b"")])
