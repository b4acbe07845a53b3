import pytest

from pytheas_core.feeds.planning import sure_period
from tests.site import sales


@pytest.mark.parametrize(
    ("name", "period"),
    [
        ("stock_2026-03-01.csv", "2026-03-01"),
        ("stock_02-15-2026.csv", "2026-02-15"),
        ("stock 03.01.2026.csv", "2026-01-03"),
        ("stock_2026-01-05_2026-02-04.csv", "2026-01-05/2026-02-04"),
        ("stock_03-01-2026.csv", None),
        ("stock_Mar-15.csv", None),
        ("stock_7f3a9c21-2048-4b1e-8a55-0c9d3e6f1a2b.csv", None),
    ],
)
def test_only_a_period_that_is_beyond_doubt_puts_files_in_order(name, period):
    assert sure_period([name]) == period


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [("2026-03", "2026-01", 0), ("02-15-2026", "03-01-2026", 1), ("Mar-15", "Apr-01", 1), ("2026-01", "2026-03", 1)],
)
def test_the_newer_period_replaces_and_otherwise_the_later_arrival(site, first, second, winner):
    site.configure(routes=[{"table": "shop.sales", "mode": "replace"}])
    for number, name in enumerate((first, second)):
        site.ingest({f"sales_{name}.csv": sales(range(8 * number, 8 * number + 8))})
    assert site.orders() == list(range(8 * winner, 8 * winner + 8))
