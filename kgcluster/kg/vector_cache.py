"""Dense vectors beside the graph, by encoder and the digest of the text."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class VectorCache:
    def __init__(self, folder: Path | None) -> None:
        path = folder / "vectors.sqlite" if folder else ":memory:"
        self._database = sqlite3.connect(path, timeout=60, check_same_thread=False)
        self._database.execute("PRAGMA page_size = 32768")  # the usual pages are a third empty
        self._database.execute(
            "CREATE TABLE IF NOT EXISTS vectors (digest, encoder, vector, PRIMARY KEY (digest, encoder))"
        )

    def close(self) -> None:
        self._database.close()

    def put(self, entries: Iterable[tuple[str, str, Vectors]]) -> None:
        """Store (digest, encoder, vector) entries, in one transaction."""
        rows = ((digest, encoder, vector.astype("<f4").tobytes()) for digest, encoder, vector in entries)
        self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def forget(self, digests: Iterable[str], *, but: Sequence[str] = ()) -> None:
        """Delete these texts' vectors, `but` for those of some encoders."""
        statement = f"DELETE FROM vectors WHERE digest = ? AND encoder NOT IN ({', '.join('?' * len(but))})"
        self._write(statement, ((digest, *but) for digest in digests))

    def missing(self, encoder: str, digests: Iterable[str]) -> list[str]:
        return [digest for digest, found in self._looked_up("digest", encoder, digests) if not found]

    def width(self, encoder: str) -> int | None:
        probe = "SELECT length(vector) / 4 FROM vectors WHERE encoder = ?"
        return next((int(row[0]) for row in self._database.execute(probe, (encoder,))), None)

    def get(self, encoder: str, digests: Sequence[str]) -> Vectors:
        packed = bytearray()
        for _, vector in self._looked_up("vector", encoder, digests):
            packed += vector
        return np.frombuffer(packed, "<f4").reshape(len(digests), -1)

    def copy_to(self, other: "VectorCache", digests: set[str]) -> None:
        rows = self._database.execute("SELECT * FROM vectors")
        other._write("INSERT INTO vectors VALUES (?, ?, ?)", (row for row in rows if row[0] in digests))

    def _looked_up(self, column: str, encoder: str, digests: Iterable[str]) -> sqlite3.Cursor:
        """Each digest with a column of its row, or None. One statement, since each locks the file anew."""
        # SQLite always takes the left table of such a join as its outer loop, so the order is kept.
        join = "json_each(?) LEFT JOIN vectors ON digest = value AND encoder = ?"
        return self._database.execute(
            f"SELECT value, {column} FROM {join}", (json.dumps([*digests]), encoder)
        )

    def _write(self, statement: str, rows: Iterable[Sequence[object]]) -> None:
        try:
            with self._database:
                self._database.executemany(statement, rows)
        except sqlite3.OperationalError as error:
            raise OSError(f"the vectors could not be saved: {error}") from error
