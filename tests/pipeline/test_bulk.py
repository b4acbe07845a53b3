import pytest

from pytheas_core.model import Hints
from pytheas_core.pipeline.decisions import FeedEffect, HeldFilter, ReviewRequest, accept_all, decide, effect_of, undo
from tests.site import Site, sales


@pytest.fixture
def site(wary_site):
    return wary_site


def test_a_correction_outweighs_the_default_answer(site):
    for order, name, first in (("dmy", "north", "2026-02-03"), ("mdy", "south", "2026-03-02")):
        site.ingest({f"{name}.csv": "Day,Pallets\n" + "".join(f"0{day}/02/2026,{day}\n" for day in range(3, 8))})
        site.answer(corrections=Hints(date_order=order))
        assert str(site.query(f"SELECT min(day) FROM drops.{name}")[0][0]) == first


def test_first_answers_that_contradict_each_other_still_come_to_an_end(site):
    site.configure(threshold=0.95)
    site.ingest({"shop/sales_1.csv": sales(range(9))})
    site.ingest({"shop/sales_2.csv": sales(range(9, 18), change=lambda row: [row[0], "May-10", *row[2:]])})
    assert len(accept_all(site.workspace, "tester")) <= 2
    assert site.ingest() == {"shop/sales_2.csv": "loaded"}


@pytest.fixture
def mixed(tmp_path):
    """A feed of windows, one with a word among its amounts, and one whose dates fit both orders."""
    with Site(tmp_path / "mixed") as site:
        site.ingest(
            {
                **{f"shop/sales_{n}.csv": sales(range(3 * n, 3 * n + 10)) for n in range(4)},
                "shop/fees_1.csv": sales(range(20)),
                "shop/fees_2.csv": sales(range(20, 40)).replace("25.25", "waived"),
                "shop/paid.csv": "Day,Pallets\n" + "".join(f"0{day}/02/2026,{day}\n" for day in range(3, 8)),
            }
        )
        yield site


def test_bulk_acceptance_leaves_what_would_lose_something_or_is_a_toss_up(mixed):
    assert len(accept_all(mixed.workspace, "tester")) == 1
    mixed.ingest()
    assert (mixed.orders(), [table.cause for table in mixed.held()]) == (list(range(19)), ["misfit", "date_order"])


def test_one_action_is_undone_whole(mixed):
    made = accept_all(
        mixed.workspace, "tester", HeldFilter(causes=["overlap", "date_order"]), corrections=Hints(date_order="dmy")
    )
    assert (len(made), len(mixed.held())) == (2, 1)
    assert undo(mixed.workspace, made[1], "tester") == made
    mixed.ingest()
    assert (mixed.orders(), len(mixed.held())) == (list(range(10)), 5)


def test_the_effect_is_known_beforehand_and_changes_nothing(mixed):
    def answer(cause, *choice):
        request = ReviewRequest(
            table=next(t.id for t in mixed.held() if t.cause == cause), choices=dict(enumerate(choice))
        )
        return effect_of(mixed.workspace, lambda place: decide(place, [request], "tester"))

    window = answer("overlap")
    assert (window.feeds, len(window.settled)) == ({"shop.sales": FeedEffect(rows_in=16, rows_out=7)}, 3)
    assert answer("misfit", 0).feeds == {"shop.fees": FeedEffect(rows_in=20, values_made_null=1)}
    assert answer("misfit", 1).feeds["shop.fees"].retyped == {"amount": ("decimal", "text")}
    assert (mixed.ingest(), len(mixed.held())) == ({}, 5)

    mixed.answer(table=mixed.held()[0])
    change = mixed.report.loaded.feeds["shop.sales"]
    assert (change.rows_added, change.rows_removed) == (16, 7)
