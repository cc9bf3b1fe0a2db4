"""What is read out of one text. These become its graph, and depend on nothing but that text."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from kgcluster.extract.syntax import Role, Slot


class Span(NamedTuple):
    begin: int
    end: int


class Word(NamedTuple):
    """A lemma in one reading. Documents that use it in that reading share its node.

    `senses` are IRIs of lexicon concepts. A term of several words ("pakistani boy", "crude oil") has a
    `head`. A `light` word is a content word that means little here: a copula, or "do" in "do research".
    """

    lemma: str
    pos: str
    senses: tuple[str, ...] = ()
    frame: str | None = None
    head: "Word | None" = None
    light: bool = False


class Name(NamedTuple):
    """A proper name in the fullest form that the document gives it."""

    text: str


class Mention(NamedTuple):
    """The first mention of a name in a document, with its type ("Person", "Organization", ...)."""

    name: Name
    type: str
    span: Span


class Argument(NamedTuple):
    filler: Word | Name
    slot: Slot
    preposition: str | None = None
    role: Role = Role(None, None)


class Event(NamedTuple):
    """`span` is the verb's, and `sentence` is an index into the document's sentences."""

    action: Word
    arguments: tuple[Argument, ...]
    span: Span
    sentence: int
    negated: bool = False
    modality: str | None = None


@dataclass(slots=True)
class Annotations:
    """`words` counts each content word, and each term of several words beside its parts."""

    tokens: int = 0
    sentences: list[Span] = field(default_factory=list)
    words: Counter[Word] = field(default_factory=Counter)
    events: list[Event] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    chains: list[tuple[Word, ...]] = field(default_factory=list)
