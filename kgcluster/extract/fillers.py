"""The word that best says who or what an argument is, which is not always its head."""

from collections.abc import Container

from kgcluster.extract.grammars import Grammar
from kgcluster.extract.syntax import Parse

# Further from its noun, what the parser takes for an apposition is often the next item of a list.
_FURTHEST_NAME = 4


def telling_token(parse: Parse, token: int, grammar: Grammar, named: Container[int]) -> int:
    """The workers in "thousands of workers", and the name in "its chairman, Ann Lee"."""
    if token in named or not parse.children[token]:
        return token
    while (whole := _whole(parse, token, grammar)) is not None:
        token = whole
    name = parse.child(token, ("appos",))
    if name is not None and name in named and parse.pos[token] == "NOUN" and name - token <= _FURTHEST_NAME:
        return name
    return token


def _whole(parse: Parse, token: int, grammar: Grammar) -> int | None:
    """What the token counts a part of, if a noun says so."""
    if parse.pos[token] != "NUM" and parse.lemmas[token] not in grammar.portions:
        return None
    marker = parse.child(token, ("prep",))
    if marker is None or parse.lemmas[marker] != grammar.partitive:
        return None
    whole = parse.child(marker, ("pobj",))
    return whole if whole is not None and parse.pos[whole] in ("NOUN", "PROPN") else None
