import gzip

from kgcluster.lexicon.framenet import TABLES
from scripts import write_frames


def test_the_shipped_frames_are_those_that_the_script_reads_from_framenet():
    assert gzip.decompress((TABLES / "frames.json.gz").read_bytes()) == write_frames.table()


def test_each_table_has_its_credit():
    credit = (TABLES / "FRAMENET-CREDIT.md").read_text("utf-8")
    assert all(f"`{path.name}`" in credit for path in TABLES.iterdir() if path.suffix != ".md")
