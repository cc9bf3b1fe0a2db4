"""How `--language` finds a spaCy pipeline, and whether texts suit it. Nothing here imports spaCy."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from kgcluster.errors import InputError
from kgcluster.extract.grammars import GRAMMARS, Grammar
from kgcluster.resources import PIPELINES, fetch


@dataclass(frozen=True)
class Language:
    """A language and the pipeline that reads it. `folder` is None for a pipeline that downloads itself."""

    code: str
    pipeline_version: str
    folder: Path | None = None

    @property
    def grammar(self) -> Grammar:
        return GRAMMARS.get(self.code, Grammar())

    def prepare(self) -> Path:
        """The pipeline's folder, downloaded first if need be."""
        return self.folder or fetch(PIPELINES[self.code])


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
        "or install a spaCy pipeline (https://spacy.io/models) and give --language its code, name or folder."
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
            "'core' pipeline from https://spacy.io/models."
        )
    return language


def check_language(texts: Sequence[str], language: Language) -> None:
    """Refuse a corpus that is mostly in another language than the pipeline's."""
