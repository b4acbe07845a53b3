import csv
import io
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.errors import BadHint
from pytheas_core.model import Hints
from pytheas_core.reading import spill
from pytheas_core.reading.text import decoding
from pytheas_core.reading.text.tokenizer import bitsets, records


def written(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def without_blanks(rows):
    return [row if any(row) else [] for row in rows]


@given(
    rows=st.lists(st.lists(st.text(',;§"\r\n \\aé\ufeff', max_size=6), max_size=5), max_size=12),
    delimiter=st.sampled_from(",;§"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block=st.sampled_from([7, 30, 1 << 20]),
)
def test_any_rows_come_back_in_place_from_disk_whatever_the_block_size(grid_of, rows, delimiter, quoting, block):
    rows = [["top"], *rows]
    hints = Hints(encoding="utf-8", delimiter=delimiter, quote='"', escape="", stray_quotes=False)
    with (
        patch.object(decoding, "BLOCK_BYTES", block),
        patch.object(bitsets, "_CHUNK_BYTES", 16),
        patch.object(spill, "IN_MEMORY_BYTES", 0),
    ):
        grid = grid_of(written(rows, delimiter=delimiter, quoting=quoting), hints)
    assert without_blanks(grid.rows()) == without_blanks(rows)
    assert without_blanks(grid.rows(2, 3)) == without_blanks(rows[1:3])


CELLS = st.one_of(
    st.sampled_from(["", "Crème brûlée", "Smith, Jo", '5" nail', "two\nlines", "a; b", "O'Neil", "£12", "x|y"]),
    st.integers(-9999, 9999).map(str),
    st.integers(0, 9999).map(lambda cents: f"{cents // 100},{cents % 100:02}"),
    st.dates().map(str),
)


@given(
    body=st.integers(2, 6).flatmap(
        lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n), min_size=2, max_size=12)
    ),
    title=st.sampled_from([[], [["Report"]], [["Sales, by month"], []]]),
    notes=st.sampled_from([[], [[], ["Source: our own count; see notes"]]]),
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    name=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
)
def test_a_table_in_any_dialect_and_encoding_is_read_unaided(
    grid_of, body, title, notes, delimiter, ending, quoting, name
):
    rows = [*title, [f"column {letter}" for letter in "abcdef"[: len(body[0])]], *body, *notes]
    text = "".join(written([row], delimiter=delimiter, quoting=quoting)[:-2] + ending for row in rows)
    assert without_blanks(grid_of(text.encode(name)).rows()) == without_blanks(rows)


@pytest.mark.parametrize(
    ("line", "cell"),
    [
        ('7,Pot 8",3', 'Pot 8"'),
        ('7,"Evergreen" hose,3', '"Evergreen" hose'),
        ('7,"Boxer, 5" inseam",3', 'Boxer, 5" inseam'),
        ('7,"He said "no", twice",3', 'He said "no", twice'),
        ('7,"Lamp, tall" ,3', "Lamp, tall"),
    ],
)
def test_stray_quotes_are_kept_without_a_doubt(grid_of, line, cell):
    grid = grid_of(f'id,name,n\n1,"a, b",2\n{line}\n8,c,4\n')
    assert (grid.rows(3), grid.doubts) == ([["7", cell, "3"], ["8", "c", "4"]], ())


@pytest.mark.parametrize("below", ["8,c,4\n", '8,"c, d",4\n'])
def test_an_unclosed_quote_swallows_nothing_and_is_doubted(grid_of, below):
    text = f'id,name,n\n1,"two\nlines",2\n7,"Lamp,3\n{below}'
    grid = grid_of(text)
    assert (grid.rows(3, 3), grid.row_count) == ([["7", '"Lamp', "3"]], 4)
    (doubt,) = grid.doubts
    assert (doubt.kind, doubt.rows) == ("unclosed_quote", (3,))
    assert not any(grid_of(text, option.hints).doubts for option in doubt.options)


def test_two_stray_quotes_that_pair_up_can_be_read_both_ways(grid_of):
    text = 'id,name,n\n1,"Lamp,3\n2,Tray,4\n3,Pot 8",5\n4,Hook,6\n'
    grid = grid_of(text)
    as_text, as_cell, _ = (grid_of(text, option.hints) for option in grid.doubts[0].options)
    assert (grid.row_count, as_text.row_count) == (5, 5)
    assert as_cell.rows(2, 2) == [["1", "Lamp,3\n2,Tray,4\n3,Pot 8", "5"]]


@pytest.mark.parametrize("delimiter", ["||", "§", "~|~", "  "])
def test_two_stray_quotes_swallow_no_rows_under_a_rare_delimiter(grid_of, delimiter):
    rows = [["id", "item", "count"], ["1", '"Pot', "4"], ["2", "Hose", "5"], ["3", 'Nail-5"', "6"]]
    grid = grid_of("".join(delimiter.join(row) + "\n" for row in rows), Hints(delimiter=delimiter.strip() or " +"))
    assert grid.rows() == rows
    assert [(doubt.kind, doubt.rows) for doubt in grid.doubts] == [("unclosed_quote", (2,))]


def test_an_empty_quoted_cell_keeps_its_place_among_aligned_columns(grid_of):
    grid = grid_of('  code  name   note \n  ""    "a  b"  ""\n   \n  ""    5""   x\n', Hints(delimiter=" +"))
    assert grid.rows() == [["code", "name", "note"], ["", "a  b", ""], ["", "", ""], ["", '5""', "x"]]


def test_each_row_may_end_in_its_own_way(grid_of):
    text = 'a,b\r\n1,"x\r"\n2,\r3,""\r\n\r\n""\n4\r5,"y""\r\n"'
    rows = [["a", "b"], ["1", "x\r"], ["2", ""], ["3", ""], ["", ""], [""], ["4"], ["5", 'y"\r\n']]
    assert grid_of(text, Hints(delimiter=",")).rows() == rows


def test_empty_lines_under_wide_rows_do_not_fill_memory(grid_of):
    grid = grid_of((",".join("x" * 1000) + "\n") * 3 + "\n" * 100_000)
    assert (grid.row_count, grid.width) == (100_003, 1000)
    assert sum(len(batch.encoded) * batch.encoded.num_columns for batch in grid.batches()) < 500_000


def test_one_wide_row_does_not_widen_the_rest(grid_of):
    grid = grid_of("a,b\n" * 20_000 + "," * 9_999 + "x\n" + "a,b\n" * 20_000)
    assert (grid.row_count, grid.width, grid.rows(20_001, 20_001)[0][-1]) == (40_001, 10_000, "x")
    assert sum(len(batch.cells) * batch.cells.num_columns for batch in grid.batches()) < 2_000_000


def test_limits_of_width_and_length(grid_of, refusal_of, monkeypatch):
    assert refusal_of("a," * 16_384 + "z\n").cause == "too_wide"
    assert len(grid_of(f"a,b\n1,{'x' * 300_000}\n").rows(2)[0][1]) == 300_000
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(records, "MAX_ROW_BYTES", 5000)
    assert refusal_of("a,b\n1," + "x" * 9000).cause == "row_too_long"


def test_repairs_replace_a_rows_cells(grid_of):
    grid = grid_of("a,b\n1,2,3\n4\n", Hints(repairs={2: ("1", "2,3"), 3: None}))
    assert grid.rows() == [["a", "b"], ["1", "2,3"], ["4"]]
    with pytest.raises(BadHint, match="row 9"):
        grid_of("a,b\n", Hints(repairs={9: ("x",)}))
