from datetime import date, datetime
from decimal import Decimal

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.feeds.fingerprints import EXACT_ROWS, Fingerprints, row_hashes
from pytheas_core.feeds.row_index import RowIndex


def hashes(**columns):
    return row_hashes(pa.record_batch(columns)).tolist()


def test_the_arithmetic_is_a_stored_format():
    row = {"item": ["A drawer rail"], "count": [3], "price": [Decimal("1.50")], "day": [date(2026, 1, 2)], "ok": [True]}
    assert hashes(**row) == [13415793399143454093]


def test_type_order_and_empty_columns_do_not_matter():
    plain = hashes(a=[5, 70], b=[date(2026, 1, 2), None])
    assert plain == hashes(b=[datetime(2026, 1, 2), None], a=[Decimal("5.00"), Decimal(70)], c=[None, None])
    assert plain == hashes(a=["5", "70"], b=[date(2026, 1, 2), None], _row=[8, 9])


def test_values_that_swap_columns_differ():
    assert len(set(hashes(a=[1, 2], b=[2, 1]))) == 2


@given(st.lists(st.text("ab é", min_size=1, max_size=40) | st.none(), min_size=2))
def test_texts_agree_exactly_when_equal_wherever_they_stand(texts):
    batch = pa.record_batch({"text": pa.array(texts, pa.string())})
    whole = row_hashes(batch).tolist()
    assert len(set(whole)) == len(set(texts))
    assert row_hashes(batch.slice(1)).tolist() == whole[1:]


def test_repeats_are_counted_and_large_tables_are_thinned():
    twice = Fingerprints.of([np.array([7, 99, 7], np.uint64)], 3)
    assert len(set(twice.hashes)) == 3
    rows = 3 * EXACT_ROWS
    large = Fingerprints.of([row_hashes(pa.record_batch({"n": np.arange(rows)}))], rows)
    assert abs((len(large.hashes) << large.thinning) / rows - 1) < 0.01
    assert len(Fingerprints.from_bytes(large.to_bytes()).hashes) == len(large.hashes) <= EXACT_ROWS


@given(st.lists(st.sets(st.integers(0, 20)), max_size=12), st.lists(st.integers(0, 20)))
def test_the_index_finds_every_table_that_has_a_row(tables, wanted):
    index = RowIndex({})
    for id, rows in enumerate(tables):
        index.add({id: Fingerprints(np.array(list(rows), np.uint64))})
    index.remove(1)
    found = zip(*index.find(np.array(wanted, np.uint64)), strict=True)
    expected = [(at, id) for at, row in enumerate(wanted) for id, rows in enumerate(tables) if row in rows and id != 1]
    assert sorted(found) == expected


def test_long_texts_keep_their_stored_fingerprints():
    texts = ["x" * 8, "x" * 9, "Seal renewed, then tested. " * 20, "é" * 33, "0042", "y" * 4001]
    assert hashes(note=texts) == [
        8018989633937842305,
        15947899636368027895,
        12024694853738210665,
        8953065867781286926,
        13275486197645688538,
        11795037048538751027,
    ]
