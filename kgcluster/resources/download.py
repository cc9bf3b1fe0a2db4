"""Getting a resource's files: from the user's own NLTK data, else from the network."""

import hashlib
import os
import shutil
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from kgcluster.console import log, progress
from kgcluster.errors import ResourceError
from kgcluster.resources.catalogue import NLTK_ROOT, Download, Resource


class Unreachable(Exception):
    """A download did not complete."""


def obtain(resource: Resource, siblings: Iterable[Resource], scratch: Path) -> dict[Resource, Path]:
    """Make the resource's folder under `scratch`, and those of `siblings` if that costs no more."""
    draft = scratch / resource.name
    if _copy_from_nltk(resource, draft):
        return {resource: draft}
    draft.mkdir()
    files = [_download(item, scratch if resource.member else draft) for item in resource.downloads]
    if not resource.member:
        return {resource: draft}
    if files[0].suffix == ".conda":
        from rattler.package_streaming import extract

        extract(files[0], scratch / "package")
        return {resource: scratch / "package" / resource.member}
    drafts = {wanted: scratch / wanted.name for wanted in (resource, *siblings)}
    _unpack(files[0], drafts)
    return drafts


def _copy_from_nltk(resource: Resource, draft: Path) -> bool:
    if not resource.member.startswith(NLTK_ROOT):
        return False
    named = [Path(root) for root in os.environ.get("NLTK_DATA", "").split(os.pathsep) if root]
    for root in (*named, Path.home() / "nltk_data"):
        corpus = root / resource.member.removeprefix(NLTK_ROOT)
        if not corpus.is_dir() and (archive := corpus.with_name(f"{corpus.name}.zip")).is_file():
            shutil.unpack_archive(archive, draft.with_name("unzipped"))
            corpus = draft.with_name("unzipped") / corpus.name
        if corpus.is_dir():
            log.info("Copying %s from %s", resource.name, root)
            shutil.copytree(corpus, draft, ignore=shutil.ignore_patterns(*resource.without))
            return True
    return False


def _url(item: Download) -> str:
    if item.origin == "huggingface":
        return f"{os.environ.get('HF_ENDPOINT', 'https://huggingface.co')}/{item.path}"
    from rattler import Channel

    channel = Channel(os.environ.get("KGCLUSTER_CONDA_CHANNEL", item.origin))
    return f"{channel.base_url}{item.path}"


def _download(item: Download, folder: Path) -> Path:
    import requests

    log.info("Downloading %s (%.0f MB)", item.filename, item.size / 1e6)
    target, digest = folder / item.filename, hashlib.sha256()
    try:
        with (
            requests.get(_url(item), stream=True, timeout=(20, 300)) as response,
            target.open("wb") as file,
            progress(item.filename, item.size) as advance,
        ):
            response.raise_for_status()
            for chunk in response.iter_content(1 << 20):
                file.write(chunk)
                digest.update(chunk)
                advance(len(chunk))
    except requests.RequestException as error:
        raise Unreachable(f"downloading it from {item.origin} failed ({type(error).__name__})") from error
    if digest.hexdigest() != item.sha256:
        raise ResourceError(
            f"The download of {item.filename} does not match its SHA-256, and was discarded. Try again."
        )
    return target


def _unpack(archive: Path, drafts: dict[Resource, Path]) -> None:
    import tarfile

    log.info("Unpacking %s, once", ", ".join(resource.name for resource in drafts))
    with (
        archive.open("rb") as raw,
        tarfile.open(fileobj=raw, mode="r:bz2") as tar,
        progress("Unpacking", archive.stat().st_size) as advance,
    ):
        position = 0
        for member in tar:
            advance(raw.tell() - position)
            position = raw.tell()
            for resource, draft in drafts.items():
                if not member.name.startswith(f"{resource.member}/"):
                    continue
                inner = PurePosixPath(member.name).relative_to(resource.member)
                if member.isfile() and inner.parts[0] not in resource.without:
                    tar.extract(member.replace(name=str(inner), deep=False), draft, filter="data")
