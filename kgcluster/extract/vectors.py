"""Dense vectors of texts. From a packaged encoder, a text's vector never depends on its batch."""

from __future__ import annotations

import re
import threading
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from kgcluster.errors import InputError, ResourceError, import_extra
from kgcluster.extract.languages import stop_words
from kgcluster.resources import ENCODER, MULTILINGUAL_ENCODER, WORDLLAMA, Resource, derived, fetch

if TYPE_CHECKING:
    from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

MULTILINGUAL = "multilingual"

# No tokenizer is handed more than this, so one huge text costs no more than a long one.
_OPENING_CHARACTERS = 4_000
_STATIC_CHARACTERS = 100_000
_ENCODER_TOKENS = 64
# A text of more words than this would not fit in those tokens.
_ENCODER_WORDS = 48
_LONGEST_TOKEN = 16  # characters, in the multilingual vocabulary
_TOKENS_AT_ONCE = 512
_LOADING = threading.Lock()  # threads share one copy of a model

_LETTERS = re.compile(r"[^\W\d_]{1,40}")
# A word that is no part of an address, a path or a code.
_PLAIN_WORD = re.compile(r"(?<![\w@./])[^\W\d_]{2,}(?![\w@]|\.\w)")


class Encodes(Protocol):
    """What a user's own encoder needs; a SentenceTransformer has it."""

    def encode(self, texts: list[str], /) -> ArrayLike: ...


class Encoder(Protocol):
    """Cheap to make and to pickle. The model is loaded on first use, once a process."""

    @property
    def name(self) -> str:
        """The key that its vectors are cached under."""

    def prepare(self) -> None:
        """Download what it needs."""

    def encode(self, texts: Sequence[str], /) -> Vectors:
        """Shape (texts, dimensions)."""


class Pieces(NamedTuple):
    """The `text` that an encoder read, and the span and vector of each token. These add up to its vector."""

    text: str
    spans: NDArray[np.int64]
    vectors: Vectors


@runtime_checkable
class Transparent(Protocol):
    """An encoder whose vector is a sum over the text, so that explanations can split it."""

    def pieces(self, text: str, /) -> Pieces: ...


def open_encoders(encoder: str | Encodes | None, language_code: str) -> dict[str, Encoder]:
    """The dense views for a choice of encoder: "default", "multilingual", "none", a model or its name.

    A run records "default" for the English models. In any other language it means that the run has no
    vectors, as in format 1.
    """
    if encoder is None or encoder == "none":
        return {}
    if encoder == MULTILINGUAL:
        return {"encoder": MultilingualMiniLM()}
    english = language_code == "en"
    static: dict[str, Encoder] = {"static": StaticVectors()} if english else {}
    if encoder == "default":
        return {"encoder": MiniLM(), **static} if english else {}
    if isinstance(encoder, str):
        return {"encoder": NamedModel(encoder), **static}
    if not callable(getattr(encoder, "encode", None)):
        raise InputError(
            f"The encoder {encoder!r} has no encode(texts) method. "
            "Give 'default', 'none', the name of a sentence-transformers model, or an object that has one."
        )
    return {"encoder": OwnEncoder(encoder), **static}


def gist(text: str) -> str:
    """A short text as it is; of a longer one, the distinct content words of its opening.

    With them the encoder's few tokens cover about three times as much of the text.
    """
    opening = text.lstrip()[:_OPENING_CHARACTERS]
    if len(opening.split(maxsplit=_ENCODER_WORDS)) <= _ENCODER_WORDS:
        return opening
    words: dict[str, None] = {}
    for match in _PLAIN_WORD.finditer(opening.lower()):
        if match[0] not in stop_words("en"):
            words[match[0]] = None
            if len(words) == _ENCODER_TOKENS:
                break
    return " ".join(words) or opening


class _Network:
    """A tokenizer, and a transformer as `encoder_export` writes it."""

    def __init__(self, vocabulary: Path, network: Path) -> None:
        from onnxruntime import InferenceSession, SessionOptions

        self.tokenizer = _tokenizer(vocabulary)
        options = SessionOptions()
        # Its callers already fill the cores.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan and a buffer for each shape of batch
        self._session = InferenceSession(str(network), options, providers=["CPUExecutionProvider"])

    def token_vectors(self, ids: Sequence[Sequence[int]]) -> Vectors:
        """Shape (texts, tokens, dimensions), for texts of one length."""
        inputs = {"ids": np.array(ids, np.int64), "positions": np.arange(len(ids[0]), dtype=np.int64)}
        vectors: Vectors = self._session.run(None, inputs)[0]
        return vectors


def _tokenizer(vocabulary: Path) -> Tokenizer:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(vocabulary))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_ENCODER_TOKENS)
    return tokenizer


_open_network = cache(_Network)


class _MeanOfTokens(ABC):
    """A MiniLM in 8 bits."""

    _resource: Resource
    _layers: int

    def prepare(self) -> None:
        self._exported()

    def encode(self, texts: Sequence[str]) -> Vectors:
        """Texts of one length go through the network together, so none is padded."""
        vectors = np.empty((len(texts), 384), np.float32)
        if not texts:
            return vectors
        network, by_length = self._network(), defaultdict(list)
        ids = [network.tokenizer.encode(self._read(text)).ids for text in texts]
        for row, tokens in enumerate(ids):
            by_length[len(tokens)].append(row)
        for length, rows in by_length.items():
            for some in np.array_split(rows, -(-len(rows) * length // _TOKENS_AT_ONCE)):
                vectors[some] = network.token_vectors([ids[row] for row in some]).mean(axis=1)
        return vectors

    def pieces(self, text: str) -> Pieces:
        network = self._network()
        tokens = network.tokenizer.encode(read := self._read(text))
        [vectors] = network.token_vectors([tokens.ids])
        return Pieces(read, np.array(tokens.offsets, np.int64), vectors * np.float32(1 / len(vectors)))

    def _network(self) -> _Network:
        with _LOADING:
            return _open_network(fetch(self._resource) / "tokenizer.json", self._exported())

    def _exported(self) -> Path:
        folder = fetch(self._resource)

        def build(file: Path) -> None:
            from kgcluster.extract.encoder_export import export_encoder, read_tensors

            export_encoder(read_tensors(folder), self._layers, _tokenizer(folder / "tokenizer.json"), file)

        return derived(f"{folder.name}-batched-1.onnx", build)

    @abstractmethod
    def _read(self, text: str) -> str:
        """What the network is given of the text."""


class MiniLM(_MeanOfTokens):
    """all-MiniLM-L6-v2, over the first tokens of a text's `gist`."""

    name = f"{ENCODER.name}-{ENCODER.version}-gist{_ENCODER_TOKENS}"
    _resource, _layers = ENCODER, 6

    def _read(self, text: str) -> str:
        return gist(text)


class MultilingualMiniLM(_MeanOfTokens):
    """paraphrase-multilingual-MiniLM-L12-v2, over the first tokens of a text."""

    name = f"{MULTILINGUAL_ENCODER.name}-{MULTILINGUAL_ENCODER.version}-first{_ENCODER_TOKENS}"
    _resource, _layers = MULTILINGUAL_ENCODER, 12

    def _read(self, text: str) -> str:
        return " ".join(text.lstrip()[:_OPENING_CHARACTERS].split())[: _ENCODER_TOKENS * _LONGEST_TOKEN]


class StaticVectors:
    """WordLlama's token vectors, summed over the whole text. A repeated word counts by its logarithm."""

    name = "wordllama-l2-256-words"

    def prepare(self) -> None:
        fetch(WORDLLAMA)

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.zeros((len(texts), 256), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            if counts := Counter(_LETTERS.findall(text.lstrip()[:_STATIC_CHARACTERS])):
                vector[:] = np.einsum("w,wd->d", *self._weighted(counts))
        return vectors

    def pieces(self, text: str) -> Pieces:
        """A word's whole weight is on its first use."""
        read = text.lstrip()[:_STATIC_CHARACTERS]
        uses = list(_LETTERS.finditer(read))
        first, counts = {use[0]: use.span() for use in reversed(uses)}, Counter(use[0] for use in uses)
        weights, vectors = self._weighted(counts)
        spans = np.array([first[word] for word in counts], np.int64).reshape(-1, 2)
        return Pieces(read, spans, weights[:, None] * vectors.reshape(-1, 256))

    @staticmethod
    def _weighted(counts: Counter[str]) -> tuple[Vectors, Vectors]:
        weights = 1 + np.log(np.array(list(counts.values()), np.float32))
        return weights, np.array([_word_vector(word) for word in counts], np.float32)


@lru_cache(maxsize=50_000)
def _word_vector(word: str) -> Vectors:
    with _LOADING:
        tokenizer, table = _load_wordllama()
    # Case tells Apple from apple, but a long word in capitals is a headline's, and tokenises badly.
    if len(word) > 3 and word.isupper():
        word = word.lower()
    vector: Vectors = table[tokenizer.encode(word, add_special_tokens=False).ids].sum(
        axis=0, dtype=np.float32
    )
    return vector


@cache
def _load_wordllama() -> tuple[Tokenizer, NDArray[np.float16]]:
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    tokenizer, weights = (fetch(WORDLLAMA) / name for name in WORDLLAMA.only)
    return Tokenizer.from_file(str(tokenizer)), load_file(weights)["embedding.weight"]


@dataclass(frozen=True)
class NamedModel:
    """A sentence-transformers model, by its name on Hugging Face or its folder."""

    name: str

    def prepare(self) -> None:
        _load_named(self.name)

    def encode(self, texts: Sequence[str]) -> Vectors:
        openings = [text.lstrip()[:_OPENING_CHARACTERS] for text in texts]
        return np.asarray(_load_named(self.name).encode(openings, show_progress_bar=False), np.float32)


@cache
def _load_named(name: str) -> Any:
    library = import_extra("sentence_transformers", "encoders", f"The encoder '{name}'")
    try:
        return library.SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ResourceError(
            f"Cannot load the encoder '{name}': {error}\n"
            "Give 'default', 'none', or the name or folder of a sentence-transformers model."
        ) from error


@dataclass(frozen=True)
class OwnEncoder:
    """A user's object."""

    model: Encodes

    @cached_property
    def name(self) -> str:
        """Its own `name`, or else a digest of it: two models of one class must not share cached vectors."""
        import joblib

        return str(
            getattr(self.model, "name", None) or f"{type(self.model).__name__}-{joblib.hash(self.model)}"
        )

    def prepare(self) -> None:
        """The user has loaded it."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        vectors = np.asarray(self.model.encode(list(texts)), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise InputError(
                f"The encoder gave an array of shape {vectors.shape} for {len(texts)} texts. "
                "Its encode(texts) must return a row of finite numbers for each text."
            )
        return vectors
