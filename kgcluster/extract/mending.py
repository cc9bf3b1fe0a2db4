"""Finds the verb in a short English sentence that the tagger read as a row of nouns: "Dogs chase cats"."""

from collections.abc import Callable

from kgcluster.extract.syntax import Parse

_LONGEST = 12
_MODIFIERS = ("compound", "amod", "det")


def mend_verbless(parse: Parse, is_verb: Callable[[str], bool]) -> None:
    """A plural seldom modifies a noun, so a possible verb between one and another noun is taken as a verb."""
    pos, tags, deps = parse.pos, parse.tags, parse.deps
    for sentence in parse.sentences:
        if len(sentence) > _LONGEST or any(pos[token] in ("VERB", "AUX") for token in sentence):
            continue
        for verb in sentence[1:-1]:
            if tags[verb - 1] != "NNS" or pos[verb] != "NOUN" or not is_verb(parse.words[verb]):
                continue
            rest = range(verb + 1, sentence.stop)
            target = next((token for token in rest if deps[token] not in _MODIFIERS), None)
            if target is not None and pos[target] in ("NOUN", "PROPN"):
                _make_clause(parse, sentence, verb, target)
                break


def _make_clause(parse: Parse, sentence: range, verb: int, target: int) -> None:
    subject = verb - 1
    parse.pos[verb], parse.tags[verb] = "VERB", "VBP"
    for token in sentence:
        head = parse.heads[token]
        if head == token or head == verb or (head < verb) != (token < verb):
            parse.attach(token, subject if token < verb else target)
            parse.deps[token] = "nmod" if head == token else parse.deps[token]
    for token, label in ((verb, "ROOT"), (subject, "nsubj"), (target, "dobj")):
        parse.attach(token, verb)
        parse.deps[token] = label
