"""How far a decision reaches: a new name to the whole feed, and nothing to a table that is kept held."""

import pytest

from pytheas_core.errors import BadHint
from pytheas_core.model import ColumnHint, Hints
from pytheas_core.pipeline.decisions import ReviewRequest, accept_all, decide, undo
from tests.site import sales


def rename(site, table, **names):
    return site.rule(
        table=table, corrections=Hints(columns={key: ColumnHint(name=name) for key, name in names.items()})
    )


def filled(site, *columns):
    return site.query(f"SELECT {', '.join(f'count({each})' for each in columns)} FROM shop.sales")[0]


@pytest.fixture
def feed(site):
    """Three files, of which the second calls its amounts something else."""
    site.ingest({"shop/sales_1.csv": sales(range(9))})
    site.ingest({"shop/sales_2.csv": sales(range(9, 18), "Order,Date,Item,Amount due")})
    site.answer("Renamed")
    site.ingest({"shop/sales_3.csv": sales(range(18, 27))})
    return site


@pytest.mark.parametrize(("table", "key"), [(1, "amount"), (2, "amount_due"), (3, "amount")])
def test_a_new_name_reaches_earlier_and_later_files_and_is_undone(feed, table, key):
    decision = rename(feed, table, **{key: "net"})
    feed.ingest({"shop/sales_4.csv": sales(range(27, 36), "Order,Date,Item,Amount due")})
    assert filled(feed, "*", "net") == (36, 36)
    undo(feed.workspace, decision, "tester")
    feed.ingest()
    assert filled(feed, "*", "amount") == (36, 36)


def test_taking_a_mapping_back_leaves_the_other_headers(feed):
    rename(feed, 2, amount_due="amount_due")
    assert filled(feed, "amount", "amount_due") == (18, 9)


def test_swapping_two_names_mends_one_file_and_crosses_no_other(site):
    def stock(header, start):
        return header + "\n" + "".join(f"Part {n},{n},{1000 + n}\n" for n in range(start, start + 9))

    site.ingest({"shop/sales_1.csv": stock("Item,Qty,Price", 0), "shop/sales_2.csv": stock("Item,Price,Qty", 10)})
    rename(site, 2, qty="price", price="qty")
    site.ingest({"shop/sales_3.csv": stock("Item,Qty,Price", 20)})
    assert site.query("SELECT count(*) FROM shop.sales WHERE price = qty + 1000") == [(27,)]
    rename(site, 1, qty="units")
    site.ingest({"shop/sales_4.csv": stock("Item,Qty,Price", 30)})
    assert site.query("SELECT count(*) FROM shop.sales WHERE price = units + 1000") == [(36,)]


def test_a_name_that_another_column_has_is_refused(feed):
    with pytest.raises(BadHint, match="Another column is named amount"):
        rename(feed, 2, item="amount")


def test_a_table_that_is_kept_held_keeps_its_question_until_it_is_decided(site):
    site.ingest({f"shop/sales_{n}.csv": sales(range(3 * n, 3 * n + 10)) for n in range(3)})
    second, third = site.held()
    decide(
        site.workspace, [ReviewRequest(table=second.id, choices={}), ReviewRequest(table=third.id, hold=True)], "tester"
    )
    assert accept_all(site.workspace, "tester") == []
    site.ingest({"shop/sales_3.csv": sales(range(100, 110))})
    assert [(each.id, each.reading.doubts) for each in site.held()] == [(third.id, third.reading.doubts)]
    site.answer("only the rows that are new")
    assert site.orders() == [*range(16), *range(100, 110)]
