"""Write kgcluster/lexicon/data/frames.json.gz from FrameNet: `python -m scripts.write_frames`."""

import gzip
import json
import re
from pathlib import Path
from xml.etree import ElementTree

from benchmarks.framenet_corpus import XMLNS, unit_key
from kgcluster.lexicon.framenet import TABLES, Frame
from kgcluster.resources import FRAMENET, fetch


def table() -> bytes:
    paths = sorted((fetch(FRAMENET) / "frame").glob("*.xml"), key=lambda path: path.stem)
    return json.dumps(list(map(_read_frame, paths))).encode()


def _read_frame(path: Path) -> Frame:
    root = ElementTree.parse(path).getroot()
    return Frame(
        path.stem,
        _plain(root.findtext(f"{XMLNS}definition", "")),
        {fe.attrib["name"]: fe.attrib["coreType"].startswith("Core") for fe in root.iterfind(f"{XMLNS}FE")},
        [unit_key(unit.attrib["name"]) for unit in root.iterfind(f"{XMLNS}lexUnit")],
        [
            (relation.attrib["type"], related.text or "")
            for relation in root.iterfind(f"{XMLNS}frameRelation")
            for related in relation
        ],
    )


def _plain(definition: str) -> str:
    """A definition without its markup, or the examples that follow it."""
    return " ".join(re.sub(r"<[^>]*>", "", definition.partition("<ex>")[0]).split())


if __name__ == "__main__":
    (TABLES / "frames.json.gz").write_bytes(gzip.compress(table(), mtime=0))
