import re
from pathlib import Path

from tests.site import sales


def test_status_accounts_for_every_row(run):
    run("ingest", "drops")
    (file,) = run("status", "larkfield/2026/sales_2026-01.csv", "--json")
    lines = len(Path("drops/larkfield/2026/sales_2026-01.csv").read_text().splitlines())
    assert sum(file["rows"].values()) == lines
    assert f"{lines} rows = " in run("status", "sales_2026-01.csv")
    assert "stock_levels.csv" in run("status")
    assert all(feed["quiet"] for feed in run("status", "--quiet-after", "1e-9", "--json"))


def test_a_suggested_route_takes_in_its_feeds_and_no_other(run):
    def drop(name, text):
        Path("drops/shop/2026", name).write_text(text)

    Path("drops/shop/2026").mkdir(parents=True)
    drop("till_north_01.csv", sales(range(8)))
    drop("till_south_01.csv", sales(range(8, 16)))
    drop("stock.csv", sales(range(8), "Line,Counted,Article,Value"))
    run("ingest", "drops")
    route = run("status").partition("`pytheas reprocess 'shop/*/till_*'`:")[2]
    Path("pytheas.toml").write_text(route)
    run("reprocess", "shop/*/till_*")
    rows = {feed["feed"]: feed["row_count"] for feed in run("status", "--json") if feed["feed"].startswith("shop.")}
    assert {feed: count for feed, count in rows.items() if count} == {"shop.till": 16, "shop.stock": 8}
    said = run("status", "--quiet-after", "1e-9")
    assert re.search(r"shop.till_north .* retired", said) and re.search(r"shop.till .* quiet", said)
    assert "same header" not in said


def test_no_route_is_suggested_that_would_take_in_other_files(run):
    Path("drops/larkfield/till.csv").write_text(sales(range(8)))
    Path("drops/larkfield/web.csv").write_text(sales(range(8, 16)))
    run("ingest", "drops")
    said = run("status")
    assert "larkfield.till, larkfield.web" in said
    assert "[[routes]]" not in said


def test_a_route_or_a_column_that_applies_to_nothing_is_named(run):
    Path("pytheas.toml").write_text(
        '[[routes]]\nglob = "drops/larkfield/*"\n'
        '[[routes]]\nglob = "larkfield/2026/*"\ncolumns.SKU = { name = "article" }\ncolumns.stor = { type = "text" }'
    )
    run("ingest", "drops")
    assert [line for line in run("status").splitlines() if line.startswith("The route")] == [
        "The route drops/larkfield/* has taken no file. Its glob is a path under the drop folder.",
        "The route larkfield/2026/* names the column stor, which its feeds do not have.",
    ]
