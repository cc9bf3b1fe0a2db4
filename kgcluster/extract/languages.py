"""How `--language` finds a spaCy pipeline, and whether texts suit it. Nothing here imports spaCy."""

import json
import math
import re
import runpy
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from kgcluster.errors import InputError, import_extra
from kgcluster.extract.grammars import GRAMMARS, LANGUAGE_NAMES, Grammar
from kgcluster.lexicon.omw import WORDNETS
from kgcluster.resources import PIPELINES, derived, fetch

_MODELS = "https://spacy.io/models"
_NO_LANGUAGE = "zxx"
_SAMPLED = 200
_SAMPLED_CHARACTERS = 500
_FEWEST_WORDS = 4
_SURE_MARGIN = 25.0  # in log likelihood
_WORD = re.compile(r"\w+")
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]")  # Thai, kana and Han


@dataclass(frozen=True)
class Language:
    """A language and the pipeline that reads it. `folder` is None for a pipeline that downloads itself."""

    code: str
    pipeline_version: str
    folder: Path | None = None

    @property
    def grammar(self) -> Grammar:
        return GRAMMARS.get(self.code, Grammar())

    @property
    def runs_without_spacy(self) -> bool:
        """The built-in English pipeline does, once its networks and rules are exported."""
        return self.code == "en" and self.folder is None

    @property
    def lacking(self) -> list[str]:
        """The annotations that the language has no resource for. A user's lexicon can supply senses."""
        frames = [] if self.grammar.framenet else ["frames", "roles"]
        return frames if self.code == "en" or self.code in WORDNETS else [*frames, "senses", "chains"]

    def prepare(self) -> Path:
        """The pipeline's folder. Whatever reading needs is downloaded and built first."""
        if self.grammar.extra:
            import_extra(*self.grammar.extra, purpose=f"The language '{self.code}'")
        if self.folder:
            return self.folder
        self.networks()
        if self.runs_without_spacy:
            self.rules()
        return fetch(PIPELINES[self.code])

    def networks(self) -> Path:
        """The folder of a built-in pipeline's networks, as ONNX graphs."""

        def build(folder: Path) -> None:
            from kgcluster.extract.pipeline.export import export

            export(fetch(PIPELINES[self.code]), folder)

        return derived(f"{self.pipeline_version}-networks-1", build)

    def rules(self) -> Path:
        """A file of the built-in English pipeline's rules for tokens, tags and lemmas."""

        def build(file: Path) -> None:
            from kgcluster.extract.pipeline.export_rules import export_rules

            export_rules(fetch(PIPELINES[self.code]), file)

        return derived(f"{self.pipeline_version}-rules-1.json", build)


def language_of(spec: str) -> Language:
    """The language that a code ("de"), a pipeline's name ("fr_core_news_sm") or its folder stands for."""
    for code, resource in PIPELINES.items():
        if spec in (code, resource.name):
            return Language(code, f"{resource.name}-{resource.version}")
    installed = sorted(entry_points(group="spacy_models").names)
    for name in installed:
        if spec in (name, name.partition("_")[0]) and (package := find_spec(name)) and package.origin:
            return _language_in(next(Path(package.origin).parent.glob("*/config.cfg")).parent)
    if Path(spec, "config.cfg").is_file():
        return _language_in(Path(spec).resolve())
    raise InputError(
        f"There is no pipeline for the language '{spec}'. Choose from {', '.join([*PIPELINES, *installed])}; "
        f"or install a spaCy pipeline ({_MODELS}) and give --language its code, name or folder."
    )


def _language_in(folder: Path) -> Language:
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        language = Language(meta["lang"], f"{meta['lang']}_{meta['name']}-{meta['version']}", folder)
    except (OSError, ValueError, KeyError) as error:
        raise InputError(f"{folder} has no readable meta.json. Give --language a spaCy pipeline.") from error
    if not meta.get("labels", {}).get("parser"):
        raise InputError(
            f"The pipeline in {folder} has no dependency parser. Give --language one that has, such as a "
            f"'core' pipeline from {_MODELS}."
        )
    return language


def check_language(texts: Sequence[str], language: Language) -> None:
    """Refuse a corpus that is mostly in another language than the pipeline's.

    Codes, jargon and texts of a few words are no evidence. Most corpora pass without the identifier.
    """
    is_telltale = re.compile(language.grammar.telltale).fullmatch
    sample = [_prose(text) for text in texts[:: len(texts) // _SAMPLED + 1] if text.strip()]
    doubtful = [
        " ".join(words)
        for words in sample
        if _is_long_enough(words) and len(list(filter(is_telltale, words))) < 0.1 * len(words)
    ]
    if 2 * len(doubtful) <= len(sample):
        return
    import py3langid

    votes: Counter[str] = Counter()
    for prose in doubtful:
        likelihoods = dict(py3langid.rank(prose))
        likeliest = next(iter(likelihoods))
        if likelihoods[likeliest] - likelihoods.get(language.code, math.inf) > _SURE_MARGIN:
            votes[likeliest] += 1
    found = max(votes, key=votes.__getitem__, default=_NO_LANGUAGE)
    if found != _NO_LANGUAGE and 2 * votes[found] > len(sample):
        setup = "" if found in PIPELINES else f"install spaCy's pipeline for it ({_MODELS}) and "
        raise InputError(
            f"The texts are mostly in {_named(found)}, but the pipeline reads {_named(language.code)}. "
            f"To read them, {setup}pass --language {found} with a new store."
        )


def _prose(text: str) -> list[str]:
    """The first words of a text that are made of letters alone, in lower case."""
    opening = unicodedata.normalize("NFC", text[:_SAMPLED_CHARACTERS])
    return [word.lower() for word in _WORD.findall(opening) if _UNSPACED.search(word) or word.isalpha()]


def _is_long_enough(words: list[str]) -> bool:
    return len(words) + len(_UNSPACED.findall("".join(words))) // 2 >= _FEWEST_WORDS


def _named(code: str) -> str:
    return f"{LANGUAGE_NAMES[code]} ('{code}')" if code in LANGUAGE_NAMES else f"the language '{code}'"


@cache
def stop_words(code: str) -> frozenset[str]:
    """spaCy's list, read from its file, as importing spaCy would cost each process over a second."""
    spacy = find_spec("spacy")
    file = spacy and spacy.origin and Path(spacy.origin).with_name("lang") / code / "stop_words.py"
    return frozenset(runpy.run_path(str(file))["STOP_WORDS"] if file and file.exists() else ())
