"""What can be downloaded: each resource pinned by version and SHA-256, with its licence."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Download:
    origin: Literal["conda-forge", "huggingface"]
    path: str
    sha256: str
    size: int

    @property
    def filename(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True)
class Resource:
    """A folder in the cache: plain downloads, or the part of an archive that lies under `member`."""

    name: str
    version: str
    licence: str
    downloads: tuple[Download, ...]
    member: str = ""
    without: tuple[str, ...] = ()


def _pipeline(name: str, sha256: str, size: int) -> Resource:
    package = Download("conda-forge", f"noarch/spacy-model-{name}-3.8.0-pyhd8ed1ab_0.conda", sha256, size)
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

NLTK_ROOT = "lib/nltk_data/"
_NLTK_DATA = Download(
    "conda-forge",
    "linux-64/nltk_data-2022.05.27-ha770c72_0.tar.bz2",
    "d29646b53ef23631c7ce77058ef4523531b31b307e960c5225a4af2c0690ef3e",
    495_905_255,
)


def _nltk(name: str, version: str, licence: str, corpus: str, without: tuple[str, ...] = ()) -> Resource:
    return Resource(name, version, licence, (_NLTK_DATA,), f"{NLTK_ROOT}corpora/{corpus}", without)


WORDNET = _nltk("wordnet", "3.0", "WordNet 3.0 licence", "wordnet")
FRAMENET = _nltk("framenet", "1.7", "CC BY 3.0", "framenet_v17", without=("lu", "miscXML", "docs"))
VERBNET = _nltk("verbnet", "3.3", "VerbNet 3 licence", "verbnet3")
OMW = _nltk("omw", "1.4", "open, one for each wordnet", "omw-1.4")
SEMCOR = _nltk("semcor", "3.0", "SemCor licence (Princeton)", "semcor")
REUTERS = _nltk("reuters", "21578", "for research only", "reuters")
# 750 MB that only the script that trains the frame tables reads, so it is outside the catalogue.
FRAMENET_EXEMPLARS = _nltk("framenet-exemplars", "1.7", "CC BY 3.0", "framenet_v17/lu")

_MINILM = "Xenova/all-MiniLM-L6-v2/resolve/751bff37182d3f1213fa05d7196b954e230abad9"
ENCODER = Resource(
    "all-MiniLM-L6-v2",
    "751bff3",
    "Apache-2.0",
    (
        Download(
            "huggingface",
            f"{_MINILM}/onnx/model_quantized.onnx",
            "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
            22_972_370,
        ),
        Download(
            "huggingface",
            f"{_MINILM}/tokenizer.json",
            "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
            711_661,
        ),
    ),
)

CATALOGUE = (*PIPELINES.values(), WORDNET, FRAMENET, VERBNET, OMW, SEMCOR, REUTERS, ENCODER)
