"""FrameNet's annotated sentences, split for training and testing, and aligned with our parses."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from kgcluster.extract.annotations import Parse
from kgcluster.extract.parser import Parser
from kgcluster.resources import FRAMENET, FRAMENET_EXEMPLARS, derived, fetch

XMLNS = "{http://framenet.icsi.berkeley.edu}"


class Annotation(NamedTuple):
    """A target and its frame elements, as character spans. An exemplar has no `document`."""

    document: str
    text: str
    unit: str
    frame: str
    target: list[tuple[int, int]]
    elements: list[tuple[str, int, int]]


def unit_key(name: str) -> str:
    """A lexical unit's name without its gloss: "purchase [act].n" is looked up as "purchase.n"."""
    lemma, _, pos = name.lower().rpartition(".")
    return " ".join(re.sub(r"\[.*?\]|\(.*?\)", "", lemma).replace("_", " ").split()) + f".{pos}"


def full_text() -> tuple[list[Annotation], list[Annotation]]:
    """The training annotations, and the test ones: those of every fifth document in name order."""
    training: list[Annotation] = []
    test: list[Annotation] = []
    for number, path in enumerate(sorted((fetch(FRAMENET) / "fulltext").glob("*.xml"))):
        sentences = ElementTree.parse(path).iter(f"{XMLNS}sentence")
        (training if number % 5 else test).extend(a for s in sentences for a in _annotations(s, path.stem))
    return training, test


def exemplars() -> list[Annotation]:
    """The lexical units' example sentences, less those that repeat a full-text document's."""
    with derived("framenet-exemplars-1.jsonl", _write_exemplars).open(encoding="utf-8") as lines:
        return [Annotation(*json.loads(line)) for line in lines]


def without_sentences(annotations: Sequence[Annotation], held_out: Sequence[Annotation]) -> list[Annotation]:
    """Drop what is annotated on a held-out sentence: some sentences recur in other documents."""
    texts = {_letters(annotation.text) for annotation in held_out}
    return [annotation for annotation in annotations if _letters(annotation.text) not in texts]


def tokens_in(parse: Parse, begin: int, end: int) -> range:
    return range(bisect_left(parse.ends, begin + 1), bisect_left(parse.starts, end))


def head_of(parse: Parse, tokens: Sequence[int]) -> int:
    """The token nearest the root, and the first of those that tie."""

    def depth(token: int) -> int:
        return 0 if parse.heads[token] == token else 1 + depth(parse.heads[token])

    return min(tokens, key=depth)


def target_of(parse: Parse, annotation: Annotation) -> int:
    return head_of(parse, [token for span in annotation.target for token in tokens_in(parse, *span)])


def parsed(annotations: Sequence[Annotation]) -> list[tuple[Annotation, Parse]]:
    texts = sorted({annotation.text for annotation in annotations})
    parses = dict(zip(texts, Parser("en").parse(texts), strict=True))
    return [(annotation, parses[annotation.text]) for annotation in annotations]


def element_heads(parse: Parse, annotation: Annotation) -> list[tuple[str, int]]:
    """Each frame element with its head word: the noun of a prepositional phrase, the verb of a clause."""
    heads = []
    for element, begin, end in annotation.elements:
        if tokens := tokens_in(parse, begin, end):
            head = head_of(parse, [t for t in tokens if parse.pos[t] != "PUNCT"] or tokens)
            while inner := [c for c in parse.children[head] if c in tokens and _is_object(parse, head, c)]:
                head = inner[0]
            heads.append((element, head))
    return heads


def _is_object(parse: Parse, head: int, child: int) -> bool:
    dep = parse.deps[child]
    return dep in ("pobj", "pcomp") or (dep == "prep" and parse.pos[head] == "ADP")


def _write_exemplars(path: Path) -> None:
    index = ElementTree.parse(fetch(FRAMENET) / "fulltextIndex.xml")
    documents = {document.attrib["ID"] for document in index.iter(f"{XMLNS}document")}
    with path.open("w", encoding="utf-8") as lines:
        for file in sorted(fetch(FRAMENET_EXEMPLARS).glob("*.xml")):
            unit = ElementTree.parse(file).getroot()
            for sentence in unit.iter(f"{XMLNS}sentence"):
                if sentence.get("docID") not in documents:
                    found = _annotations(sentence, "", unit.attrib["name"], unit.attrib["frame"])
                    lines.writelines(json.dumps(annotation) + "\n" for annotation in found)


def _annotations(
    sentence: ElementTree.Element, document: str, unit: str = "", frame: str = ""
) -> Iterator[Annotation]:
    text = sentence.findtext(f"{XMLNS}text", "")
    for layers in sentence.iterfind(f"{XMLNS}annotationSet"):
        target = [(begin, end) for _, begin, end in _labels(layers, "Target") if text[begin:end].strip()]
        if target and (name := layers.get("luName", unit)):
            elements = _labels(layers, "FE")
            yield Annotation(document, text, unit_key(name), layers.get("frameName", frame), target, elements)


def _labels(layers: ElementTree.Element, name: str) -> list[tuple[str, int, int]]:
    """The labels of a layer's first rank. An element that is only implied has no span, and is left out."""
    return [
        (label.attrib["name"], int(label.attrib["start"]), int(label.attrib["end"]) + 1)
        for layer in layers
        if layer.get("name") == name and layer.get("rank", "1") == "1"
        for label in layer
        if "start" in label.attrib and "end" in label.attrib
    ]


def _letters(text: str) -> str:
    return re.sub(r"\W+", "", text.lower())
