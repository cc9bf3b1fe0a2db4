"""What a user knows beforehand."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from kgcluster.errors import InputError


@dataclass(frozen=True)
class Guidance:
    """Documents go by their rows, and words by their lemmas.

    A seed is a cluster that the user expects. It has the same place in `examples` and in `seed_words`.
    """

    together: tuple[tuple[int, int], ...] = ()
    apart: tuple[tuple[int, int], ...] = ()
    examples: tuple[tuple[int, ...], ...] = ()
    seed_words: tuple[tuple[str, ...], ...] = ()
    ignored: tuple[str, ...] = ()

    @property
    def seeds(self) -> int:
        return max(len(self.examples), len(self.seed_words))

    @property
    def joined(self) -> list[tuple[int, int]]:
        """The pairs that must be together: the must-links, and each seed's examples."""
        return [*self.together, *(pair for rows in self.examples for pair in pairwise(rows))]


class Contradiction(InputError):
    """Constraints that cannot all hold. `reason` reads on from a list of the `rows`' names."""

    def __init__(self, rows: Sequence[int], reason: str) -> None:
        super().__init__(rows, reason)
        self.rows, self.reason = tuple(int(row) for row in rows), reason

    def __str__(self) -> str:
        return f"Rows {', '.join(map(str, self.rows))} {self.reason}"
