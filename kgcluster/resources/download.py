"""Getting files from conda-forge, Hugging Face or the user's own NLTK data."""

import hashlib
import io
import logging
import os
import shutil
import tarfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO, NamedTuple
from urllib.parse import urlsplit

from kgcluster.console import log, progress
from kgcluster.resources import slices
from kgcluster.resources.slices import Slice

_SERVER_ERROR_TRIES = 4


class Download(NamedTuple):
    """One file, named by its Package URL: a conda package, or a file of a Hugging Face model."""

    purl: str
    sha256: str
    size: int


class DownloadError(Exception):
    """A download did not complete. The message gives the cause, and then the remedy."""


class NoRangesError(Exception):
    """The server sends a whole file when it is asked for a part."""


class _Source(NamedTuple):
    """Messages use `name`, since a mirror's address may hold a password. `variable` names a mirror."""

    name: str
    variable: str
    url: str
    headers: dict[str, str]


def download(item: Download, folder: Path) -> Path:
    """The file, checked against its SHA-256. What an earlier try left in `folder` is continued."""
    source = _locate(item.purl)
    target = folder / PurePosixPath(source.url).name
    if local := _on_disk(item.purl, source):
        shutil.copyfile(local, target)
    else:
        log.info("Downloading %s (%.0f MB)", target.name, item.size / 1e6)
        with target.open("ab") as file:
            _transfer(source, file, item.size, displayed_filename=target.name)
    return _checked(target, item.sha256, source)


def _download_slice(package: Download, part: Slice, folder: Path) -> Path:
    """A part of the file, checked against its own SHA-256. One that is in `folder` already is used."""
    from huggingface_hub.utils.tqdm import tqdm

    source = _locate(package.purl)
    target = folder / f"{PurePosixPath(source.url).name}.{part.offset}"
    if local := _on_disk(package.purl, source):
        with local.open("rb") as file:
            file.seek(part.offset)
            target.write_bytes(file.read(part.size))
    elif not target.exists():
        ranged = source._replace(headers={"Range": f"bytes={part.offset}-{part.offset + part.size - 1}"})
        arrived = _Bounded(part.size)
        _transfer(ranged, arrived, part.size, expected_size=part.size, tqdm_class=partial(tqdm, disable=True))
        target.write_bytes(arrived.getvalue())
    return _checked(target, part.sha256, source)


class _Bounded(io.BytesIO):
    def __init__(self, size: int) -> None:
        self._size = size

    def write(self, chunk: Any) -> int:
        if self.tell() + len(chunk) > self._size:
            raise NoRangesError
        return super().write(chunk)


def _checked(target: Path, sha256: str, source: _Source) -> Path:
    with target.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    if digest != sha256:
        target.unlink()
        raise DownloadError(
            f"the {target.name} from {source.name} does not match its SHA-256, and was discarded. Try again"
        )
    return target


def _locate(purl: str) -> _Source:
    """Where a file is: on the user's mirror, if they name one."""
    from huggingface_hub import constants, get_token, hf_hub_url
    from packageurl import PackageURL
    from packageurl.contrib.purl2url import get_download_url

    file = PackageURL.from_string(purl)
    if file.type == "huggingface":
        mirror = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
        repository = f"{file.namespace}/{file.name}"
        url = hf_hub_url(repository, str(file.subpath), revision=file.version, endpoint=mirror)
        name = "the mirror of Hugging Face" if mirror else "Hugging Face"
        # Not the client's own headers, which also report on the user's environment.
        token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else get_token()
        return _Source(name, "HF_ENDPOINT", url, {"Authorization": f"Bearer {token}"} if token else {})
    variable = "KGCLUSTER_CONDA_CHANNEL"
    channel = os.environ.get(variable) or "conda-forge"
    if "://" not in channel:
        return _Source(channel, variable, get_download_url(f"{purl}&channel={channel}"), {})
    subdir, filename = get_download_url(purl).split("/")[-2:]
    return _Source("the mirror of conda-forge", variable, f"{channel.rstrip('/')}/{subdir}/{filename}", {})


def _on_disk(purl: str, source: _Source) -> Path | None:
    """The file in Hugging Face's own cache, or in a mirror that is a folder."""
    from urllib.request import url2pathname

    from huggingface_hub import try_to_load_from_cache
    from packageurl import PackageURL

    file = PackageURL.from_string(purl)
    if file.type == "huggingface":
        repository = f"{file.namespace}/{file.name}"
        cached = try_to_load_from_cache(repository, str(file.subpath), revision=file.version)
        if isinstance(cached, str):
            return Path(cached)
    address = urlsplit(source.url)
    if address.scheme != "file":
        return None
    share = "" if address.netloc in ("", "localhost") else f"//{address.netloc}"
    if not (path := Path(url2pathname(share + address.path))).is_file():
        raise DownloadError(f"{source.name} has no file {path}. Put it there, or correct {source.variable}")
    return path


def _transfer(source: _Source, file: BinaryIO, size: int, **options: Any) -> None:
    """Hugging Face's client serves any address. It resumes, waits when told to, and can be put offline."""
    import httpx2
    import tenacity
    from huggingface_hub.errors import OfflineModeIsEnabled
    from huggingface_hub.file_download import http_get

    @tenacity.retry(  # the client itself gives up on these
        retry=tenacity.retry_if_exception(lambda error: _status(error) >= 500),
        stop=tenacity.stop_after_attempt(_SERVER_ERROR_TRIES),
        wait=tenacity.wait_exponential(),
        reraise=True,
    )
    def get_the_rest() -> None:
        if file.tell() < size:
            # A byte range of a compressed answer would not continue the file.
            headers = source.headers | {"Accept-Encoding": "identity"}
            http_get(source.url, file, resume_size=file.tell(), headers=headers, **options)

    try:
        with _address_hidden(source):
            get_the_rest()
    except OfflineModeIsEnabled:
        raise DownloadError("HF_HUB_OFFLINE forbids downloads. Unset it") from None
    except (httpx2.HTTPError, httpx2.InvalidURL) as error:
        raise DownloadError(_diagnosis(error, source)) from None


def _status(error: BaseException) -> int:
    """The HTTP status, or 0 if there was no answer."""
    return getattr(getattr(error, "response", None), "status_code", 0)


def _diagnosis(error: Exception, source: _Source) -> str:
    status = _status(error)
    answered = f"(HTTP {status})"
    if status in (401, 403):
        credentials = "HF_TOKEN" if source.variable == "HF_ENDPOINT" else f"the login in {source.variable}"
        return f"{source.name} refuses access {answered}. Check {credentials}, and any proxy"
    if status == 429:
        return f"{source.name} has had too many requests {answered}. Wait a few minutes, and try again"
    if status >= 500:
        return f"{source.name} is out of order {answered}. Try again later"
    if status:
        return f"{source.name} does not have the file {answered}. Set {source.variable} to a mirror that has"
    if "certificate" in str(error).lower():
        return (
            f"the certificate of {source.name} is not trusted. "
            "Add its issuer to the system's certificates, or name a file of them in SSL_CERT_FILE"
        )
    return (
        f"the connection to {source.name} failed ({type(error).__name__}). "
        f"Check the network and {source.variable}, and try again: what has arrived is kept"
    )


@contextmanager
def _address_hidden(source: _Source) -> Iterator[None]:
    """The client's notes on its retries quote the address."""

    def hide(record: logging.LogRecord) -> bool:
        record.msg, record.args = record.getMessage().replace(source.url, source.name), ()
        return True

    handlers = list(logging.getLogger("huggingface_hub").handlers)
    for handler in handlers:
        handler.addFilter(hide)
    try:
        yield
    finally:
        for handler in handlers:
            handler.removeFilter(hide)


_Destination = Callable[[str], Path | None]


def unpack(package: Path, destination: _Destination) -> None:
    """Write each file of a conda package to its `destination`, or skip it if it has none."""
    from conda_package_streaming.package_streaming import stream_conda_component

    with package.open("rb") as raw, progress("Unpacking", package.stat().st_size) as advance:
        position = 0
        for tar, member in stream_conda_component(package.name, raw):
            advance(raw.tell() - position)
            position = raw.tell()
            _extract(tar, member, destination)


def unpack_slices(package: Download, parts: Sequence[Slice], folder: Path, destination: _Destination) -> None:
    """Download slices of a conda package into `folder`, and unpack them likewise."""
    with progress("Downloading", sum(part.size for part in parts)) as advance:
        for part in parts:
            for tar, member in slices.entries(_download_slice(package, part, folder).read_bytes(), part):
                _extract(tar, member, destination)
            advance(part.size)


def _extract(tar: tarfile.TarFile, member: tarfile.TarInfo, destination: _Destination) -> None:
    if member.isfile() and (target := destination(member.name)) and (content := tar.extractfile(member)):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content.read())


def copy_from_nltk(corpus_path: str, without: tuple[str, ...], target: Path) -> bool:
    """Copy a corpus to `target` if the user's NLTK data has it."""
    named = [Path(root) for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root]
    for root in (*named, Path.home() / "nltk_data"):
        corpus = root / corpus_path
        if not corpus.is_dir() and (archive := corpus.with_name(f"{corpus.name}.zip")).is_file():
            shutil.unpack_archive(archive, target.with_name("unzipped"))
            corpus = target.with_name("unzipped") / corpus.name
        if corpus.is_dir():
            log.info("Copying %s from %s", target.name, root)
            shutil.copytree(corpus, target, ignore=shutil.ignore_patterns(*without))
            return True
    return False
