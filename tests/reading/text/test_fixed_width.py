import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.model import Hints
from pytheas_core.reading.text import fixed_width

HEADER = ["Item name", "Ref", "Unit price", "Sold on"]
NAMES = ["Door stop", "Hinge, brass", "Cable tie 200", "Bolt"]
RECORDS = [[NAMES[n % 4], f"R{n}" * (n % 2), f"{n * 437.5:,.2f}", f"2024-03-{n + 1:02} 10:00"] for n in range(9)]


def aligned(rows):
    return [f"{name:16}{ref:4}{price:>11} {day}".rstrip() for name, ref, price, day in rows]


@pytest.mark.parametrize("rule", [[], ["-" * 15 + " --- " + "-" * 11 + " " + "-" * 16], ["=" * 48]], ids=range(3))
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_columns_are_found_with_or_without_a_ruled_line(grid_of, rule, ending):
    header, *records = aligned([HEADER, *RECORDS])
    header = header if rule[:1] and " " in rule[0] else header.replace("price Sold on", "price  Sold on")
    title = "Stock report for all branches     Page 1"
    grid = grid_of(ending.join([title, "", header, *rule, *records, "", "(9 rows were affected by it)", ""]))
    top = 4 + len(rule)
    assert (grid.rows(3, 3), grid.rows(top, top + 8), grid.doubts) == ([HEADER], RECORDS, ())
    assert [grid.rows(row, row)[0][0] for row in (1, top + 10)] == [title, "(9 rows were affected by it)"]


WORDS = st.lists(st.text("abcé1", min_size=1, max_size=4), max_size=2).map(" ".join)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.tuples(WORDS.filter(bool), WORDS, st.integers(-(10**6), 10**6).map(str)), min_size=3, max_size=9))
def test_any_aligned_table_comes_back(grid_of, records):
    rows = [["Name", "Note", "Count"], *map(list, records)]
    assert grid_of("".join(f"{name:11}{note:11}{count:>8}\n" for name, note, count in rows)).rows() == rows


def test_a_later_value_that_runs_across_an_edge_is_a_doubt(grid_of, monkeypatch):
    monkeypatch.setattr(fixed_width, "_SAMPLE_LINES", 5)
    lines = ["Item    Ref   Price", *(f"Bolt {n}  R{n}     4.50" for n in range(6)), "Drawer rail  R7  12.00"]
    (doubt,) = grid_of(text := "\n".join(lines)).doubts
    repaired = grid_of(text, doubt.options[0].hints)
    assert (doubt.kind, repaired.rows(8), repaired.doubts) == ("misaligned", [["Drawer rail", "R7", "12.00"]], ())


def test_columns_with_no_header_are_a_doubt_and_widths_cut_fields_that_touch(grid_of):
    text = "".join(f"D000{n}{name:14}2024030{n}\n" for n, name in enumerate(NAMES, 1))
    (doubt,) = grid_of(text).doubts
    assert [(grid.width, grid.doubts) for grid in (grid_of(text, each.hints) for each in doubt.options)] == [
        (2, ()),
        (1, ()),
    ]
    assert grid_of(text, Hints(widths=(1, 4, 14, 4))).rows(2, 2) == [["D", "0002", "Hinge, brass", "2024", "0302"]]


@pytest.mark.parametrize("delimiter", [",", ";", "|"])
def test_padded_cells_between_delimiters_are_still_delimited(grid_of, delimiter):
    rows = [["Item", "Ref"], *([f"Bolt {n}", f"R{n}"] for n in range(5))]
    grid = grid_of("".join(f"{item:12}{delimiter}{ref:>6}\n" for item, ref in rows))
    assert (grid.dialect.delimiter, grid.dialect.widths) == (delimiter, ())


@pytest.mark.parametrize("last", ["Sold on", "Sold, or given"])
def test_a_header_that_splits_at_spaces_or_commas_by_chance_keeps_its_columns(grid_of, last):
    rows = [["Item", "Units", last], *([name, "12", "2024-03-01"] for name in ("Door stop", "Cable tie", "Oak rail"))]
    assert grid_of("".join(f"{item:18}{units:>6}   {day}\n" for item, units, day in rows)).rows() == rows
