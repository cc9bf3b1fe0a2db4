"""Writes the English pipeline's rules for tokens, tags and lemmas as JSON, once."""

import json
from pathlib import Path
from typing import Any

import spacy
from spacy.attrs import NORM, ORTH
from spacy.lang.norm_exceptions import BASE_NORMS
from spacy.strings import get_string_id
from spacy.symbols import IDS

_INFLECTED = ("NOUN", "VERB", "ADJ", "ADV")


def export_rules(pipeline: Path, file: Path) -> None:
    nlp: Any = spacy.load(pipeline, exclude=["tok2vec", "senter", "ner"])
    rules = {
        "stop_words": sorted(nlp.Defaults.stop_words),
        "tokens": _token_rules(nlp),
        "rulings": _rulings(nlp),
        "inflections": _inflections(nlp.get_pipe("lemmatizer").lookups),
    }
    file.write_text(json.dumps(rules), encoding="utf-8")


def _token_rules(nlp: Any) -> dict[str, Any]:
    tokenizer = nlp.tokenizer
    norms = {get_string_id(word): norm for word, norm in BASE_NORMS.items()}
    return {
        "prefix": tokenizer.prefix_search.__self__.pattern,
        "suffix": tokenizer.suffix_search.__self__.pattern,
        "infix": tokenizer.infix_finditer.__self__.pattern,
        "url": tokenizer.url_match.__self__.pattern,
        "exceptions": {
            chunk: [(token[ORTH], token.get(NORM)) for token in tokens]
            for chunk, tokens in tokenizer.rules.items()
        },
        "norms": [*norms.items(), *nlp.vocab.lookups.get_table("lexeme_norm").items()],
        "symbols": {name: int(number) for name, number in IDS.items()},
    }


def _rulings(nlp: Any) -> list[dict[str, Any]]:
    """The attribute ruler's rules that look at one token, with each test as the list of values that pass."""
    every = {"TAG": nlp.get_pipe("tagger").labels, "DEP": nlp.get_pipe("parser").labels}

    def passing(attribute: str, test: Any) -> list[str]:
        if isinstance(test, str):
            return [test]
        return [
            value for value in test.get("IN", every.get(attribute, ())) if value not in test.get("NOT_IN", ())
        ]

    return [
        {
            **{key: passing(key, test) for key, test in tests.items() if key != "IS_SPACE"},
            **{key: value for key, value in rule["attrs"].items() if key in ("POS", "LEMMA")},
        }
        for rule in nlp.get_pipe("attribute_ruler").patterns
        for tests, *others in rule["patterns"]
        if not others and not tests.get("IS_SPACE")
    ]


def _inflections(lookups: Any) -> dict[str, list[Any]]:
    """For each part of speech: its lemmas, its irregular forms and its endings."""
    tables = [lookups.get_table(f"lemma_{name}") for name in ("index", "exc", "rules")]
    return {pos: [table.get(pos.lower(), []) for table in tables] for pos in _INFLECTED}
