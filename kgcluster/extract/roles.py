"""What each argument is to its verb: a FrameNet frame element and a VerbNet thematic role."""

from collections.abc import Mapping
from functools import lru_cache

from kgcluster.extract.frames import word_class
from kgcluster.extract.syntax import Clause, Link, Parse, Role
from kgcluster.lexicon import framenet, verbnet, weights

NO_ELEMENT = ""
_REMEMBERED = 2**16


class RoleLabeller:
    def __init__(self) -> None:
        self._inventory = framenet.inventory()
        self._weights = weights.shipped()
        self._verbnet = verbnet.load()
        self._pattern = lru_cache(_REMEMBERED)(self._verbnet.pattern)
        self._candidates = lru_cache(_REMEMBERED)(self._encode)
        self._element = lru_cache(_REMEMBERED)(self._choose)

    def roles(self, parse: Parse, clause: Clause, frame: str | None) -> list[Role]:
        """A role for each of the clause's links. Without a frame there are no frame elements."""
        positions = [position(link) for link in clause.links]
        pattern = self._pattern(clause.lemma, frozenset(positions))
        if frame is None:
            return [Role(None, pattern.get(place)) for place in positions]
        return [
            Role(self._element(clause.lemma, frame, context), pattern.get(place))
            for place, context in zip(
                positions, contexts(parse, clause, self._inventory.classes), strict=True
            )
        ]

    def _encode(self, verb: str, frame: str) -> weights.Codes:
        elements = (NO_ELEMENT, *self._inventory.elements[frame])
        return weights.encode([facets(verb, frame, element) for element in elements])

    def _choose(self, verb: str, frame: str, context: tuple[str, ...]) -> str | None:
        scores = weights.scores(self._weights, self._candidates(verb, frame), features(*context))
        best = scores.index(max(scores))
        return self._inventory.elements[frame][best - 1] if best else None


def position(link: Link) -> str:
    return link.preposition or link.slot


def contexts(parse: Parse, clause: Clause, classes: Mapping[str, str]) -> list[tuple[str, ...]]:
    """For each link, the little that its frame element depends on. Contexts recur, so choices are cached."""
    slots = {link.slot for link in clause.links}
    shape = "passive" if clause.passive else "transitive" if "object" in slots else "intransitive"
    if "complement" in slots:
        shape += " with clause"
    return [(position(link), shape, word_class(parse, link.token, classes)) for link in clause.links]


def facets(verb: str, frame: str, element: str) -> tuple[str, ...]:
    return f"{verb} {frame}.{element}", f"{frame}.{element}", f".{element}"


def features(*context: str) -> list[str]:
    place, shape, filler = context
    return ["", place, shape, filler, f"{place} {shape}", f"{place} {filler}"]
