"""The subject of a verb that has none of its own: that of "play" in "boys love to play"."""

from kgcluster.extract.grammars import Grammar
from kgcluster.extract.syntax import SUBJECTS, Parse


def understood_subject(parse: Parse, verb: int, grammar: Grammar) -> int | None:
    """The surface subject, which in a passive is the one acted on."""
    while True:
        dep, head = parse.deps[verb], parse.heads[verb]
        if dep == "acl" or dep == "relcl":
            marker = parse.child(verb, ("aux",))
            infinitive = marker is not None and marker < verb and parse.pos[marker] == "PART"
            return parse.child(head, ("poss",)) if infinitive else head
        if dep == "pcomp":  # "grew by buying", "accused him of lying"
            head = parse.heads[head]
            if head < verb and (controller := parse.child(head, ("dobj",))) is not None:
                return controller if parse.lemmas[head] in grammar.object_control else None
        elif dep == "xcomp":
            if _is_impersonal(parse, head, grammar):
                return None
            controller = parse.child(head, ("dobj",))
            if controller is not None and parse.lemmas[head] not in grammar.subject_control:
                return controller
        elif dep not in ("conj", "advcl", "acomp"):
            return None
        if head == verb:
            return None
        verb = head
        if (subject := parse.child(verb, SUBJECTS)) is not None:
            return referent(parse, subject, verb, grammar)


def referent(parse: Parse, token: int, verb: int, grammar: Grammar) -> int:
    """The noun that a verb's relative pronoun stands for. Any other token stands for itself."""
    relative = parse.deps[verb] == "relcl" and token < verb and parse.lemmas[token] in grammar.relatives
    return parse.heads[verb] if relative else token


def _is_impersonal(parse: Parse, head: int, grammar: Grammar) -> bool:
    quality = parse.child(head, ("acomp", "attr"))
    if parse.lemmas[head if quality is None else quality] not in grammar.impersonal:
        return False
    subject = parse.child(head, SUBJECTS)
    return parse.pos[head] != "VERB" or (
        subject is not None and parse.lemmas[subject] == grammar.dummy_subject
    )
