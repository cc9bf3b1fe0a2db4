"""Mends the commonest faults in a parse, and trees that hide the main verb."""

from collections.abc import Callable

from kgcluster.extract.grammars import Grammar
from kgcluster.extract.syntax import AUXILIARIES, Parse

_LONGEST = 12
_MODIFIERS = ("compound", "amod", "det")
_MARKS_OF_VOICE = frozenset({*AUXILIARIES, "agent"})


def mend_semi_modals(parse: Parse, grammar: Grammar) -> None:
    """Make "has" an auxiliary in "has to leave", which is then one clause like "must leave"."""
    deps = parse.deps
    for verb in [token for token, dep in enumerate(deps) if dep == "xcomp"]:
        head = parse.heads[verb]
        modality = grammar.semi_modals.get(parse.words[head].lower())
        if (
            modality
            and head + 1 == parse.child(verb, ("aux",))
            and parse.pos[head + 1] == "PART"
            and not (parse.tags[head] in grammar.participles and modality.startswith(parse.words[head]))
        ):  # The last test spares "is used to cut".
            parse.promote(verb, "aux")
            parse.lemmas[head], parse.pos[head] = modality, "AUX"
            for child in list(parse.children[head]):
                parse.attach(child, verb)


def mend_prefixed_verbs(parse: Parse, grammar: Grammar) -> None:
    """Make one clause of "re-elected", whose three tokens the parser takes for three verbs."""
    for hyphen in [token for token, word in enumerate(parse.words[1:-1], 1) if word == "-"]:
        prefix, verb = hyphen - 1, hyphen + 1
        if parse.words[prefix].lower() in grammar.verb_prefixes and parse.pos[verb] == "VERB":
            parse.pos[prefix] = parse.pos[hyphen] = "PART"
            while (head := parse.heads[verb]) in (prefix, hyphen):
                parse.promote(verb, "dep")
                for child in list(parse.children[head]):
                    parse.attach(child, verb)
            for part in (prefix, hyphen):
                if parse.heads[part] != part:
                    parse.deps[part] = "dep"


def mend_false_passives(parse: Parse, grammar: Grammar) -> None:
    """Undo the passive that the parser sees in "she's bought a house" and "I paid by card"."""
    deps = parse.deps
    for token in [token for token, dep in enumerate(deps) if dep in _MARKS_OF_VOICE]:
        verb = parse.heads[token]
        if deps[token] == "agent":
            if _is_active(parse, verb, grammar) or _brings_in_a_means(parse, token, grammar):
                deps[token] = "prep"
        elif (
            parse.words[token] in grammar.perfect_clitics
            and parse.tags[verb] in grammar.participles
            and not any(
                token < child < verb and deps[child] in _MARKS_OF_VOICE for child in parse.children[verb]
            )
            and (parse.lemmas[token] in grammar.modals or parse.child(verb, ("dobj", "ccomp")) is not None)
        ):
            deps[token], parse.lemmas[token] = "aux", "have"
            if (subject := parse.child(verb, ("nsubjpass",))) is not None:
                deps[subject] = "nsubj"


def _is_active(parse: Parse, verb: int, grammar: Grammar) -> bool:
    """A headline's passive has a subject and no auxiliary too: "Man bitten by dog"."""
    subject = parse.child(verb, ("nsubj",))
    if subject is None:
        return False
    helpers = [parse.lemmas[child] for child in parse.children[verb] if parse.deps[child] in AUXILIARIES]
    if helpers:
        return helpers[-1] in grammar.active_auxiliaries
    return parse.words[subject].lower() in grammar.subject_pronouns


def _brings_in_a_means(parse: Parse, marker: int, grammar: Grammar) -> bool:
    noun = parse.child(marker, ("pobj",))
    return (
        noun is not None
        and parse.words[noun].lower() in grammar.means
        and parse.child(noun, ("det", "poss", "prep")) is None
    )


def mend_imperatives(parse: Parse, is_verb: Callable[[str], bool]) -> None:
    """Find the verb in a request that the parser read as a noun phrase: "Reset password"."""
    pos, deps = parse.pos, parse.deps
    for sentence in parse.sentences:
        first, head = sentence.start, parse.heads[sentence.start]
        if pos[head] != "NOUN" or deps[head] != "ROOT" or not is_verb(parse.words[first].lower()):
            continue
        misread = (pos[first], deps[first]) in (("VERB", "amod"), ("VERB", "compound"), ("ADJ", "compound"))
        if misread and parse.tags[first] != "VBN":
            parse.promote(first, "dobj")
        if parse.child(first, ("dobj",)) is not None:
            pos[first], parse.tags[first] = "VERB", "VB"


def mend_verbless(parse: Parse, is_verb: Callable[[str], bool]) -> None:
    """Find the verb in a short sentence that the tagger read as a row of nouns: "Girls love football".

    A plural seldom modifies a noun, so a possible verb between one and another noun is taken as a verb.
    """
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
        if head in (token, verb) or (head < verb) != (token < verb):
            parse.attach(token, subject if token < verb else target)
            parse.deps[token] = "nmod" if head == token else parse.deps[token]
    for token, label in ((verb, "ROOT"), (subject, "nsubj"), (target, "dobj")):
        parse.attach(token, verb)
        parse.deps[token] = label
