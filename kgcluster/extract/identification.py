"""Which language a text is written in, and which one a corpus mostly is.

A text is in its corpus's main language unless another is clearly likelier. So names, codes and jargon, which
look a little like every language, stay with the rest.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from kgcluster.errors import InputError, ResourceError
from kgcluster.extract.languages import LANGUAGE_NAMES, named
from kgcluster.resources import derived

OPENING_CHARACTERS = 400
_NO_LANGUAGE = "zxx"
_IDENTIFIER_CODES = {"no": "nb", "nn": "nb"}  # where they differ from spaCy's
_PARTS = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")  # of the identifier
_SURE_MARGIN = 25.0  # in log likelihood
_FEWEST_WORDS = 3
# A corpus is English unless this share of its texts is surely in other languages.
_FOREIGN_SHARE = 0.25
_FREQUENT_IN_ENGLISH = frozenset(
    "the of and to with for from that this it how what my you can are not have is i".split()  # noqa: SIM905
)
# An address, a handle, a number, a piece of code or markup: any run of ASCII with such a character in it.
_NOT_PROSE = re.compile(r"(?<![!-~])[!-~]*?[\d@#/\\_=<>{}][!-~]*")


def identify(text: str, main: str) -> str:
    """The code of a text's language, in a corpus whose `main` language is given."""
    scores = _likelihoods(text)
    best = next(iter(scores), main)
    if main not in LANGUAGE_NAMES or scores.get(best, 0) - scores.get(main, -_SURE_MARGIN) < _SURE_MARGIN:
        return main
    return best


def main_language(sample: Sequence[str]) -> str:
    """The language that most of these texts are in. With little evidence, it is English."""
    if sum(identify(text, "en") != "en" for text in sample) <= _FOREIGN_SHARE * len(sample):
        return "en"
    votes = Counter(next(iter(scores)) for scores in map(_likelihoods, sample) if scores)
    return max(sorted(votes), key=lambda code: (votes[code], code == "en"))


def check_language(sample: Sequence[str], code: str) -> None:
    """Refuse texts that are mostly in one other language than that which the user named."""
    for found, count in Counter(identify(text, code) for text in sample).items():
        if found != code and 2 * count > len(sample):
            raise InputError(
                f"The texts are mostly in {named(found)}, but the pipeline reads {named(code)}. "
                f"To read them, use a new store, and leave --language out or pass --language {found}."
            )


def _likelihoods(text: str) -> dict[str, float]:
    """Log likelihoods by language, highest first. A text that is no evidence has none."""
    written = _NOT_PROSE.sub(" ", text.lstrip()[:OPENING_CHARACTERS])
    words = written.lower().split()
    prose = " ".join(words)
    # In plain letters, a word or two or a row of names could be any language's.
    if not any(map(str.isalpha, prose)) or (
        prose.isascii() and (len(words) < _FEWEST_WORDS or written.istitle())
    ):
        return {}
    # Most English texts end here, without the identifier.
    if prose.isascii() and len(_FREQUENT_IN_ENGLISH.intersection(words)) >= max(3, len(words) / 15):
        return {"en": 0.0}
    scores: dict[str, float] = {}
    for code, score in _identifier().rank(prose):
        scores.setdefault(_IDENTIFIER_CODES.get(code, code), score)
    return {} if next(iter(scores)) == _NO_LANGUAGE else scores


@cache
def _identifier() -> Any:
    """Unpacking py3langid's model takes longer than identifying a corpus, so the cache keeps it unpacked."""
    from py3langid.langid import LanguageIdentifier

    def build(folder: Path) -> None:
        folder.mkdir()
        for part, table in _tables().items():
            np.save(folder / f"{part}.npy", table)

    tables: dict[str, Any]
    try:
        folder = derived(f"py3langid-{version('py3langid')}-tables-2", build)
        tables = {part: np.asarray(np.load(folder / f"{part}.npy", mmap_mode="r")) for part in _PARTS}
    except ResourceError:  # a read-only cache
        tables = _tables()
    weights, priors, codes, moves, outputs, rows = (tables[part] for part in _PARTS)
    return LanguageIdentifier(
        weights, priors, codes.tolist(), memoryview(moves), outputs.tolist(), tk_row=rows.tolist()
    )


def _tables() -> dict[str, Any]:
    """The model, without the dialects and creoles that it would take noisy text for."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    wanted = {*LANGUAGE_NAMES, *_IDENTIFIER_CODES, _NO_LANGUAGE}
    identifier.set_languages(sorted(wanted.intersection(identifier.nb_classes)))
    return {part: np.ascontiguousarray(getattr(identifier, part)) for part in _PARTS}
