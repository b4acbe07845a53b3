import pytest

from pytheas_core.pipeline.operations import reprocess
from pytheas_core.pipeline.reports import feed_statuses, route_suggestions
from tests.site import sales

STAFF = "Depot,Bays,Opened\n" + "".join(f"Depot {name},{ord(name)},2020-09-{ord(name) - 50}\n" for name in "ABCDEFG")


def feeds(site):
    return dict(site.query("SELECT feed, sum(row_count) FROM _pytheas.loads GROUP BY 1"))


def test_titles_that_differ_only_by_date_share_a_feed(site):
    site.ingest(
        {
            "shop/sales_01.csv": "Sales in January 2026\n\n" + sales(range(8)),
            "shop/SALES_02.csv": "SALES IN FEBRUARY 2026 (revised)\n\n"
            + sales(range(8, 16), "ORDER,date,Item ,Amount"),
        }
    )
    assert feeds(site) == {"shop.sales": 16}


def test_other_headers_or_titles_stay_apart(site):
    site.ingest(
        {
            "shop/report_1.csv": "Counter sales\n\n" + sales(range(8)),
            "shop/report_2.csv": STAFF,
            "shop/report_3.csv": "Counter refunds\n\n" + sales(range(8, 17)),
        }
    )
    assert feeds(site) == {"shop.report": 8, "shop.report_2": 7, "shop.report_counter_refunds": 9}


def test_stacked_tables_keep_their_feeds_in_any_order(site):
    def stacked(*tables):
        return "\n\n".join(f"{title}\n{sales(numbers)}" for title, numbers in tables)

    site.ingest(
        {"shop/week_1.csv": stacked(("Orders from the north", range(8)), ("Orders from the south", range(8, 17)))}
    )
    site.ingest(
        {"shop/week_2.csv": stacked(("Orders from the west", range(20, 27)), ("Orders from the north", range(30, 38)))}
    )
    assert {name.rpartition("_")[2]: rows for name, rows in feeds(site).items()} == {"north": 16, "south": 9, "west": 7}


def test_feeds_that_share_a_header_are_suggested_and_a_route_joins_them(site):
    site.ingest({"shop/till.csv": sales(range(8)), "shop/web.csv": sales(range(8, 16))})
    (group,) = route_suggestions(feed_statuses(site.workspace))
    assert (group.feeds, group.glob) == (["shop.till", "shop.web"], "shop/*")

    site.configure(routes=[{"glob": "shop/*", "table": "shop.sales"}])
    reprocess(site.workspace, ["shop/*"])
    site.ingest()
    assert (feeds(site), site.orders(), site.orders("shop.till")) == ({"shop.sales": 16}, list(range(16)), [])


def test_a_foreign_table_on_a_route_is_held_and_can_be_kept_apart_for_good(site):
    site.configure(routes=[{"glob": "*", "table": "shop.sales"}])
    site.ingest({"a.csv": sales(range(8)), "depots_1.csv": STAFF, "depots_2.csv": STAFF.replace("Depot ", "Yard ")})
    assert len(site.held()) == 2
    site.answer("apart")
    assert feeds(site) == {"shop.sales": 8, "drops.depots": 14}


@pytest.mark.parametrize(
    ("titles", "count"), [(("Losses up to $5,000", "Losses up to $1,000"), 2), (("Till 101", "Till 102"), 1)]
)
def test_titles_that_differ_in_an_amount_stay_apart_and_serial_numbers_do_not(site, titles, count):
    site.ingest(
        {
            "shop/report.csv": "\n\n".join(
                f"{title.replace(',', '')}\n{sales(range(8 * n, 8 * n + 8))}" for n, title in enumerate(titles)
            )
        }
    )
    assert (len(feeds(site)), sum(feeds(site).values())) == (count, 16)
