"""The resources, each pinned by version and SHA-256, and the user's cache folder that holds them."""

import math
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from kgcluster.console import log
from kgcluster.errors import ResourceError
from kgcluster.files import SCRATCH_PREFIX, written_whole
from kgcluster.locks import try_lock
from kgcluster.resources.download import (
    Download,
    DownloadError,
    NoRangesError,
    copy_from_nltk,
    download,
    unpack,
    unpack_slices,
)
from kgcluster.resources.slices import Slice, pinned


@dataclass(frozen=True)
class Resource:
    """A folder in the cache: plain downloads, or the part of a conda package that lies under `member`.

    `without` names folders of that part to leave out; `only`, if given, names the files to keep.
    """

    name: str
    version: str
    licence: str
    downloads: tuple[Download, ...]
    member: str = ""
    without: tuple[str, ...] = ()
    only: tuple[str, ...] = ()

    def keeps(self, name: str) -> bool:
        """Whether a file of the package belongs to this resource."""
        inner = name.removeprefix(f"{self.member}/")
        wanted = inner in self.only if self.only else inner.partition("/")[0] not in self.without
        return inner != name and wanted

    @property
    def slices(self) -> list[Slice]:
        """The parts of a large package that hold this resource's files, if they are known."""
        return pinned().get(self.name, [])

    @property
    def download_size(self) -> int:
        return sum(item.size for item in self.slices or self.downloads)


def _pipeline(name: str, sha256: str, size: int) -> Resource:
    package = Download(
        f"pkg:conda/spacy-model-{name}@3.8.0?subdir=noarch&build=pyhd8ed1ab_0&type=conda", sha256, size
    )
    return Resource(name, "3.8.0", "MIT", (package,), f"site-packages/{name}/{name}-3.8.0")


PIPELINES = {
    "en": _pipeline(
        "en_core_web_sm", "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121", 12_733_133
    ),
    "de": _pipeline(
        "de_core_news_sm", "5b21a34874c4b6c77b34f3df43e5c95c6215551d92961ddaaf208f4887ab9dfc", 14_094_503
    ),
    "zh": _pipeline(
        "zh_core_web_sm", "d206b612314bb9d67e0e8a9ce616086f8a34a093979c7ac534b3fa55a8d1d282", 46_255_950
    ),
}

_NLTK_ROOT = "lib/nltk_data/"
NLTK_DATA = Download(
    "pkg:conda/nltk_data@2022.05.27?subdir=linux-64&build=ha770c72_0&type=tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    495_905_255,
)


def _nltk(name: str, version: str, licence: str, corpus: str, without: tuple[str, ...] = ()) -> Resource:
    return Resource(name, version, licence, (NLTK_DATA,), f"{_NLTK_ROOT}corpora/{corpus}", without)


WORDNET = _nltk("wordnet", "3.0", "WordNet 3.0 licence", "wordnet")
VERBNET = _nltk("verbnet", "3.3", "by permission of its author", "verbnet3")
OMW = _nltk("omw", "1.4", "one for each wordnet; some are share-alike", "omw-1.4")
REUTERS = _nltk("reuters", "21578", "for research only", "reuters")
# Only scripts and benchmarks read these, so they are outside the catalogue.
SEMCOR = _nltk("semcor", "3.0", "SemCor licence (Princeton)", "semcor")
FRAMENET = _nltk("framenet", "1.7", "CC BY 3.0", "framenet_v17", without=("lu", "miscXML", "docs"))
FRAMENET_EXEMPLARS = _nltk("framenet-exemplars", "1.7", "CC BY 3.0", "framenet_v17/lu")

_MINILM = "pkg:huggingface/Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
ENCODER = Resource(
    "all-MiniLM-L6-v2",
    "751bff3",
    "Apache-2.0",
    (
        Download(
            f"{_MINILM}#onnx/model_quantized.onnx",
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            22_972_370,
        ),
        Download(
            f"{_MINILM}#tokenizer.json",
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            711_661,
        ),
    ),
)
_MULTILINGUAL = (
    "pkg:huggingface/sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
)
MULTILINGUAL_ENCODER = Resource(
    "paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c21",
    "Apache-2.0",
    (
        Download(
            f"{_MULTILINGUAL}#model.safetensors",
            "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
            470_641_600,
        ),
        Download(
            f"{_MULTILINGUAL}#tokenizer.json",
            "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
            9_081_518,
        ),
        Download(
            f"{_MULTILINGUAL}#config.json",
            "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e",
            645,
        ),
    ),
)
# Only two data files are kept, so the build's platform does not matter.
WORDLLAMA = Resource(
    "wordllama",
    "0.3.9",
    "MIT; derived from Llama 2, whose licence restricts use",
    (
        Download(
            "pkg:conda/wordllama@0.3.9?subdir=linux-64&build=py311h5b7b71f_0&type=conda",
            "a1fc9a160716a4958efc3f1a742da54d33c00a5944ead078253d2c800742c117",
            16_215_463,
        ),
    ),
    "lib/python3.11/site-packages/wordllama",
    only=("tokenizers/l2_supercat_tokenizer_config.json", "weights/l2_supercat_256.safetensors"),
)

CATALOGUE = (
    *PIPELINES.values(),
    WORDNET,
    VERBNET,
    OMW,
    REUTERS,
    ENCODER,
    MULTILINGUAL_ENCODER,
    WORDLLAMA,
)


# A resource appears in the cache whole or not at all.


def cache_folder() -> Path:
    """`KGCLUSTER_CACHE` if it is set, else the system's usual place."""
    return Path(os.environ.get("KGCLUSTER_CACHE") or platformdirs.user_cache_dir("kgcluster"))


def folder_of(resource: Resource) -> Path:
    return cache_folder() / f"{resource.name}-{resource.version}"


def fetch(resource: Resource) -> Path:
    """The resource's folder, downloaded first if the cache lacks it."""
    folder = folder_of(resource)
    if not folder.exists():
        with _locked("download"):
            if not folder.exists():
                _install(resource)
    return folder


def derived(name: str, build: Callable[[Path], None]) -> Path:
    """A file or folder that `build` makes once from resources. Put a layout version in `name`."""
    path = cache_folder() / name
    if not path.exists():
        with _locked(name):
            if not path.exists():
                with written_whole(path) as draft:
                    build(draft)
    return path


@contextmanager
def _locked(task: str) -> Iterator[None]:
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        lock = try_lock(cache_folder() / f".{task}.lock", timeout=math.inf)
    except OSError as error:
        raise ResourceError(
            f"Cannot write to the cache folder {cache_folder()} ({error.strerror or error}). "
            "Set KGCLUSTER_CACHE to a local folder that you can write to."
        ) from error
    assert lock is not None
    try:
        yield
    finally:
        lock.release()


def _install(resource: Resource) -> None:
    prefix = f"{SCRATCH_PREFIX}download-"
    for abandoned in cache_folder().glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # Outlives a failure, so that the next try goes on from where this one stopped.
    arrivals = cache_folder() / f".arriving-{resource.downloads[0].sha256[:16]}"
    arrivals.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=cache_folder()) as scratch:
        try:
            drafts = _obtain(resource, arrivals, Path(scratch))
        except DownloadError as error:
            if not any(path.stat().st_size for path in arrivals.iterdir()):
                shutil.rmtree(arrivals)
            raise ResourceError(
                f"{resource.name} {resource.version} is not in the cache ({cache_folder()}), and {error}. "
                "Or run `kgcluster resources --fetch` on another machine, copy its cache folder here, "
                "and set KGCLUSTER_CACHE to the copy."
            ) from error
        for obtained, draft in drafts.items():
            draft.replace(folder_of(obtained))
    shutil.rmtree(arrivals, ignore_errors=True)


def _obtain(resource: Resource, arrivals: Path, scratch: Path) -> dict[Resource, Path]:
    """Make the resource's folder under `scratch`, and those of any others that its download holds."""
    drafts = {resource: scratch / resource.name}
    corpus = resource.member.removeprefix(_NLTK_ROOT)
    if corpus != resource.member and copy_from_nltk(corpus, resource.without, drafts[resource]):
        return drafts
    if not resource.member:
        for item in resource.downloads:
            download(item, arrivals)
        return {resource: arrivals}

    def destination(name: str) -> Path | None:
        owner = next((wanted for wanted in drafts if wanted.keeps(name)), None)
        return drafts[owner] / name.removeprefix(f"{owner.member}/") if owner else None

    if resource.slices:
        log.info("Downloading %s %s (%.0f MB)", resource.name, resource.version, resource.download_size / 1e6)
        try:
            unpack_slices(resource.downloads[0], resource.slices, arrivals, destination)
        except NoRangesError:
            log.warning("The server cannot send a part of a file, so the whole package is needed.")
        else:
            return drafts
    package = download(resource.downloads[0], arrivals)
    siblings = (r for r in CATALOGUE if r.downloads == resource.downloads and not folder_of(r).exists())
    drafts |= {sibling: scratch / sibling.name for sibling in siblings}
    log.info("Unpacking %s, once", ", ".join(wanted.name for wanted in drafts))
    unpack(package, destination)
    return drafts
