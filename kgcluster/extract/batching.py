"""Grouping a stream into batches of about one size."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batches(items: Iterable[T], size: Callable[[T], int], enough: int) -> Iterator[list[T]]:
    """Runs of items, each ending once their sizes add up to `enough`."""
    batch: list[T] = []
    total = 0
    for item in items:
        batch.append(item)
        if (total := total + size(item)) >= enough:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
