"""What each argument is to its verb: a FrameNet frame element and a VerbNet thematic role."""

from collections import defaultdict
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
        self._verbs: dict[str | None, list[str]] = defaultdict(list)
        for unit, frames in self._inventory.units.items():
            if unit.endswith(".v"):
                for frame in frames:
                    self._verbs[frame].append(unit.removesuffix(".v"))
        self._classes = lru_cache(_REMEMBERED)(self._rank_classes)
        self._thematic = lru_cache(_REMEMBERED)(self._look_up)
        self._candidates = lru_cache(_REMEMBERED)(self._encode)
        self._element = lru_cache(_REMEMBERED)(self._choose)

    def roles(self, parse: Parse, clause: Clause, frame: str | None) -> list[Role]:
        """A role for each of the clause's links. Without a frame there are no frame elements."""
        thematic = self._thematic(clause.lemma, frame, tuple(map(position, clause.links)))
        if frame is None:
            return [Role(None, role) for role in thematic]
        return [
            Role(self._element(clause.lemma, frame, context), role)
            for context, role in zip(contexts(parse, clause, self._inventory.classes), thematic, strict=True)
        ]

    def _rank_classes(self, verb: str, frame: str | None) -> list[str]:
        return self._verbnet.classes(verb, kin=self._verbs[frame])

    def _look_up(self, verb: str, frame: str | None, positions: tuple[str, ...]) -> list[str | None]:
        return self._verbnet.roles(self._classes(verb, frame), positions)

    def _encode(self, verb: str, frame: str) -> weights.Codes:
        elements = (NO_ELEMENT, *self._inventory.elements[frame])
        return weights.encode([facets(verb, frame, element) for element in elements])

    def _choose(self, verb: str, frame: str, context: tuple[str, ...]) -> str | None:
        scores = weights.scores(self._weights, self._candidates(verb, frame), features(*context))
        # A subject always fills an element. Misparsed training sentences say otherwise.
        first = 1 if context[0] == "subject" else 0
        best = scores.index(max(scores[first:]), first)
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
