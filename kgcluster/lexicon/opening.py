"""Which lexicons a run uses. Each is compiled into the user's cache the first time."""

import gc
import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

from kgcluster.console import log
from kgcluster.lexicon import omw
from kgcluster.lexicon.compiled import CompiledLexicon
from kgcluster.lexicon.compiler import compile_lexicon
from kgcluster.lexicon.formats import LexiconFile, read_file
from kgcluster.lexicon.protocol import Lexicon
from kgcluster.lexicon.source import Source
from kgcluster.lexicon.wordnet import read_wordnet
from kgcluster.resources import OMW, WORDNET, derived, fetch

# Raise this when a reader, the compiler or the choice of senses changes: it is part of every version.
LAYOUT = 4
# An open lexicon holds tens of megabytes, so the corpora of a process share it.
_shared = lru_cache(maxsize=8)(CompiledLexicon)


def open_lexicons(language_code: str, files: Sequence[LexiconFile] = ()) -> list[Lexicon]:
    """The lexicons in the user's files, in their order, then the language's wordnet if it has one."""
    lexicons = list(
        {lexicon.iri: lexicon for lexicon in (_open_file(f, language_code) for f in files)}.values()
    )
    if language_code == "en":
        key = f"wordnet-{WORDNET.version}"
        lexicons.append(_open("WordNet", key, lambda: read_wordnet(fetch(WORDNET)), built_in=True))
    elif language_code in omw.WORDNETS:

        def read() -> Source:
            return omw.read_omw(fetch(OMW), fetch(WORDNET), language_code)

        key = f"omw-{OMW.version}-{language_code}"
        lexicons.append(_open("Open Multilingual Wordnet", key, read, built_in=True))
    return lexicons


def _open_file(file: LexiconFile, language_code: str) -> Lexicon:
    digest = hashlib.sha256(file.data)
    digest.update(f"{file.suffix} {language_code}".encode())
    return _open(file.name, digest.hexdigest()[:20], lambda: read_file(file, language_code), built_in=False)


def _open(name: str, key: str, read: Callable[[], Source], built_in: bool) -> Lexicon:
    def build(folder: Path) -> None:
        log.info("Preparing %s, once", name)
        gc.disable()  # It would scan millions of live objects again and again, for a third of the time.
        try:
            compile_lexicon(read(), folder)
        finally:
            gc.enable()

    version = f"{key}-r{LAYOUT}"
    folder = derived(f"lexicon-{version}", build)
    return _shared(folder, name, version, f"urn:kgcluster:lexicon:{key}", built_in)
