"""Coding the columns that repeat themselves must change nothing but the time."""

from unittest.mock import patch

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.arrays import dictionaries
from pytheas_core.feeds.rows import row_hashes
from pytheas_core.model import NO_HINTS, ColumnHint, Hints
from pytheas_core.reading.text import decoding
from tests.tables.helpers import interpreted, table_of, text_of

POOLS = [
    ["saw", " axe ", "", "Total Gas", "Subtotal", "n/a"],
    ["12", "7", "", "x", "1,250", "3*", "(4)"],
    ["£1.50", "€2.25", "£10.00", "-", "2.5E+04"],
    ["01/02/2024", "13/02/2024", "31/02/2024", "2024-03-01", ""],
    ["2024-03-01 10:00", "2024-03-01 25:00", "2024-03-02"],
    ["yes", "no", "No", ""],
    ["007", "7", "１２"],
    [""],
]
ODD_ROWS = [[], ["North"], ["Total", "40"], ["Source: the stores."]]


@st.composite
def tables(draw):
    pools = draw(st.lists(st.sampled_from(POOLS), min_size=2, max_size=4))
    columns = [st.sampled_from(draw(st.lists(st.sampled_from(pool), min_size=1, max_size=4))) for pool in pools]
    rows = [list(row) for row in draw(st.lists(st.tuples(*columns), min_size=8, max_size=20))] * 3
    for row in draw(st.lists(st.sampled_from(ODD_ROWS), max_size=2)):
        rows.insert(draw(st.integers(0, len(rows))), row + [""] * (len(pools) - len(row)))
    return [["item", "amount", "date", "note"][: len(pools)], *rows]


def coded_columns(found):
    return [pa.types.is_dictionary(type) for chunk in found.grids[""].chunks for type in chunk.encoded.schema.types]


def outcome(found):
    hashes = [hashes.tolist() for table in found.tables for hashes in table.map(row_hashes)]
    return found.reading, [(table.to_arrow(), table.cells()) for table in found.tables], hashes


@settings(max_examples=120)
@given(tables(), st.sampled_from([300, 10_000]), st.booleans())
def test_a_coded_file_reads_as_a_plain_one(rows, block_bytes, told):
    hints = Hints(delimiter=",") | (Hints(columns={"amount": ColumnHint(missing=("7", "no"))}) if told else NO_HINTS)
    with patch.object(decoding, "BLOCK_BYTES", block_bytes):
        plain = interpreted(text_of(rows), hints)
        with patch.multiple(dictionaries, MIN_ENCODED_ROWS=1, _MIN_REPEATS=1):
            coded = interpreted(text_of(rows), hints)
            assert outcome(coded) == outcome(plain)
    assert not any(coded_columns(plain))
    assert any(coded_columns(coded)) or block_bytes == 300


def test_only_long_columns_that_repeat_themselves_are_coded():
    rows = [[str(n), f"shelf {n % 9}", str(n % 300)] for n in range(dictionaries.MIN_ENCODED_ROWS)]
    assert coded_columns(interpreted(text_of(rows))) == [False, True, True]
    assert not any(coded_columns(interpreted(text_of(rows[1:]))))


@pytest.mark.parametrize("values", [127, 128, 129, 257])
def test_ids_are_wide_enough_for_their_values(values):
    rows = [["item", "units"], *(["saw", str(n % values)] for n in range(5000))]
    assert table_of(rows).to_arrow()["units"].to_pylist() == [n % values for n in range(5000)]


def test_the_rows_around_a_table_have_no_say_in_its_coded_columns():
    rows = [["item", "price"], *(["saw", f"{n % 9}.50"] for n in range(5000)), ["Reference", "9" * 20 + ".125"]]
    table = table_of(rows, last=5001, footnotes=(5002,))
    assert (table.to_arrow()["price"].type, table.doubts) == (pa.decimal128(18, 2), ())
