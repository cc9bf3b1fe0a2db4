"""A parsed text as plain lists, which annotators read far faster than spaCy's token objects."""

from bisect import insort
from collections.abc import Container
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Slot = Literal["subject", "object", "recipient", "complement", "oblique"]

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass")
AUXILIARIES = ("aux", "auxpass")


@dataclass(slots=True)
class Parse:
    """Parallel lists with an item for each token. White space is no token.

    `words` are in NFC, and a headline's are in ordinary case.
    `lemmas` are in lower case, `pos` is the universal tag and `tags` the pipeline's own. `deps` use the
    English pipeline's labels whatever the language. A sentence's root is its own head. `starts` and `ends`
    are character offsets in the document's text.
    """

    words: list[str]
    lemmas: list[str]
    pos: list[str]
    tags: list[str]
    deps: list[str]
    heads: list[int]
    children: list[list[int]]
    starts: list[int]
    ends: list[int]
    sentences: list[range]

    def child(self, token: int, labels: Container[str]) -> int | None:
        """The token's first dependent with one of these labels."""
        for child in self.children[token]:
            if self.deps[child] in labels:
                return child
        return None

    def attach(self, token: int, head: int) -> None:
        """Give a token another head, or make it a root by giving it itself."""
        if self.heads[token] != token:
            self.children[self.heads[token]].remove(token)
        self.heads[token] = head
        if head != token:
            insort(self.children[head], token)

    def promote(self, token: int, label: str) -> None:
        """Put a token in its head's place, with that head below it under `label`."""
        head = self.heads[token]
        self.attach(token, token if self.heads[head] == head else self.heads[head])
        self.attach(head, token)
        self.deps[token], self.deps[head] = self.deps[head], label


class Link(NamedTuple):
    """An argument of a clause, by its head token. Slots are those of the active voice.

    A complement is a clause ("said that ...", "love to play"), and its token is that clause's verb. In
    "made them nervous" it is the adjective.
    """

    token: int
    slot: Slot
    preposition: str | None = None


@dataclass(slots=True)
class Clause:
    """A verb and its arguments. The lemma includes any particle ("take over")."""

    verb: int
    lemma: str
    links: list[Link] = field(default_factory=list)
    passive: bool = False
    negated: bool = False
    modality: str | None = None


class Term(NamedTuple):
    """Tokens `start` to `end` (exclusive) as a lexicon knows them: one word, or several ("crude oil")."""

    start: int
    end: int
    lemma: str
    senses: tuple[str, ...]


class Role(NamedTuple):
    """What an argument is to its verb: a FrameNet frame element and a VerbNet thematic role."""

    element: str | None
    thematic: str | None
