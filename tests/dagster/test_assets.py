import json

import duckdb

from pytheas_core.pipeline.decisions import Ruling, decide
from pytheas_core.pipeline.status import held_tables
from tests.dagster.samples import VISITS, sales


def query(site, sql):
    with duckdb.connect(site.home / "warehouse.duckdb", read_only=True) as warehouse:
        return warehouse.execute(sql).fetchall()


def test_a_table_goes_from_held_to_accepted_to_loaded(site):
    site.drop("county/visits.csv", VISITS)
    site.drop("shop/sales_01.csv", sales(1))
    site.drop("shop/empty.csv", "")
    assert site.tick().run_requests
    site.run()
    assert site.metadata("pytheas/drops")["new_files"] == 3
    discovered = site.metadata("pytheas/discovered_tables")
    assert (discovered["files"], discovered["tables"], discovered["refused"]) == (2, 2, 1)
    assert site.metadata("pytheas/accepted_tables")["rows"] == 8
    assert query(site, "SELECT * FROM information_schema.tables WHERE table_schema = 'county'") == []
    assert not site.tick().run_requests

    with site.resource.workspace() as workspace:
        [(_, table)] = held_tables(workspace)
        assert f"http://127.0.0.1:8765/tables/{table.id}" in site.metadata("pytheas/review_queue")["tables"]
        day_first = next(
            n for n, option in enumerate(table.reading.doubts[0].options) if "day f" in option.label.lower()
        )
        decide(workspace, [Ruling(table=table.id, choices={0: day_first})], "reviewer")
    assert site.tick().run_requests
    site.run()

    assert site.metadata("pytheas/review_queue")["held"] == 0
    rows = query(site, "SELECT branch, opened::text, visits, _group, _row FROM county.visits ORDER BY _row")
    assert rows == [
        ("Gull Point", "2024-02-03", 301, "Coast", 5),
        ("Saltmarsh", "2024-05-04", 782, "Coast", 6),
        ("Eastquay", "2024-01-06", 125, "Coast", 7),
        ("High Fell", "2024-08-07", 556, "Upland", 9),
        ("Cragside", "2024-10-09", 522, "Upland", 10),
        ("Heather Cross", "2024-12-11", 345, "Upland", 11),
    ]
    [(document,)] = query(site, "SELECT document FROM _pytheas.csvw WHERE load IN (SELECT _load FROM county.visits)")
    csvw = json.loads(document)
    assert csvw["dc:title"] == "Branch openings"
    assert [column["name"] for column in csvw["tableSchema"]["columns"]][:3] == ["branch", "opened", "visits"]
    assert "reviewer" in document

    site.run()
    assert site.metadata("pytheas/warehouse")["tables_loaded"] == 0
    assert not site.tick().run_requests
