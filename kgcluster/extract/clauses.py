"""Who did what to whom: a dependency tree read as verbs with their arguments, in the active voice."""

from kgcluster.extract.syntax import Clause, Link, Parse, Slot

_VERBS = frozenset({"VERB", "AUX"})
_NOT_PREDICATES = frozenset({"aux", "auxpass", "amod", "compound", "prep", "case", "mark"})
_RELATIVES = frozenset({"who", "whom", "which", "that"})
_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "csubjpass"})
_SLOTS: dict[str, Slot] = {
    "dobj": "object",
    "attr": "object",
    "acomp": "object",
    "dative": "recipient",
    "ccomp": "complement",
    "xcomp": "complement",
}


def clauses(parse: Parse) -> list[Clause]:
    """A clause for each verb that is more than an auxiliary or a modifier, in text order."""
    reader = _Reader(parse)
    deps = parse.deps
    return [
        reader.clause(token)
        for token, pos in enumerate(parse.pos)
        if pos in _VERBS and deps[token] not in _NOT_PREDICATES
    ]


class _Reader:
    def __init__(self, parse: Parse) -> None:
        self.parse = parse

    def child(self, token: int, labels: frozenset[str] | tuple[str, ...]) -> int | None:
        deps = self.parse.deps
        for child in self.parse.children[token]:
            if deps[child] in labels:
                return child
        return None

    def conjuncts(self, token: int) -> list[int]:
        found = [token]
        for member in found:
            found += [c for c in self.parse.children[member] if self.parse.deps[c] == "conj"]
        return found

    def subject(self, verb: int) -> int | None:
        p = self.parse
        while True:
            own = self.child(verb, _SUBJECTS)
            dep, head = p.deps[verb], p.heads[verb]
            if own is not None:
                return head if dep == "relcl" and p.lemmas[own] in _RELATIVES else own
            if dep in ("acl", "relcl"):
                return head
            if dep not in ("conj", "xcomp", "advcl") or head == verb:
                return None
            if dep == "xcomp" and (controller := self.child(head, ("dobj",))) is not None:
                return controller
            verb = head

    def clause(self, verb: int) -> Clause:
        p = self.parse
        clause = Clause(verb, p.lemmas[verb])
        clause.passive = self.child(verb, ("auxpass", "nsubjpass", "agent")) is not None or (
            p.tags[verb] == "VBN" and p.deps[verb] in ("acl", "advcl") and self.child(verb, ("aux",)) is None
        )
        heads: list[Link] = []
        if (subject := self.subject(verb)) is not None:
            heads.append(Link(subject, "object" if clause.passive else "subject"))
        for child in p.children[verb]:
            dep = p.deps[child]
            if dep in ("prep", "agent", "dative") and (noun := self.child(child, ("pobj", "pcomp"))) is not None:
                if dep == "prep":
                    heads.append(Link(noun, "oblique", p.lemmas[child]))
                else:
                    heads.append(Link(noun, "subject" if dep == "agent" else "recipient"))
            elif dep in _SLOTS:
                relative = p.deps[verb] == "relcl" and p.lemmas[child] in _RELATIVES
                heads.append(Link(p.heads[verb] if relative else child, _SLOTS[dep]))
            elif dep == "prt":
                clause.lemma += f" {p.lemmas[child]}"
            elif dep == "neg":
                clause.negated = True
            elif dep == "aux" and p.tags[child] == "MD":
                clause.modality = p.lemmas[child]
        clause.links = [link._replace(token=t) for link in heads for t in self.conjuncts(link.token)]
        return clause
