"""Bytes to text, for every file that a user brings: documents, tables and lexicons."""

import io
from itertools import filterfalse, islice
from typing import IO

from kgcluster.errors import InputError

# Among every encoding that chardet knows, a short Western text is often taken for a rarer one.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030")
SAMPLE_LINES = 1000


class NotTextError(InputError):
    """The bytes are not text in an encoding that kgcluster reads. The caller adds the name."""

    def __init__(self) -> None:
        super().__init__("it is binary, or text in a mixed or unknown encoding. Save it as UTF-8")


def open_text(file: IO[bytes]) -> io.TextIOWrapper:
    """Read a seekable file as text, with every line end as LF. A stray byte raises UnicodeDecodeError."""
    import chardet

    # ASCII lines say nothing of the encoding, and the first accent may be a million rows down.
    sample = file.read(4096) + file.readline()
    sample += b"".join(islice(filterfalse(bytes.isascii, file), SAMPLE_LINES))
    file.seek(0)
    encoding = chardet.detect(
        sample, include_encodings=ENCODINGS, max_bytes=len(sample) + 1, no_match_encoding=None
    )["encoding"]
    if encoding is None:
        raise NotTextError
    return io.TextIOWrapper(file, encoding)  # type: ignore[type-var]


def decode(data: bytes) -> str:
    """The text of a whole file, or NotTextError."""
    try:
        return open_text(io.BytesIO(data)).read()
    except UnicodeDecodeError as error:
        raise NotTextError from error
