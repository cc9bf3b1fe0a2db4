"""An open store, with the language, lexicons and encoders that its texts are read with."""

import os
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self

from kgcluster.errors import InputError
from kgcluster.extract.languages import LANGUAGE_NAMES, Language, language_of, pipeline_for
from kgcluster.files import written_whole
from kgcluster.kg import forks
from kgcluster.kg.aside_graph import read_boilerplate
from kgcluster.kg.documents import own_iris
from kgcluster.kg.store import COMPILED, Manifest, Store, is_vacant, read_manifest
from kgcluster.kg.terms import checked_base
from kgcluster.resources import PIPELINES

if TYPE_CHECKING:
    from kgcluster.extract.vectors import Encoder, Encodes
    from kgcluster.kg.vector_cache import VectorCache
    from kgcluster.lexicon import Lexicon, LexiconFile

PRECOMPUTED = "precomputed"
_OBJECT = "object:"


class Settings(NamedTuple):
    """All that it takes to read new texts the same way. Unlike a workspace, it holds nothing open."""

    manifest: Manifest
    lexicon_files: "tuple[LexiconFile, ...]"
    encoder_objects: "dict[str, dict[str, Encoder]]"
    boilerplate: frozenset[str] = frozenset()
    encoder: str = "default"
    words_only: bool = False


class Workspace:
    """Nothing heavy is imported or opened until a step asks for it, so a query starts at once."""

    def __init__(self, store: Store, *, jobs: int | None = None, executor: Executor | None = None) -> None:
        self.store = store
        self.jobs = jobs
        self.executor = executor
        self._encoder = store.manifest.encoder
        self.fitted_runs: dict[int, Any] = {}  # by number; `runs.models` fills it
        self.lock: threading.RLock | None = threading.RLock()
        self.search_indexes: dict[str, Any] = {}  # the one that no folder holds; `runs.search` fills it
        self.inputs: set[Path] = set()
        self._own_iris: set[str] = set()
        self.inherited_boilerplate = frozenset[str]()
        self.words_only = False  # for a graph that no user will see: see `Recipe`
        self.learns = True  # whether new texts may show new boilerplate
        self._encoder_objects: dict[str, dict[str, Encoder]] = {}
        self._home = store.folder.resolve().parent if store.folder else Path.cwd()

    @classmethod
    def open(
        cls,
        path: Path | None,
        *,
        language: str | None = None,
        base_iri: str | None = None,
        read_only: bool = False,
        jobs: int | None = None,
        executor: Executor | None = None,
    ) -> Self:
        if jobs == 0:
            raise InputError(f"jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
        if language and (Path(language) / "config.cfg").is_file():
            language = str(Path(language).resolve())
        elif language in LANGUAGE_NAMES and language not in PIPELINES:
            language = pipeline_for(language)
        if path is None or (not read_only and is_vacant(path)):
            manifest = Manifest(checked_base(base_iri), language or "en", language_forced=bool(language))
            language_of(manifest.language)
            if path is None:
                return cls(Store(manifest), jobs=jobs, executor=executor)
            Store.create(path, manifest)
        _check_settings(path, language, base_iri)
        return cls(Store.open(path, read_only=read_only), jobs=jobs, executor=executor)

    def scratch(self) -> "Workspace":
        """An empty workspace in memory that reads texts as this one does."""
        return Workspace.like(self.settings, jobs=self.jobs, executor=self.executor)

    @classmethod
    def like(cls, settings: Settings, store: Store | None = None, **pool: Any) -> Self:
        """A workspace that reads texts as another did; without a store, in memory."""
        workspace = cls(store or Store(settings.manifest), **pool)
        workspace.lexicon_files, workspace._encoder_objects = settings.lexicon_files, settings.encoder_objects
        workspace.inherited_boilerplate = settings.boilerplate
        workspace._encoder, workspace.words_only = settings.encoder, settings.words_only
        return workspace

    def detached(self) -> "Workspace":
        """This workspace as it is once closed. It can be pickled."""
        store = Store(self.store.manifest)
        store.close()
        store.folder = self.store.folder
        workspace = Workspace(store)
        workspace.inputs, workspace.lock = set(self.inputs), None
        workspace._own_iris = self.own_iris
        return workspace

    @property
    def settings(self) -> Settings:
        shared = self.store.manifest, self.lexicon_files, self._encoder_objects
        return Settings(*shared, self.boilerplate, self._encoder, self.words_only)

    @property
    def boilerplate(self) -> frozenset[str]:
        """The keys of the passages that are known to be wrapping."""
        return self.inherited_boilerplate | read_boilerplate(self.store)

    @property
    def own_iris(self) -> set[str]:
        """The ids that are their documents' IRIs. A result still exports them once the store is closed."""
        return own_iris(self.store) if self.store.is_open else self._own_iris

    def close(self) -> None:
        if not forks.is_inherited(self.store):
            self._own_iris = self.own_iris
        self.forget_caches()
        self.store.close()

    def forget_caches(self) -> None:
        """After a rewrite, whatever was opened beside the old graph is out of date."""
        if vectors := self.__dict__.pop("vectors", None):
            vectors.close()
        self.fitted_runs.clear()
        self.search_indexes.clear()
        self.forget_languages()

    def source_name(self, source: str) -> str:
        """A file's path from the store's parent, which survives moving both and says little in an export."""
        if not Path(source).is_absolute() or Path(source).anchor != self._home.anchor:
            return source
        return Path(os.path.relpath(source, self._home)).as_posix()

    def has_source(self, name: str) -> bool:
        """Whether the file that has this `source_name` is still there."""
        return (self._home / name).exists()

    @cached_property
    def language(self) -> Language:
        """The main one."""
        return language_of(self.store.manifest.language)

    @property
    def is_language_forced(self) -> bool:
        """Whether the user named it. Format 1 does not say, but has English unless they did."""
        manifest = self.store.manifest
        return manifest.language_forced or not (manifest.pipelines or manifest.language == "en")

    @property
    def languages(self) -> list[Language]:
        """Those that the store has given a pipeline, the main one first."""
        others = (spec for code, spec in self.store.manifest.pipelines.items() if code != self.language.code)
        return [self.language, *map(language_of, others)]

    @property
    def is_multilingual(self) -> bool:
        """Whether English models will not do."""
        return {self.language.code, *self.store.manifest.pipelines} != {"en"}

    def record_languages(self, **settings: Any) -> None:
        self.store.update_manifest(language_forced=self.is_language_forced, **settings)
        self.forget_languages()

    def forget_languages(self) -> None:
        for outdated in ("language", "lexicons"):
            self.__dict__.pop(outdated, None)

    @cached_property
    def lexicon_files(self) -> "tuple[LexiconFile, ...]":
        folder = self.store.folder or Path()
        copies = [folder / "lexicons" / name for name in self.store.manifest.lexicons]
        return tuple(self.lexicon_file(copy.name.partition("-")[2], copy.read_bytes()) for copy in copies)

    def lexicon_file(self, name: str, data: bytes) -> "LexiconFile":
        from kgcluster.lexicon import LexiconFile

        folder = self.store.folder
        return LexiconFile(name, data, folder and folder / "lexicons" / f"{_copy_name(name, data)}{COMPILED}")

    def keep_lexicons(self, files: "Sequence[LexiconFile]") -> list[str]:
        """Copy lexicon files into the store's folder, and return their names for the manifest."""
        names = [_copy_name(file.name, file.data) for file in files]
        if self.store.folder:
            (self.store.folder / "lexicons").mkdir(exist_ok=True)
            for name, file in zip(names, files, strict=True):
                with written_whole(self.store.folder / "lexicons" / name) as draft:
                    draft.write_bytes(file.data)
        return names

    @cached_property
    def lexicons(self) -> "list[Lexicon]":
        wordnets = [wordnet for other in self.languages[1:] for wordnet in other.lexicons(())]
        return [*self.language.lexicons(self.lexicon_files), *wordnets]

    @cached_property
    def vectors(self) -> "VectorCache":
        from kgcluster.kg.vector_cache import VectorCache

        return VectorCache(self.store.beside("cache"))

    @property
    def encoder(self) -> str:
        """The encoder of the next run, as it will record it."""
        return "multilingual" if self._encoder == "default" and self.is_multilingual else self._encoder

    def use_encoder(self, encoder: "str | Encodes") -> None:
        if isinstance(encoder, str):
            self._encoder = encoder
            return
        from kgcluster.extract.vectors import open_encoders

        opened = open_encoders(encoder, self.language.code)
        self._encoder = f"{_OBJECT}{opened['encoder'].name}"
        self._encoder_objects[self._encoder] = opened

    def encoders(self, choice: str) -> "dict[str, Encoder]":
        """The dense views for an encoder as the manifest or a run records it."""
        from kgcluster.extract.vectors import open_encoders

        if choice in self._encoder_objects:
            opened = self._encoder_objects[choice]
            return opened if self.language.code == "en" else {"encoder": opened["encoder"]}
        return open_encoders(self._absent(choice) or choice, self.language.code)

    def require_vectors(self, choice: str, digests: Iterable[str]) -> None:
        """Raise now, before anything is stored, if some texts can get no vector."""
        if (absent := self._absent(choice)) and (missing := self.vectors.missing(absent.name, digests)):
            absent.encode(missing)

    def irreplaceable(self, choices: Iterable[str]) -> list[str]:
        """The names of the vectors that the user supplied, and that cannot be made again here."""
        return [PRECOMPUTED, *(absent.name for absent in map(self._absent, choices) if absent)]

    def _absent(self, choice: str) -> "_AbsentEncoder | None":
        supplied = choice == PRECOMPUTED or choice.startswith(_OBJECT)
        return (
            _AbsentEncoder(choice.removeprefix(_OBJECT))
            if supplied and choice not in self._encoder_objects
            else None
        )

    def resource_versions(self, encoder: str) -> dict[str, str]:
        from kgcluster.resources import FRAMENET, VERBNET

        versions = {"kgcluster": version("kgcluster"), "pipeline": self.language.pipeline_version}
        versions |= {lexicon.name: lexicon.version for lexicon in self.lexicons}
        versions |= {f"pipeline-{other.code}": other.pipeline_version for other in self.languages[1:]}
        if any("frames" not in language.lacking for language in self.languages):
            versions |= {resource.name: resource.version for resource in (FRAMENET, VERBNET)}
        return versions | {view: model.name for view, model in self.encoders(encoder).items()}

    def lacking(self, encoder: str) -> list[str]:
        """What the language has no resource for."""
        supplied = ("senses", "chains") if self.lexicon_files else ()
        vectors = ["dense vectors"] if encoder == "default" and not self.encoders(encoder) else []
        return sorted(name for name in (*self.language.lacking, *vectors) if name not in supplied)


@dataclass(frozen=True)
class _AbsentEncoder:
    """Stands for vectors that the user supplied. Those in the cache serve, and no more can be made."""

    name: str

    def prepare(self) -> None:
        """There is nothing to load."""

    def encode(self, texts: list[str]) -> NoReturn:
        remedy = (
            "Pass their embeddings="
            if self.name == PRECOMPUTED
            else "Pass your encoder again, as Corpus(path, encoder=...), or cluster with --encoder default"
        )
        raise InputError(f"The encoder is {self.name!r}, and {len(texts)} texts have no vector. {remedy}.")


def _copy_name(name: str, data: bytes) -> str:
    return f"{sha256(data).hexdigest()[:12]}-{name}"


def _check_settings(path: Path, language: str | None, base_iri: str | None) -> None:
    manifest = read_manifest(path)
    if language and language_of(language) != language_of(manifest.language):
        raise InputError(
            f"{path} holds documents in the language {manifest.language!r}, not {language!r}. "
            "Use another store (--store) for those."
        )
    if base_iri and checked_base(base_iri) != manifest.base_iri:
        raise InputError(
            f"{path} already has the base IRI {manifest.base_iri}. Use a new store (--store) for {base_iri}."
        )
