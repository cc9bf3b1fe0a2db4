"""Costly arrays beside the graph, each under a digest of all that it was computed from."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from kgcluster.features import Ints
from kgcluster.files import written_whole

_KEPT = 3


def remembered(folder: Path, key: str, compute: Callable[[], Ints]) -> Ints:
    """Only the latest few are kept."""
    path = folder / f"array-{key}.npy"
    if path.exists():
        array: Ints = np.load(path)
        return array
    array = compute()
    for old in sorted(folder.glob("array-*.npy"), key=lambda file: -file.stat().st_mtime)[_KEPT - 1 :]:
        old.unlink(missing_ok=True)
    with written_whole(path) as draft:
        np.save(draft, array)
    return array
