"""A document's graph read back onto its text: its events, their roles, and its names."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import unquote

from pyoxigraph import NamedNode

from kgcluster.explore.catalogue import Json
from kgcluster.kg import documents
from kgcluster.kg.store import Store
from kgcluster.kg.vocabulary import FE, ITSRDF, KGC, NIF, PREP, RDFS, VN

_SPAN = re.compile(r"=(\d+),(\d+)$")
_SLOTS = {KGC[slot]: slot for slot in ("subject", "object", "recipient", "complement", "oblique")}
_Facts = dict[NamedNode, list[Any]]


@dataclass
class _Argument:
    """`role` is the frame element, or failing that the thematic role."""

    label: str
    slot: str = ""
    role: str = ""
    is_name: bool = False


@dataclass
class _Mark:
    """A stretch of the text. `events` are the indexes of those that it takes part in."""

    end: int
    kind: str
    tag: str
    events: list[int] = field(default_factory=list)


def marked(store: Store, identifier: str) -> Json:
    """The text in pieces, some of them marked, and the events and chains that the graph holds."""
    text, graph = documents.text_of(store, identifier), store.iris.document(identifier)
    nodes: dict[NamedNode, _Facts] = defaultdict(lambda: defaultdict(list))
    for quad in store.quads(graph=graph):
        nodes[quad.subject][quad.predicate].append(quad.object)

    actions = sorted((node for node, facts in nodes.items() if KGC.action in facts), key=_span)
    events = [_event(store, nodes[node]) for node in actions]
    marks = _Marks(text)
    for index, (node, event) in enumerate(zip(actions, events, strict=True)):
        marks.add(*_span(node), "event", event["frame"], index)
    for index, (node, event) in enumerate(zip(actions, events, strict=True)):
        for argument in event["arguments"]:
            sentence = _span(nodes[node][NIF.sentence][0])
            if found := _locate(text, argument, sentence, _span(node)[0]):
                marks.add(*found, "role", argument["role"] or argument["slot"], index)
    for node, facts in nodes.items():
        if ITSRDF.taClassRef in facts:
            marks.add(*_span(node), "name", _local(facts[ITSRDF.taClassRef][0]))

    chains = ({_label(store, word) for word in nodes[chain][KGC.link]} for chain in nodes[graph][KGC.chain])
    longest_first = sorted((sorted(words) for words in chains if len(words) > 1), key=len, reverse=True)
    return {"pieces": list(marks.pieces()), "events": events, "chains": longest_first}


class _Marks:
    """Marks that never overlap: the first to claim a stretch keeps it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._owners: dict[int, _Mark] = {}
        self._starts: dict[int, _Mark] = {}

    def add(self, begin: int, end: int, kind: str, tag: str, event: int | None = None) -> None:
        mark = next((self._owners[at] for at in range(begin, end) if at in self._owners), None)
        if mark is None:
            mark = self._starts[begin] = _Mark(end, kind, tag)
            self._owners |= dict.fromkeys(range(begin, end), mark)
        if event is not None:
            mark.events.append(event)

    def pieces(self) -> Iterator[Json]:
        at = 0
        for begin, mark in sorted(self._starts.items()):
            yield {"text": self._text[at:begin]}
            yield {
                "text": self._text[begin : mark.end],
                "kind": mark.kind,
                "tag": mark.tag,
                "events": mark.events,
            }
            at = mark.end
        yield {"text": self._text[at:]}


def _event(store: Store, facts: _Facts) -> Json:
    arguments: dict[NamedNode, _Argument] = {}
    # Sorted, so that a frame element comes before a thematic role.
    for relation in sorted(facts, key=lambda node: node.value):
        is_slot = relation in _SLOTS or relation.value.startswith(PREP.iri)
        for filler in facts[relation] if is_slot or relation.value.startswith((FE.iri, VN.iri)) else ():
            is_name = store.value(filler, KGC.pos) is None
            argument = arguments.setdefault(filler, _Argument(_label(store, filler), is_name=is_name))
            if is_slot:
                argument.slot = argument.slot or _local(relation)
            else:
                argument.role = argument.role or _local(relation)
    action = facts[KGC.action][0]
    frame = store.value(action, KGC.frame)
    return {
        "action": _label(store, action),
        "frame": _local(NamedNode(frame)) if frame else "",
        "negated": KGC.negated in facts,
        "modality": next((modality.value for modality in facts[KGC.modality]), ""),
        "arguments": [asdict(argument) for argument in arguments.values()],
    }


def _locate(text: str, argument: Json, sentence: tuple[int, int], verb: int) -> tuple[int, int] | None:
    """The graph keeps an argument's lemma, not its offsets: take the nearest stretch that spells it.

    A name is stored in its fullest form, so its last word alone will do. A subject is sought before the verb.
    """
    words = argument["label"].split()
    for wanted in filter(None, (words, words[-1:])):
        pattern = re.compile(r"[\s-]*".join(map(_inflections, wanted)), re.IGNORECASE)
        spans = [match.span() for match in pattern.finditer(text, *sentence) if match.start() != verb]
        if spans:
            before = argument["slot"] == "subject"
            return min(spans, key=lambda span: ((span[0] < verb) != before, abs(span[0] - verb)))
    return None


def _inflections(word: str) -> str:
    if not word[0].isalnum() or ord(word[0]) >= 0x2E80:  # Chinese has neither spaces nor endings
        return re.escape(word)
    stem = word[:-1] if len(word) > 3 and word[-1] in "ey" else word
    return rf"\b{re.escape(stem)}\w{{0,{4 if len(word) > 2 else 0}}}\b"


def _span(node: NamedNode) -> tuple[int, int]:
    begin, end = _SPAN.findall(node.value)[0]
    return int(begin), int(end)


def _label(store: Store, node: NamedNode) -> str:
    return store.value(node, RDFS.label) or ""


def _local(node: NamedNode) -> str:
    return unquote(node.value.rpartition("#")[2]).replace("_", " ").strip()
