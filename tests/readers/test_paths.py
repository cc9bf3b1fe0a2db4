import os

import pytest

from kgcluster.errors import InputError


@pytest.fixture
def news(write, tmp_path):
    for name in ["sport/2.txt", "sport/1.txt", "arts/1.txt", "arts/talk.1234"]:
        write(f"news/{name}", f"About {name}")
    for name in [".hidden.txt", ".git/a.txt", "~$a.docx", "Thumbs.db", "a.kg/kgcluster.json", "a.kg/log.txt"]:
        write(f"news/{name}", "Not a document")
    return tmp_path / "news"


ALL = ["news/arts/1.txt", "news/arts/talk.1234", "news/sport/1.txt", "news/sport/2.txt"]


def test_a_walk_is_sorted_and_passes_over_hidden_files_and_stores(news, documents, summary):
    found = documents(news)
    assert [d.id for d in found] == ALL
    assert [d.metadata["folder"] for d in found] == ["arts", "arts", "sport", "sport"]
    assert [d.source for d in found] == [str(path) for path in summary.files]
    assert summary.notes() == []


def test_ids_do_not_depend_on_how_the_folder_is_spelled(news, ids, monkeypatch):
    monkeypatch.chdir(news)
    assert ids(".") == ids("../news/") == ids("**/*") == ALL
    assert ids(f"{news}/*/?.txt") == [name for name in ALL if name.endswith(".txt")]


def test_links_and_pipes_in_a_folder(news, ids, summary):
    (news / "sport/up").symlink_to(news)
    (news / "arts/up").symlink_to(news)
    (news / "self").symlink_to(news / "self")
    (news / "twin.txt").symlink_to(news / "arts/1.txt")
    os.mkfifo(news / "pipe")
    assert ids(news) == ALL
    assert [name for name, _ in summary.unreadable] == ["news/pipe", "news/self"]
    assert ids(f"{news}/**/*.txt") == [name for name in ALL if name.endswith(".txt")]


def test_inputs_of_one_name_do_not_collide(write, ids):
    paths = [write(name, "text\nwords\n") for name in ["x/a/news.csv", "x/b/news.csv", "x/b/other.csv"]]
    assert ids(paths) == ["a/news.csv:1", "b/news.csv:1", "other.csv:1"]


def test_a_file_named_twice_is_read_once(news, ids, summary):
    assert ids([news, news / "arts/../arts/1.txt"]) == ALL
    assert summary.notes() == ["Skipped 1 repeated file."]


def test_one_id_in_two_files_names_both(write, documents):
    with pytest.raises(InputError, match=r"a\.csv, row 2 and by b\.csv, row 2"):
        documents([write(name, "id,text\n1,words\n") for name in ["a.csv", "b.csv"]])


def test_a_table_that_was_named_or_half_read_is_never_left_out(write, documents):
    good = write("docs/good.txt", "words")
    with pytest.raises(InputError, match="which column"):
        documents([good, write("sizes.csv", "width,height\n1,2\n")])
    write("docs/late.jsonl", '{"text": "words"}\n' * 600 + "{broken")
    with pytest.raises(InputError, match="line 601"):
        documents(good.parent)


def test_odd_file_names(write, ids, tmp_path):
    assert ids(write("a [1].txt", "words")) == ["a [1].txt"]
    assert ids(write("docs/caf\udce9.txt", "words").parent) == ["docs/caf\ufffd.txt"]


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing.csv", "No file or folder matches 'missing.csv'"),
        ("*.pdf", "No file or folder matches"),
        ("Is this a text? " * 99, "give texts as a list"),
        ("", "The path is empty"),
        ("a.kg", "is a kgcluster store"),
        ("empty", "holds no files"),
    ],
    ids=["missing", "glob", "a text", "empty path", "store", "empty folder"],
)
def test_a_path_that_gives_no_file(path, message, news, documents, monkeypatch):
    monkeypatch.chdir(news)
    (news / "empty").mkdir()
    with pytest.raises(InputError, match=message):
        documents(path)
