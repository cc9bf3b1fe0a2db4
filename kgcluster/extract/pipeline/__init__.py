"""Runs a spaCy pipeline: compiled for speed if it is one of kgcluster's own, else as it ships."""

from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.stock import Analysis, Entity, Ints, Pipeline

__all__ = ["Analysis", "Entity", "Ints", "Pipeline", "open_pipeline"]


def open_pipeline(language: Language) -> Pipeline:
    from kgcluster.extract.pipeline.compiled import CompiledPipeline

    return Pipeline(language) if language.folder else CompiledPipeline(language)
