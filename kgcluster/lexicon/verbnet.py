"""VerbNet 3.3: the thematic roles that each verb gives its subject, objects and prepositions."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from kgcluster.resources import VERBNET, WORDNET, derived, fetch

Pattern = dict[str, str]
"""A syntactic frame: the role of each position, which is a slot ("subject") or a preposition."""

# VerbNet names a class of prepositions where it does not list them.
_SOURCES = ("from", "off", "out")
_GOALS = ("to", "into", "onto", "toward", "towards")
_PLACES = ("in", "on", "at", "under", "over", "near", "behind", "around", "between", "inside")
_ROUTES = ("through", "across", "along", "past", "up", "down")
_PREPOSITIONS = {
    "src": _SOURCES,
    "dest": _GOALS,
    "dest_dir": _GOALS,
    "dest_conf": _GOALS,
    "loc": _PLACES,
    "dir": _GOALS + _ROUTES,
    "path": _SOURCES + _GOALS + _ROUTES,
    "spatial": _SOURCES + _GOALS + _ROUTES + _PLACES,
}
_CLAUSAL = re.compile(r"inf|comp|_ing|quotation|sentential")


class VerbNet(NamedTuple):
    """`verbs` lists a verb's classes, likeliest first. A class's `patterns` include those it inherits."""

    verbs: dict[str, list[str]]
    patterns: dict[str, list[Pattern]]

    def classes(self, verb: str, kin: Iterable[str]) -> list[str]:
        """The verb's classes, led by those that hold most of `kin`: other verbs of the intended meaning."""
        votes = Counter(_family(name) for other in kin if other != verb for name in self.verbs.get(other, ()))
        return sorted(self.verbs.get(verb, ()), key=lambda name: -votes[_family(name)])

    def roles(self, classes: Sequence[str], positions: Sequence[str]) -> list[str | None]:
        """The role of each position, in the first class that fits. Transitivity counts most, for it decides
        the subject's role: "Ann broke it", but "it broke".
        """
        is_transitive = "object" in positions
        for name in classes:
            patterns = [pattern for pattern in self.patterns[name] if ("object" in pattern) == is_transitive]
            if patterns:
                # Of two patterns that fill as many positions, the shorter names its prepositions.
                patterns.sort(key=lambda pattern: (-sum(p in pattern for p in positions), len(pattern)))
                return [next((pattern[p] for pattern in patterns if p in pattern), None) for p in positions]
        return [None] * len(positions)


def prepare() -> Path:
    return derived("verbnet-patterns-2.json", _write)


@cache
def load() -> VerbNet:
    return VerbNet(**json.loads(prepare().read_bytes()))


def _family(name: str) -> str:
    """A subclass's top class: "get-13.5.1-1" belongs to 13.5.1."""
    return name.split("-")[1]


def _write(path: Path) -> None:
    frequency = _sense_frequencies()
    verbs: dict[str, Counter[str]] = defaultdict(Counter)
    patterns = {}
    for file in sorted(fetch(VERBNET).glob("*.xml")):
        for node, class_patterns in _classes(ElementTree.parse(file).getroot(), []):
            name = node.attrib["ID"]
            patterns[name] = class_patterns
            for member in node.iterfind("MEMBERS/MEMBER"):
                senses = member.get("wn", "").replace("?", "").split()
                verbs[member.attrib["name"].replace("_", " ")][name] = sum(frequency[s] for s in senses)
    ranked = {verb: [name for name, _ in classes.most_common()] for verb, classes in verbs.items()}
    path.write_text(json.dumps(VerbNet(ranked, patterns)._asdict()), encoding="utf-8")


def _sense_frequencies() -> Counter[str]:
    rows = map(str.split, (fetch(WORDNET) / "cntlist.rev").read_text(encoding="utf-8").splitlines())
    return Counter({key.rstrip(":"): int(count) for key, _, count in rows})


def _classes(
    node: ElementTree.Element, inherited: list[Pattern]
) -> Iterator[tuple[ElementTree.Element, list[Pattern]]]:
    patterns = inherited + [dict(_positions(syntax)) for syntax in node.iterfind("FRAMES/FRAME/SYNTAX")]
    yield node, patterns
    for subclass in node.iterfind("SUBCLASSES/VNSUBCLASS"):
        yield from _classes(subclass, patterns)


def _positions(syntax: ElementTree.Element) -> Iterator[tuple[str, str]]:
    objects = []
    positions = ["subject"]
    for node in syntax:
        if node.tag == "VERB":
            positions = []
        elif node.tag == "PREP":
            positions = _prepositions(node)
        elif node.tag == "NP":
            role = node.attrib["value"].strip("? ")
            if positions:
                yield from ((position, role) for position in positions)
                if "to" in positions and role == "Recipient":
                    yield "recipient", role
            elif any(_CLAUSAL.search(kind) for kind in _restrictions(node, "SYNRESTR")):
                yield "complement", role
            else:
                objects.append(role)
            positions = []
    yield from zip(("object", "recipient"), reversed(objects), strict=False)


def _prepositions(node: ElementTree.Element) -> list[str]:
    listed = re.findall(r"\b[a-z]+", node.get("value", ""))
    kinds = _restrictions(node, "SELRESTR")
    return listed or [word for kind in kinds for word in _PREPOSITIONS.get(kind, ())] or list(_PLACES)


def _restrictions(node: ElementTree.Element, tag: str) -> list[str]:
    return [restriction.attrib["type"] for restriction in node.iter(tag) if restriction.get("Value") == "+"]
