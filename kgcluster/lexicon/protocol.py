"""What the rest of kgcluster knows of a lexicon, whatever file it came from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

ANY_POS = ""


class Entry(NamedTuple):
    """A term in one part of speech. `senses` are IRIs, likeliest first; `key` is for its lexicon's use."""

    lemma: str
    senses: tuple[str, ...]
    key: int


class Listing(NamedTuple):
    """A form's entries by universal part of speech, and the pieces that come next in longer forms."""

    entries: Mapping[str, Entry]
    followers: frozenset[str]


class Choice(NamedTuple):
    """A sense, and how many times better than chance the other words of the text bear it out."""

    sense: str
    support: float


class Concept(NamedTuple):
    """`links` pair a relation of the Global WordNet schema with a concept. `ancestors` omit the concept."""

    iri: str
    label: str
    synonyms: Sequence[str]
    definition: str | None
    supersense: str | None
    hypernyms: Sequence[str]
    ancestors: Sequence[str]
    links: Sequence[tuple[str, str]]
    thesaurus_class: str | None
    representative: str | None


class Lexicon(Protocol):
    """`iri` names the lexicon's graph.

    An `own` lexicon is a user's vocabulary, whose terms count wherever they stand. The others cover a whole
    language, and only content words are looked up in them. A `built_in` one yields to the user's files.
    """

    name: str
    version: str
    iri: str
    own: bool
    built_in: bool

    def lookup(self, form: str) -> Listing:
        """What is listed under a form, as `forms.form_of` spells it."""

    def choose(self, entries: Sequence[Entry], trusted: Sequence[bool]) -> list[Choice]:
        """A sense for each of a text's distinct entries. Only the trusted ones are context for the others."""

    def concept(self, iri: str) -> Concept | None:
        """The concept, or None if it is not this lexicon's."""

    def ties(self, iri: str) -> Sequence[str]:
        """The concept and the specific ones next to it. Two concepts are related if they share a tie."""

    def related_words(self, iri: str) -> Sequence[str]:
        """The concept's related set, in lower case."""
