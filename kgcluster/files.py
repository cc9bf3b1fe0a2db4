"""Writing files and folders whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

SCRATCH_PREFIX = ".partial-"


@contextmanager
def written_whole(target: Path) -> Iterator[Path]:
    """Yield a path to build a file or a folder at. It becomes `target` only if the block succeeds."""
    scratch = Path(tempfile.mkdtemp(prefix=SCRATCH_PREFIX, dir=target.parent))
    try:
        draft = scratch / target.name
        yield draft
        if draft.is_file():
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
