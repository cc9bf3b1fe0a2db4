"""What follows from a lexicon's hypernyms and links: closures, classes, representatives and ties."""

from collections import Counter, defaultdict
from itertools import chain

from kgcluster.lexicon.source import Source

# A class holds at least this share of the concepts. That cuts WordNet about as finely as Cilin.
CLASS_SHARE = 1 / 2000
# A concept that more than this many others lead to ("person", "change") is too general to relate them.
TIE_REACH = 300


class Hierarchy:
    def __init__(self, source: Source) -> None:
        self._concepts = source.concepts
        self._own, self._complete = source.own, source.complete
        self._class_size = max(2, round(len(source.concepts) * CLASS_SHARE))
        self.ancestors = {key: self._climb(key) for key in source.concepts}
        self._descendants = Counter(chain.from_iterable(self.ancestors.values()))
        self._reach = self._descendants + Counter(
            target for draft in source.concepts.values() for _, target in draft.links
        )
        self._hyponyms = defaultdict(list)
        for key, draft in source.concepts.items():
            for hypernym in draft.hypernyms:
                self._hyponyms[hypernym].append(key)

    def _climb(self, start: str) -> list[str]:
        """Breadth first, so nearer ancestors come first and a cycle ends the climb."""
        found, seen = [start], {start}
        for key in found:
            for hypernym in self._concepts[key].hypernyms:
                if hypernym not in seen:
                    seen.add(hypernym)
                    found.append(hypernym)
        return found[1:]

    def thesaurus_class(self, key: str) -> str | None:
        """The nearest concept upwards that is large enough, else the top. A lone concept has no class."""
        if self._complete:
            return self._concepts[key].thesaurus_class
        line = (key, *self.ancestors[key])
        top = line[-1] if self._descendants[line[-1]] else None
        return next((above for above in line if self._descendants[above] + 1 >= self._class_size), top)

    def representative(self, key: str) -> str | None:
        draft = self._concepts[key]
        return draft.representative if self._complete else (*self._domains(key), *draft.hypernyms, key)[0]

    def neighbours(self, key: str) -> list[str]:
        draft = self._concepts[key]
        return [*draft.hypernyms, *self._hyponyms.get(key, ()), *(target for _, target in draft.links)]

    def ties(self, key: str) -> list[str]:
        draft = self._concepts[key]
        if self._complete:
            return [tie for tie in (key, draft.thesaurus_class, draft.representative) if tie]
        near = (key, *draft.hypernyms, *(target for _, target in draft.links), self.thesaurus_class(key))
        specific = (tie for tie in near if tie and self._reach[tie] <= TIE_REACH)
        # A user's families of terms count however large they are.
        family = (key, *draft.hypernyms) if self._own else ()
        return list(dict.fromkeys((*specific, *family, *self._domains(key))))

    def _domains(self, key: str) -> list[str]:
        return [target for relation, target in self._concepts[key].links if relation == "domain_topic"]
