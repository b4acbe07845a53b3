from tests.site import query


def test_operators_commands_carry_through_to_the_warehouse(run):
    def rows():
        return query(".pytheas/warehouse.duckdb", "SELECT count(*) FROM larkfield.sales")[0][0]

    run("ingest", "drops")
    assert "1 retracted" in run("retract", "sales_2026-01.csv")
    assert rows() == 24
    run("restore", "sales_2026-01.csv")
    run("reprocess", "larkfield/2026/*")
    assert rows() == 36
    # The table of library use has a column for each year, so it stays.
    assert "Pruned 9 files" in run("prune", "--older-than", 0)
    assert "was pruned" in run("reprocess", "larkfield/2026/*", status=1)
    run("retract", "sales_2026-01.csv")
    assert "was pruned" in run("restore", "sales_2026-01.csv", status=1)


def test_a_user_with_no_name_is_recorded_by_id(run, monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("os.getuid", lambda: 1_000_650_000)
    run("ingest", "drops")
    run("retract", "waste.csv")
    assert run("status", "waste.csv", "--json")[0]["decisions"][0]["who"] == "uid 1000650000"
