"""Lexical chains, by algorithm 3 of Liu, Liu and Wang (2015)."""

from collections.abc import Sequence

from kgcluster.extract.annotations import Word
from kgcluster.lexicon import Lexicon


def lexical_chains(words: Sequence[Word], lexicons: Sequence[Lexicon]) -> list[tuple[Word, ...]]:
    """Each word joins the oldest chain that holds a related word, or starts one. Lone words are dropped.

    Words are related if their senses share a tie, so an index from ties to chains makes this linear.
    """
    chains: list[list[Word]] = []
    oldest_with: dict[str, int] = {}
    for word in dict.fromkeys(words):
        if word.light or not word.senses:
            continue
        ties: list[str] = []
        for sense in word.senses:
            for lexicon in lexicons:
                ties += lexicon.ties(sense)
        number = len(chains)
        for tie in ties:
            if tie in oldest_with:
                number = min(number, oldest_with[tie])
        if number == len(chains):
            chains.append([])
        chains[number].append(word)
        for tie in ties:
            oldest_with[tie] = number
    return [tuple(chain) for chain in chains if len(chain) > 1 and _has_two_terms(chain)]


def _has_two_terms(chain: list[Word]) -> bool:
    """A lemma in two readings is one term, and so is "interest rate" with its own "rate"."""
    longest = max((word.lemma for word in chain), key=len)
    return any(f" {word.lemma} " not in f" {longest} " for word in chain)
