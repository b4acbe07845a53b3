import bz2
import gzip
import io
import lzma
import tarfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.errors import Refused
from pytheas_core.model import Hints, Layout
from pytheas_core.reading import archive, row_doubts, source
from tests.reading.files import workbook, zipped

TEXT = b"a,b\n1,2\n"
ROWS = [["a", "b"], ["1", "2"]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n\n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "binary"),
        (bytes(range(256)) * 9, "binary"),
        (b"\n<!DOCTYPE html>\n<html><body>Not found</body></html>", "html"),
        ("<table><tr><td>1</td></tr></table>".encode("utf-16"), "html"),
        (b'<?xml version="1.0"?><rows/>', "xml"),
        (b"<rows>\n <row>1</row>\n</rows>", "xml"),
        (b'[\n {"a": 1, "b": 2}\n]', "json"),
        (b'{"a": 1}\n{"a": 2}\n', "json"),
        (zipped(("[Content_Types].xml", ""), ("word/document.xml", "")), "document"),
        (zipped(), "empty"),
        (zipped(("a.csv", TEXT))[:-30], "damaged"),
        (gzip.compress(TEXT * 99, mtime=0)[:-9], "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_by_name(refusal_of, content, cause):
    refusal = refusal_of(content)
    assert refusal.cause == cause
    assert refusal.message.startswith("drop.csv ")


@pytest.mark.parametrize("first", ["[Date]", "<5 years", "{id}", "MZ code", "ID3", "PK", "[1] note", "<b>"])
def test_text_that_only_starts_like_another_format_is_read(grid_of, first):
    assert grid_of(f"{first},é\n1,2\n").rows()[0] == [first, "é"]


def test_a_missing_or_oversized_file_is_refused(refusal_of, tmp_path, monkeypatch):
    with pytest.raises(Refused, match=r"in/gone\.csv cannot be opened"):
        source.read_grids(tmp_path / "gone", name="in/gone.csv")
    monkeypatch.setattr(source, "MAX_FILE_BYTES", 4)
    assert refusal_of(TEXT).cause == "too_large"


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_reads_as_the_plain_one(grid_of, compress):
    grid = grid_of(compress(TEXT))
    assert (grid.part, grid.rows()) == ("", ROWS)


def test_each_member_is_read_or_accounted_for(grids_of):
    content = zipped(
        ("x/a.csv", TEXT),
        ("__MACOSX/x/._a.csv", b"\0\5"),
        ("page.csv", "<html></html>"),
        ("in.zip", zipped(("b.gz", gzip.compress(b"a;b|c\n")))),
        ("book.xlsx", workbook(May={"A1": "a"})),
    )
    grids = grids_of(content, Hints(parts={"in.zip/b.gz": Hints(delimiter="|")}))
    assert {grid.part: grid.refused.cause if grid.refused else grid.rows() for grid in grids} == {
        "x/a.csv": ROWS,
        "page.csv": "html",
        "in.zip/b.gz": [["a;b", "c"]],
        "book.xlsx/May": [["a"]],
    }


def test_a_tar_keeps_two_members_of_one_name_apart_and_follows_no_link(grids_of):
    with tarfile.open(fileobj=(out := io.BytesIO()), mode="w:gz") as file:
        info, link = tarfile.TarInfo("a.csv"), tarfile.TarInfo("link.csv")
        info.size, link.type, link.linkname = len(TEXT), tarfile.SYMTYPE, "a.csv"
        file.addfile(info, io.BytesIO(TEXT))
        file.addfile(info, io.BytesIO(TEXT))
        file.addfile(link)
    grids = grids_of(out.getvalue())
    assert [(grid.part, grid.rows()) for grid in grids] == [("a.csv", ROWS), ("a.csv (2)", ROWS), ("link.csv", [])]


def test_bombs_are_refused(refusal_of, monkeypatch):
    nested = TEXT
    for _ in range(5):
        nested = zipped(("in", nested))
    assert refusal_of(nested).cause == "too_deep"
    monkeypatch.setattr(archive, "ALWAYS_UNPACKED_BYTES", 1000)
    assert refusal_of(zipped(("a", TEXT), ("b", b"0" * 3_000_000))).cause == "archive_too_large"
    monkeypatch.setattr(archive, "MAX_MEMBERS", 2)
    assert refusal_of(zipped(*((name, TEXT) for name in "abc"))).cause == "too_many_members"


SEEDS = [
    b'Title\r\n\r\nid,name,n\r\n1,"a, ""b""\nc",2.5\r\n2,caf\xe9,3\r\n3,d,4\r\n',
    "id;name\n1;'é'\n2;\\;\n".encode("utf-16"),
    gzip.compress(TEXT * 5, mtime=0),
    zipped(("a.csv", TEXT), ("b.csv", TEXT)),
]


@given(
    seed=st.sampled_from(SEEDS),
    edits=st.lists(
        st.tuples(st.integers(0, 250), st.integers(0, 3), st.binary(max_size=3) | st.just(b'"')), max_size=5
    ),
)
def test_damaged_bytes_give_grids_or_a_named_refusal(grids_of, seed, edits):
    for place, length, new in edits:
        seed = seed[: place % (len(seed) + 1)] + new + seed[place % (len(seed) + 1) + length :]
    try:
        grids = grids_of(seed)
    except Refused as refusal:
        assert refusal.cause.isidentifier()
        return
    for grid in grids:
        assert len(grid.rows()) == grid.row_count
        assert all(doubt.options for doubt in row_doubts(grid, Layout(header=(1,), first=2, last=grid.row_count)))
