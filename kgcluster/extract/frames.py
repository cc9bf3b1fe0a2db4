"""Which FrameNet frame each verb and noun evokes, chosen from the words around it."""

from collections.abc import Mapping, Sequence
from operator import add

from kgcluster.extract.grammars import ENGLISH
from kgcluster.extract.syntax import Clause, Parse
from kgcluster.lexicon import framenet, weights

_ACTIVE = {"nsubjpass": "dobj", "csubjpass": "ccomp"}
_UNINFORMATIVE = frozenset({"punct", "cc", "aux"})


class FrameTagger:
    def __init__(self) -> None:
        self._inventory = framenet.inventory()
        self._weights = weights.shipped()
        unframed = {*self._inventory.doubtful, *(f"{verb}.v" for verb in ENGLISH.light_verbs)}
        self._evoking = self._inventory.units.keys() - unframed
        self._candidates: dict[str, weights.Codes] = {}

    def frames(self, parse: Parse, clauses: Sequence[Clause]) -> dict[int, str]:
        """The frame of each clause's verb and each common noun that FrameNet lists, by token."""
        units = {token: f"{parse.lemmas[token]}.n" for token, pos in enumerate(parse.pos) if pos == "NOUN"}
        known = self._evoking
        for clause in clauses:
            units[clause.verb] = f"{clause.lemma}.v"
            after = clause.verb + 1
            if after in parse.children[clause.verb]:
                phrase = f"{clause.lemma} {parse.lemmas[after]}.v"
                if phrase in known:  # FrameNet lists the two words as one: "take place"
                    units[clause.verb] = phrase
                    units.pop(after, None)
        return {token: self.frame(parse, token, unit) for token, unit in units.items() if unit in known}

    def frame(self, parse: Parse, token: int, unit: str) -> str:
        """The likeliest frame of a token that is read as `unit`, a key of the inventory such as "buy.v"."""
        priors = self._inventory.units[unit]
        if len(priors) == 1:
            return next(iter(priors))
        if unit not in self._candidates:
            self._candidates[unit] = weights.encode([facets(unit, frame) for frame in priors])
        context = features(parse, token, self._inventory.classes)
        totals = list(
            map(add, weights.scores(self._weights, self._candidates[unit], context), priors.values())
        )
        return list(priors)[totals.index(max(totals))]


def facets(unit: str, frame: str) -> tuple[str, ...]:
    return f"{unit} {frame}", frame


def features(parse: Parse, token: int, classes: Mapping[str, str]) -> list[str]:
    """The token's form, its head, its dependents and its neighbours."""
    lemmas, deps = parse.lemmas, parse.deps
    head, dep = parse.heads[token], deps[token]
    found = [f"tag {parse.tags[token]}", f"is {dep}", f"{dep} of {lemmas[head]}"]
    if dep == "pobj":
        head = parse.heads[head]
    if head != token:
        found += (f"near {lemmas[head]}", f"{dep} of {word_class(parse, head, classes)}")
    shape = "shape"
    for child in parse.children[token]:
        relation = _ACTIVE.get(deps[child], deps[child])
        if relation in _UNINFORMATIVE:
            continue
        if relation == "prep" and parse.children[child]:
            relation, child = lemmas[child], parse.children[child][-1]
        elif relation in ("dobj", "ccomp", "xcomp", "acomp"):
            shape += relation
        found += (
            f"has {relation}",
            f"{relation} {lemmas[child]}",
            f"{relation} {word_class(parse, child, classes)}",
        )
    found.append(shape)
    if token:
        found.append(f"after {lemmas[token - 1]}")
    if token + 1 < len(lemmas):
        found += (f"before {lemmas[token + 1]}", f"before {parse.tags[token + 1]}")
    return found


def word_class(parse: Parse, token: int, classes: Mapping[str, str]) -> str:
    """A noun's broad class ("PERSON", "TIME"), else the token's part of speech."""
    pos = parse.pos[token]
    return classes.get(parse.lemmas[token], pos) if pos in ("NOUN", "PROPN", "PRON") else pos
