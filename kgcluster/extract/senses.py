"""Word senses, chosen from the text around them: one sense for a term throughout a document."""

from collections.abc import Sequence
from functools import lru_cache

from kgcluster.extract.syntax import Parse, Term
from kgcluster.extract.terms import Match, TermFinder
from kgcluster.lexicon import Lexicon
from kgcluster.lexicon.compiled import REMEMBERED

# The support that a capitalised word needs to take an everyday sense, unless the text has it in lower case too.
NAME_SUPPORT = 2.0


class SenseTagger:
    def __init__(self, lexicons: Sequence[Lexicon]) -> None:
        self._finders = [TermFinder(lexicon) for lexicon in lexicons]
        self._ancestors = lru_cache(REMEMBERED)(_ancestors)

    def terms(self, parse: Parse) -> list[Term]:
        """The words and longer terms that have a sense, in text order, with one from each lexicon.

        The built-in wordnet gives way wherever one of the user's files has a term. A phrasal verb is a term
        at its verb, with the particle in its lemma.
        """
        terms: dict[tuple[int, int], Term] = {}
        for finder in self._finders:
            found = self._tag(finder, parse)
            if not terms:
                terms = found
                continue
            if finder.lexicon.built_in:
                taken = {at for start, end in terms for at in range(start, end)}
                terms |= {span: term for span, term in found.items() if taken.isdisjoint(range(*span))}
                continue
            for span, term in found.items():
                first = terms.setdefault(span, term)
                terms[span] = first._replace(senses=tuple(dict.fromkeys(first.senses + term.senses)))
        return sorted(terms.values())

    def _tag(self, finder: TermFinder, parse: Parse) -> dict[tuple[int, int], Term]:
        words, phrases = finder.find(parse)
        matches = words + phrases
        entries = {entry.key: entry for _, _, _, entry, _ in matches}
        trusted = {entry.key for _, _, _, entry, sure in matches if sure}
        chosen = finder.lexicon.choose(list(entries.values()), [key in trusted for key in entries])
        choices = dict(zip(entries, chosen, strict=True))
        terms = {}
        for start, end, lemma, entry, _ in matches:
            sense, support = choices[entry.key]
            if entry.key in trusted or support >= NAME_SUPPORT:
                terms[start, end] = Term(start, end, lemma, (sense,))
        if phrases:
            self._fit_parts(finder.lexicon, terms, words, phrases)
        return terms

    def _fit_parts(
        self, lexicon: Lexicon, terms: dict[tuple[int, int], Term], words: list[Match], phrases: list[Match]
    ) -> None:
        """A compound's last word keeps only a sense that the compound is a kind of: a hot dog is no dog."""
        by_end = {word[1]: word for word in words}
        for start, end, *_ in phrases:
            if lexicon.own:
                for at in range(start, end):
                    terms.pop((at, at + 1), None)
            elif end in by_end:
                terms.pop((end - 1, end), None)
                _, _, lemma, entry, _ = by_end[end]
                kinds = self._ancestors(lexicon, terms[start, end].senses[0])
                if sense := next((kind for kind in kinds if kind in entry.senses), None):
                    terms[end - 1, end] = Term(end - 1, end, lemma, (sense,))


def _ancestors(lexicon: Lexicon, iri: str) -> Sequence[str]:
    concept = lexicon.concept(iri)
    return (iri, *concept.ancestors) if concept else ()
