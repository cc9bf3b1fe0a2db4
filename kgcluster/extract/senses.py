"""Word senses, chosen from the text around them: one sense for a term throughout a document."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from kgcluster.extract.syntax import Parse, Term
from kgcluster.extract.terms import Found, TermFinder
from kgcluster.lexicon import Lexicon
from kgcluster.lexicon.compiled import REMEMBERED

# The support that a name needs to take an everyday sense, unless the text has the word in lower case too.
NAME_SUPPORT = 2.0


class SenseTagger:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._finders = [TermFinder(lexicon) for lexicon in lexicons]
        self._kinds: Callable[..., Sequence[str]] = lru_cache(REMEMBERED)(_kinds)

    def terms(self, parse: Parse) -> list[Term]:
        """The words and longer terms that have a sense, in text order, with one from each lexicon.

        The built-in wordnet gives way wherever one of the user's files has a term. A phrasal verb is a term
        at its verb, with the particle in its lemma.
        """
        terms: list[Term] = []
        for finder in self._finders:
            tagged = self._tag(finder.lexicon, finder.find(parse))
            if terms and finder.lexicon.built_in:
                taken = {at for term in terms for at in range(term.start, term.end)}
                terms += (term for term in tagged if taken.isdisjoint(range(term.start, term.end)))
            else:
                terms = _merged(terms, tagged) if terms else tagged
        return sorted(terms)

    def _tag(self, lexicon: Lexicon, found: Found) -> list[Term]:
        words, _, phrases = found
        if lexicon.own:
            for start, end in phrases:
                for at in range(start, end):
                    words.pop(at, None)
        senses = _choose(lexicon, found)
        terms = [Term(*span, phrase.lemma, senses[phrase.entry.key]) for span, phrase in phrases.items()]
        # A compound's last word has only a sense that the compound is a kind of: a hot dog is no dog.
        for _, end, _, (sense,) in terms.copy():
            if head := words.pop(end - 1, None):
                kinds = [kind for kind in self._kinds(lexicon, sense) if kind in head.entry.senses]
                terms += (Term(end - 1, end, head.lemma, (kind,)) for kind in kinds[:1])
        # Term(...) would double the time of this line, which runs for every other token.
        return terms + [
            tuple.__new__(Term, (at, at + 1, word.lemma, chosen))
            for at, word in words.items()
            if (chosen := senses.get(word.entry.key))
        ]


def _choose(lexicon: Lexicon, found: Found) -> dict[int, tuple[str]]:
    """The sense of each entry, by its key. Names are no context, and have a sense only with support."""
    words, names, phrases = found
    entries = {word.entry.key: word.entry for at, word in words.items() if at not in names}
    entries.update((phrase.entry.key, phrase.entry) for phrase in phrases.values())
    trusted = [True] * len(entries)
    entries.update((words[at].entry.key, words[at].entry) for at in sorted(names))
    trusted += [False] * (len(entries) - len(trusted))
    ranks, supports = lexicon.choose(list(entries.values()), trusted)
    return {
        entry.key: (entry.senses[rank],)
        for entry, rank, sure, support in zip(entries.values(), ranks, trusted, supports, strict=True)
        if sure or support >= NAME_SUPPORT
    }


def _merged(earlier: list[Term], later: list[Term]) -> list[Term]:
    by_span = {term[:2]: term for term in earlier}
    for term in later:
        first = by_span.setdefault(term[:2], term)
        by_span[term[:2]] = first._replace(senses=tuple(dict.fromkeys(first.senses + term.senses)))
    return list(by_span.values())


def _kinds(lexicon: Lexicon, iri: str) -> Sequence[str]:
    concept = lexicon.concept(iri)
    return (iri, *concept.ancestors) if concept else ()
