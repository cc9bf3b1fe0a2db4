"""The IRIs that a corpus mints under its own base."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote
from xml.parsers import expat

from pyoxigraph import NamedNode

from kgcluster.errors import InputError
from kgcluster.kg.vocabulary import Namespace, escape

_ENDS_IN_XML_NAME = re.compile(r"[^\W\d_][^%~]*$")


def digest(text: str, size: int = 16) -> str:
    return hashlib.blake2b(text.encode(), digest_size=size).hexdigest()


def checked_base(base: str | None) -> str:
    """The user's base, ready to append to; else a random one, so that two corpora's exports can be merged."""
    if base is None:
        return f"urn:kgcluster:corpus:{secrets.token_hex(6)}/"
    base = base if base.endswith(("/", "#")) else f"{base}/"
    try:
        return NamedNode(base).value
    except ValueError as error:
        raise InputError(
            f"The base IRI {base!r} is not valid ({error}). Give one like https://example.org/news/."
        ) from error


@lru_cache(maxsize=1 << 12)
def predicate(namespace: Namespace, name: str) -> NamedNode:
    """A property named by the user's text. Letters of any script stay, so that meta:Größe can be typed.

    RDF/XML can write a property only if it ends in an XML name, so one that does not gets an underscore.
    """
    local = ""
    for character in name:
        start = "a" if _ENDS_IN_XML_NAME.search(local) else ""
        local += (
            character if not character.isascii() and _is_xml_name(start + character) else escape(character)
        )
    return NamedNode(namespace.iri + (local if _ENDS_IN_XML_NAME.search(local) else f"{local}_"))


def _is_xml_name(name: str) -> bool:
    """Parsers know an older, shorter list of letters than Unicode has, so one is asked."""
    try:
        expat.ParserCreate().Parse(f"<{name}/>", True)
    except expat.ExpatError:
        return False
    return True


@dataclass(frozen=True)
class Iris:
    base: str

    @property
    def shared(self) -> NamedNode:
        """The graph of the nodes that documents share: words and names."""
        return NamedNode(f"{self.base}shared")

    @property
    def current(self) -> NamedNode:
        """The graph that says which run is current, and gives each document its `dcterms:subject`."""
        return NamedNode(f"{self.base}current")

    @property
    def part_mark(self) -> str:
        """What joins a document's IRI to a part of it. An IRI may hold only one "#"."""
        return "/" if "#" in self.base else "#"

    def document(self, identifier: str) -> NamedNode:
        return NamedNode(f"{self.base}document/{escape(identifier)}")

    def identifier(self, document: str) -> str | None:
        """The id in a document's IRI, or None if the IRI is not a document's."""
        tail = document.removeprefix(f"{self.base}document/")
        return None if tail == document or self.part_mark in tail else unquote(tail)

    def run(self, number: int, *path: str | int) -> NamedNode:
        """A run, which is also its graph, or a node inside it."""
        return NamedNode("/".join([f"{self.base}run/{number}", *(escape(str(step)) for step in path)]))

    def cluster(self, run: int, number: int, level: int = 0) -> NamedNode:
        return self.run(run, "level", level, number) if level else self.run(run, "cluster", number)

    def membership(self, run: int, identifier: str) -> NamedNode:
        return self.run(run, "membership", identifier)
