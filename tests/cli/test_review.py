from pathlib import Path

from tests.site import query, sales

WAREHOUSE = ".pytheas/warehouse.duckdb"


def test_a_table_goes_from_held_to_loaded_and_back(run):
    assert "8 files: 6 loaded, 1 held, 1 refused" in run("ingest", "drops")
    (held,) = run("review", "list", "--json")
    assert "deliveries.csv" in run("review", "list")
    assert "Doubt 1" in run("review", "show", held["id"])
    assert "no doubt 1 with an answer 9" in run("review", "accept", held["id"], "--answer", "1=9", status=1)
    assert "no column nope" in run("review", "accept", held["id"], "--rename", "nope=x", status=1)
    assert "0 still held" in run("review", "accept", held["id"], "--date-order", "dmy", "--as", "ops")
    assert run("ingest", "drops", "--json")[0]["state"] == "loaded"
    assert str(query(WAREHOUSE, "SELECT delivered_on FROM larkfield.deliveries ORDER BY _row")[0][0]) == "2026-02-03"

    assert "ops" in run("status", "deliveries.csv")
    assert "1 still held" in run("review", "undo", 1)
    run("review", "reject", held["id"])
    run("retry")
    assert query(WAREHOUSE, "SELECT count(*) FROM larkfield.deliveries") == [(0,)]


def test_accept_all_answers_doubts_that_follow_from_others(run):
    Path("drops/shop").mkdir()
    Path("drops/shop/sales_1.csv").write_text(sales(range(20)))
    Path("drops/shop/sales_2.csv").write_text(sales(range(40), "Order,Date,Item,Value"))
    run("ingest", "drops")
    assert "1 still held" in run("review", "accept", "--all")
    assert [each["cause"] for each in run("review", "list", "--json")] == ["date_order"]
    run("ingest", "drops")
    assert query(WAREHOUSE, "SELECT count(amount) FROM shop.sales") == [(40,)]


def test_accept_says_what_it_decided_and_can_take_a_runner_up(run, monkeypatch):
    monkeypatch.setenv("PYTHEAS_THRESHOLD", "1")
    Path("drops/tally.csv").write_text("North,South\nEast,West\nUp,Down\nLeft,Right\n")
    run("ingest", "drops")
    held = {Path(each["file"]).name: each for each in run("review", "list", "--json")}
    assert "Recorded decision 1: Day first." in run("review", "accept", held["deliveries.csv"]["id"], "--answer", "1=2")

    tally = held["tally.csv"]
    assert "Runner-up 1" in run("review", "show", tally["id"])
    assert "no runner-up 9" in run("review", "accept", tally["id"], "--runner-up", 9, status=1)
    assert "Marked" in run("review", "accept", tally["id"], "--runner-up", 1)
    run("ingest", "drops")
    (status,) = run("status", "tally.csv", "--json")
    assert status["state"] == "loaded"
    assert [(each["header"], each["body"]) for each in status["tables"]] != [(tally["header"], tally["body"])]


def test_tables_are_chosen_by_feed_or_cause_and_a_dry_run_only_tells(run):
    Path("drops/shop").mkdir()
    for number in (1, 2, 3):
        Path(f"drops/shop/sales_{number}.csv").write_text(sales(range(10 * number)))
    run("ingest", "drops")
    told = run("review", "accept", "--feed", "shop.*", "--dry-run")
    assert "shop.sales: 30 rows in, 10 out." in told and "the whole feed" in told and "settle 2 tables" in told
    assert len(run("review", "list", "--json")) == 3
    assert "no feed shop.sale." in run("review", "reject", "--feed", "shop.sale", status=1)

    assert "2 still held" in run("review", "reject", "--cause", "date_order")
    assert "0 still held" in run("review", "accept", "--cause", "overlap")
    assert "shop.sales: 10 rows removed and 30 added" in run("ingest", "drops")
    assert "shop.sales: 10 rows in, 30 out." in run("review", "undo", 2, "--dry-run")


def test_a_table_that_was_emptied_is_filled_and_reported(run):
    run("ingest", "drops")
    query(WAREHOUSE, "TRUNCATE larkfield.sales")
    told = run("ingest", "drops")
    assert "larkfield.sales was changed outside Pytheas" in told and "Nothing new" not in told
    assert query(WAREHOUSE, "SELECT count(*) FROM larkfield.sales") == [(36,)]
