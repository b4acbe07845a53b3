from dataclasses import replace
from functools import cache

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from pytheas_core.discovery import find_tables, load_model
from pytheas_core.discovery.outline import search
from pytheas_core.discovery.outline.outline import Outline
from pytheas_core.reading import Grid

HEADER = ["id", "day", "depot", "amount"]
DEPOTS = ["Leeds", "Porto", "Ghent"]


@cache
def records(count):
    return [[str(n), f"2025-01-{n % 28 + 1:02}", DEPOTS[n % 3], f"{n * 37 % 9000 / 100:.2f}"] for n in range(count)]


def in_batches(rows, size):
    """A grid as the reader gives it: in batches, each only as wide as its own rows."""
    starts = range(0, len(rows), size)
    chunks = [replace(Grid.of(rows[start : start + size]).chunks[0], first=start + 1) for start in starts]
    return Grid(chunks=chunks, row_count=len(rows), width=max(chunk.cells.num_columns for chunk in chunks))


def find(rows, method="decoder"):
    return find_tables(in_batches(rows, 7000), load_model(method=method))


def test_a_regular_run_is_reduced_to_its_ends():
    outline = Outline.of(in_batches([HEADER, *records(40_000)], 7000))
    assert len(outline.rows) < 40
    assert len(outline.rows) + outline.hidden.sum() == 40_001


@pytest.mark.parametrize("method", ["decoder", "paper"])
@pytest.mark.parametrize("above", [34_999, 35_000, 40_000])
def test_a_second_table_is_found_at_any_depth(method, above):
    second = [["Vehicle", "Payload", "Axles"], *([f"V-{n}", str(900 + n * 7), str(2 + n % 3)] for n in range(50))]
    found = find([HEADER, *records(above), *second], method)
    shapes = [(each.layout.header, each.layout.first, each.layout.last) for each in found]
    assert shapes == [((1,), 2, above + 1), ((above + 2,), above + 3, above + 52)]


def test_a_repeated_header_and_a_control_record_are_skipped():
    [found] = find([HEADER, *records(35_000), HEADER, *records(5000), ["TRAILER", "40000"]])
    assert (found.layout.last, found.layout.skipped, found.layout.footnotes) == (40_002, (35_002, 40_003), ())
    assert found.confidence >= 0.95


def test_a_repeated_header_is_found_among_rows_of_text():
    header, rows = ["Name", "Office"], [[DEPOTS[n % 3] + "son", DEPOTS[n % 2]] for n in range(3000)]
    [found] = find([header, *rows, header, *rows])
    assert found.layout.skipped == (3002,)


def test_hundreds_of_joined_exports_are_one_table():
    [found] = find([HEADER, *records(30)] * 400)
    assert (found.layout.last, found.layout.skipped) == (12_400, tuple(range(32, 12_400, 31)))
    assert found.confidence >= 0.95


def test_every_group_row_is_listed_though_few_are_shown():
    rows = [HEADER, *([["Weekly deliveries", "", "", ""], *records(19)] * 500)]
    [found] = find(rows)
    assert found.layout.subheaders == tuple(range(2, 10_001, 20))
    assert len(Outline.of(Grid.of(rows)).rows) < 400


def test_a_long_preamble_is_listed_in_full():
    [found] = find([*([f"# setting_{n} = {n}"] for n in range(300)), HEADER, *records(50)])
    assert (found.layout.context, found.layout.header) == (tuple(range(1, 301)), (301,))


def test_past_the_limit_a_table_with_unsettled_rows_is_held(monkeypatch):
    monkeypatch.setattr(search, "MAX_CELLS", 1000)
    found = find([row for n in range(300) for row in ([], [f"Depot {n}"], [*HEADER[:3], f"sum{n}"], *records(20))])
    assert any(each.confidence == 0 and "too many to judge" in each.rivals[0].reason for each in found)


CELLS = st.sampled_from(
    ["", " ", "7", "2024", "1.5", "n/a", "Leeds", "Total", "Source: gauges", "é\u00a0", "2025-01-02", "-----"]
)
RUNS = st.lists(st.tuples(st.lists(CELLS, max_size=6), st.sampled_from([1, 1, 1, 2, 30, 200])), min_size=1, max_size=9)


@given(RUNS, st.sampled_from([3, 50, 1000]))
def test_rows_with_figures_are_outlined_alike_however_the_grid_is_cut(runs, size):
    rows = [list("abcdefg"), *(["7", *row] for row, count in runs for _ in range(count))]
    assert Outline.of(in_batches(rows, size)).numbers.tolist() == Outline.of(Grid.of(rows)).numbers.tolist()


@given(RUNS, st.sampled_from([3, 50, 1000]))
@example([(["7", "", "7"], 30), ([], 2), (["", "n/a", "Leeds"], 30)], 3)
def test_every_row_with_text_has_one_class_however_the_grid_is_cut(runs, size):
    rows = [row for row, count in runs for _ in range(count)]
    found = find_tables(in_batches(rows, size), load_model())
    with_text = [number for number, row in enumerate(rows, 1) if any(map(str.strip, row))]
    readings = [
        [each.layout for each in found],
        *(alternative.layouts for each in found for alternative in each.rivals),
    ]
    for layouts in readings:
        if layouts and not any(layout.columns for layout in layouts):
            listed = []
            for layout in layouts:
                body = {number for number in with_text if layout.first <= number <= layout.last}
                assert set(layout.subheaders) <= body
                listed += [*layout.context, *layout.header, *body | set(layout.skipped), *layout.footnotes]
            assert sorted(listed) == with_text
