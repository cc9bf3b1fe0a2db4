"""Other treebanks' dependency trees, rewritten in place into the English pipeline's labels and shape.

There a preposition heads its noun, a copula its predicate, and a main verb its auxiliaries.
"""

from collections.abc import Callable, Sequence

from kgcluster.extract.grammars import Grammar
from kgcluster.extract.syntax import Parse

Scheme = Callable[[Parse, Grammar], None]

# Universal Dependencies and its Chinese cousin. Any other label loses its subtype: "obl:tmod" is "obl".
_UNIVERSAL = {
    "obj": "dobj",
    "iobj": "dative",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "obl:agent": "agent",
    "acl:relcl": "relcl",
    "compound:prt": "prt",
    "compound:vc": "prt",
    "advmod:rcomp": "prt",
    "nmod:prep": "obl",
    "nmod:poss": "poss",
    "aux:ba": "ba",
    "flat": "compound",
    "name": "compound",
}
_OF_THE_CLAUSE = frozenset({"nsubj", "csubj", "aux", "neg", "mark", "advcl", "obl", "prep", "expl", "punct"})

_TIGER = {
    "sb": "nsubj",
    "oa": "dobj",
    "og": "dobj",
    "da": "dative",
    "pd": "attr",
    "oc": "ccomp",
    "rc": "relcl",
    "sbp": "agent",
    "svp": "prt",
    "ng": "neg",
    "cd": "cc",
    "cj": "conj",
    "pnc": "compound",
    "ag": "poss",
    "app": "appos",
    "cp": "mark",
    "pm": "aux",
    "ep": "expl",
    "mo": "advmod",
}
_TIGER_NOUN_KERNEL = {"DET": "det", "ADJ": "amod", "NUM": "nummod"}
_NOMINAL = frozenset({"NOUN", "PROPN", "PRON", "NUM"})
_VERBAL = frozenset({"VERB", "AUX"})


def scheme_of(labels: Sequence[str]) -> Scheme:
    """How to rewrite the trees of a parser that has these labels."""
    if "pobj" in labels:
        return lambda _parse, _grammar: None
    return from_tiger if "sb" in labels else from_universal


def from_universal(parse: Parse, grammar: Grammar) -> None:
    deps, pos = parse.deps, parse.pos
    deps[:] = [_UNIVERSAL.get(dep) or _UNIVERSAL.get(base := dep.partition(":")[0], base) for dep in deps]
    for token, dep in enumerate(deps):
        if dep == "advmod" and parse.lemmas[token] in grammar.negators:
            deps[token] = "neg"
        elif dep in ("obl", "nmod", "agent"):
            marker = parse.child(token, ("case",))
            if marker is not None and pos[marker] == "ADP":
                parse.promote(marker, "pobj")
                deps[marker] = "agent" if dep == "agent" else "prep"
        elif dep == "ba":  # Chinese puts the object between this word and the verb
            verb = parse.heads[token]
            for sibling in parse.children[verb]:
                if token < sibling < verb and pos[sibling] in _NOMINAL:
                    deps[sibling] = "dobj"
        elif dep == "acl" and any(deps[child] == "mark" and child > token for child in parse.children[token]):
            deps[token] = "relcl"  # closed by a particle, as by Chinese 的
    for copula in [token for token, dep in enumerate(deps) if dep == "cop"]:
        predicate = parse.heads[copula]
        parse.promote(copula, "attr")
        for child in [child for child in parse.children[predicate] if deps[child] in _OF_THE_CLAUSE]:
            if deps[child] != "prep" or child < predicate:
                parse.attach(child, copula)
    _mark_control(parse)


def from_tiger(parse: Parse, grammar: Grammar) -> None:
    deps, pos, heads = parse.deps, parse.pos, parse.heads
    for token, dep in enumerate(deps):
        if pos[token] == "ADP" and dep in ("mo", "op", "mnr", "pg", "cvc"):
            deps[token] = "prep"
        elif dep == "nk":
            deps[token] = _TIGER_NOUN_KERNEL.get(pos[token], "nmod")
        else:
            deps[token] = "neg" if parse.lemmas[token] in grammar.negators else _TIGER.get(dep, dep)
    for token, dep in enumerate(deps):
        if dep in ("prep", "agent"):  # a flat phrase: its noun, and the noun's modifiers, hang side by side
            noun = parse.child(token, ("nmod",))
            if noun is not None:
                for sibling in [child for child in parse.children[token] if child != noun]:
                    parse.attach(sibling, noun)
                deps[noun] = "pobj"
        elif dep == "conj" and deps[heads[token]] == "cc":
            parse.attach(token, heads[heads[token]])
    for verb in reversed(range(len(deps))):
        while deps[verb] == "ccomp" and pos[verb] in _VERBAL and _is_auxiliary_of(parse, grammar, verb):
            auxiliary = heads[verb]
            passive = parse.lemmas[auxiliary] in grammar.passive_auxiliaries
            parse.promote(verb, "auxpass" if passive and parse.tags[verb] in grammar.participles else "aux")
            for child in list(parse.children[auxiliary]):
                parse.attach(child, verb)
    _mark_control(parse)


def _is_auxiliary_of(parse: Parse, grammar: Grammar, verb: int) -> bool:
    head = parse.heads[verb]
    helps = parse.pos[head] == "AUX" or parse.lemmas[head] in grammar.modals
    return helps and parse.child(verb, ("nsubj",)) is None


def _mark_control(parse: Parse) -> None:
    for token, dep in enumerate(parse.deps):
        if dep == "ccomp" and parse.child(token, ("nsubj", "nsubjpass")) is None:
            parse.deps[token] = "xcomp"
