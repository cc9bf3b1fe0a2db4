"""The errors that a user can cause and mend. Each message names the cause and the remedy."""

import importlib
from types import ModuleType


class KgclusterError(Exception):
    """The root of every error that kgcluster raises on purpose."""


class InputError(KgclusterError, ValueError):
    """A file, a document or an option cannot be used as given."""


class QueryError(KgclusterError, ValueError):
    """A SPARQL query is malformed, or asks for something that queries may not do."""


class ResourceError(KgclusterError):
    """A model, a lexicon or an optional library is missing or damaged."""


class StoreError(KgclusterError):
    """A store cannot be opened or written."""


def import_extra(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional library, or name the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ResourceError(
            f"{purpose} needs the '{extra}' extra. In kgcluster's folder, run: pip install \".[{extra}]\""
        ) from error
