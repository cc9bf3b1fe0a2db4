"""Formats with an entry on each line."""

import re

from kgcluster.console import log

_SAMPLED = 200


def mostly_match(pattern: re.Pattern[str], lines: list[str]) -> bool:
    sample = lines[:_SAMPLED]
    return 2 * sum(bool(pattern.fullmatch(line)) for line in sample) > len(sample)


def entries(pattern: re.Pattern[str], lines: list[str], kind: str) -> list[re.Match[str]]:
    """The lines that are entries. Copies that are passed around have a few others, which are reported."""
    matches = list(map(pattern.fullmatch, lines))
    if others := [line for line, match in zip(lines, matches, strict=True) if not match]:
        log.warning("Lines skipped as no %s entry: %d. The first is %r.", kind, len(others), others[0][:60])
    return list(filter(None, matches))
