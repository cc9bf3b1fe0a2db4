"""Lexical chains, by algorithm 3 of Liu, Liu and Wang (2015)."""

from collections.abc import Sequence

from kgcluster.extract.annotations import Word
from kgcluster.lexicon import Lexicon


def lexical_chains(words: Sequence[Word], lexicons: Sequence[Lexicon]) -> list[tuple[Word, ...]]:
    """Each word joins the oldest chain that holds a related word, or starts one. Lone words are dropped.

    Words are related if their senses share a tie, so an index from ties to chains makes this linear.
    """
    chains: list[list[Word]] = []
    chain_of: dict[str, int] = {}
    for word in dict.fromkeys(words):
        if word.light:
            continue
        ties = [tie for sense in word.senses for lexicon in lexicons for tie in lexicon.ties(sense)]
        if not ties:
            continue
        number = min([chain_of.get(tie, len(chains)) for tie in ties])
        if number == len(chains):
            chains.append([])
        chains[number].append(word)
        for tie in ties:
            chain_of[tie] = number
    return [tuple(chain) for chain in chains if len({word.lemma for word in chain}) > 1]
