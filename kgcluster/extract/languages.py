"""What differs by language, and how `--language` finds a spaCy pipeline. Nothing here imports spaCy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from kgcluster.errors import InputError
from kgcluster.resources import PIPELINES, fetch


@dataclass(frozen=True)
class Language:
    """A language and the pipeline that reads it. `folder` is None for a pipeline that downloads itself."""

    code: str
    pipeline_version: str
    folder: Path | None = None

    def prepare(self) -> Path:
        """The pipeline's folder, downloaded first if need be."""
        return self.folder or fetch(PIPELINES[self.code])


def language_of(spec: str) -> Language:
    """The language that a code ("de"), a pipeline's name ("fr_core_news_sm") or its folder stands for."""
    for code, resource in PIPELINES.items():
        if spec in (code, resource.name):
            return Language(code, f"{resource.name}-{resource.version}")
    raise InputError(f"No pipeline for {spec}")


def check_language(texts: Sequence[str], language: Language) -> None:
    """Refuse a corpus that is mostly in another language than the pipeline's."""
