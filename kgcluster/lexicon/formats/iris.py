"""IRIs for the concepts of a user's own vocabulary."""

import re
from unicodedata import normalize
from urllib.parse import quote, unquote

from pyoxigraph import NamedNode

OWN = "urn:kgcluster:own/"


def is_iri(name: str) -> bool:
    return name.startswith(("http://", "https://", "urn:"))


def iri_of(name: str) -> str:
    """The name itself if it is an IRI, else one made from it, which stays the same as the file is edited."""
    if not is_iri(name):
        return OWN + quote(normalize("NFC", name), safe="").replace(".", "%2E")
    try:
        return NamedNode(name).value
    except ValueError as error:
        raise ValueError(f"{name!r} is not a valid IRI ({error})") from error


def local_name(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#"))[-1])
