"""Runs a spaCy pipeline: compiled for speed if it is one of kgcluster's own, else as it ships."""

from kgcluster.extract.languages import Language
from kgcluster.extract.pipeline.interface import Analysis, Entity, Ints, Pipeline

__all__ = ["Analysis", "Entity", "Ints", "Pipeline", "open_pipeline"]


def open_pipeline(language: Language) -> Pipeline:
    if language.runs_without_spacy:
        from kgcluster.extract.pipeline.english import EnglishPipeline

        return EnglishPipeline(language)
    from kgcluster.extract.pipeline.hybrid import HybridPipeline
    from kgcluster.extract.pipeline.stock import StockPipeline

    return StockPipeline(language) if language.folder else HybridPipeline(language)
