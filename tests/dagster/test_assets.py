import json

import dagster as dg
import pytest

from pytheas_core.errors import PytheasError
from pytheas_dagster import PytheasResource
from tests.dagster.samples import VISITS, accept_day_first
from tests.site import sales


def test_a_table_goes_from_held_to_accepted_to_loaded(site):
    site.run({"county/visits.csv": VISITS, "shop/sales_01.csv": sales(range(8)), "shop/empty.csv": ""})
    assert site.metadata("pytheas/drops")["new_files"] == 3
    discovered = site.metadata("pytheas/discovered_tables")
    assert (discovered["files"], discovered["tables"], discovered["refused"]) == (2, 2, 1)
    assert site.metadata("pytheas/accepted_tables")["rows"] == 8
    assert f"http://127.0.0.1:8765/tables/{site.held()[0].id}" in site.metadata("pytheas/review_queue")["tables"]
    assert site.query("SELECT * FROM information_schema.tables WHERE table_schema = 'county'") == []
    assert not site.tick().run_requests

    accept_day_first(site.workspace)
    assert site.tick().run_requests
    site.run()

    assert site.metadata("pytheas/review_queue")["held"] == 0
    assert site.query("SELECT branch, opened::text, visits, _group, _row FROM county.visits ORDER BY _row") == [
        ("Gull Point", "2024-02-03", 301, "Coast", 5),
        ("Saltmarsh", "2024-05-04", 782, "Coast", 6),
        ("Eastquay", "2024-01-06", 125, "Coast", 7),
        ("High Fell", "2024-08-07", 556, "Upland", 9),
        ("Cragside", "2024-10-09", 522, "Upland", 10),
        ("Heather Cross", "2024-12-11", 345, "Upland", 11),
    ]
    [(document,)] = site.query("SELECT document FROM _pytheas.csvw WHERE load IN (SELECT _load FROM county.visits)")
    csvw = json.loads(document)
    assert csvw["dc:title"] == "Branch openings"
    assert [column["name"] for column in csvw["tableSchema"]["columns"]][:3] == ["branch", "opened", "visits"]
    assert site.metadata("pytheas/county/visits")["csvw"] == csvw
    assert not site.tick().run_requests


def test_discovery_fans_out_in_batches_and_a_second_run_loads_nothing(site):
    site.configure(batch_size=2)
    run = site.run({f"shop/sales_{n:02}.csv": sales(range(n * 8, n * 8 + 8)) for n in range(5)})
    batches = [event.step_key.partition("[")[2] for event in run.get_step_success_events() if "[" in event.step_key]
    assert batches == ["1_2]", "3_4]", "5_5]"]
    assert site.metadata("pytheas/warehouse")["tables_loaded"] == 5

    again = site.run()
    assert site.metadata("pytheas/warehouse")["tables_loaded"] == 0
    assert dg.AssetKey(["pytheas", "shop", "sales"]) not in {each.asset_key for each in again.all_events}
    assert site.orders() == list(range(40))


def test_a_feed_that_cannot_load_fails_the_run_after_the_others_are_reported(site):
    site.home.mkdir()
    site.query("CREATE SCHEMA shop; CREATE TABLE shop.sales (mine int)")
    run = site.run({"shop/sales.csv": sales(range(8)), "depot/sales.csv": sales(range(8))}, raise_on_error=False)
    assert "shop.sales was not loaded" in run.failure_data_for_node("pytheas_load").error.message
    assert site.metadata("pytheas/depot/sales")["dagster/row_count"] == 8
    assert not site.check("pytheas/shop/sales", "row_accounting").passed


@pytest.mark.parametrize("reachable", [True, False])
def test_no_password_reaches_dagster(site, postgres, postgres_url, reachable, capfd):
    site.configure(catalog=postgres_url, warehouse=postgres_url if reachable else postgres.url("missing"))
    run = site.run({"shop/sales.csv": sales(range(8))}, raise_on_error=False)
    assert run.success == reachable
    snapshot = site.instance.get_job_snapshot(run.dagster_run.job_snapshot_id)
    stored = dg.serialize_value([run.dagster_run, snapshot, *site.instance.all_logs(run.run_id)])
    assert "postgresql://pytheas:***@" in stored
    assert postgres.password not in stored + "".join(capfd.readouterr())


def test_settings_may_be_variables_and_must_exist(site, monkeypatch):
    resource = PytheasResource(threshold=dg.EnvVar("GATE"))
    with pytest.raises(PytheasError, match="Set the environment variable GATE"):
        resource.workspace()
    monkeypatch.setenv("GATE", "0.8")
    assert resource.workspace().settings.threshold == 0.8
    with pytest.raises(PytheasError, match="no setting wharehouse"):
        PytheasResource(wharehouse="x")


def test_the_retraining_job_says_why_the_model_stays(site):
    [output] = [event for event in site.run(job="pytheas_retrain").all_events if event.is_successful_output]
    about = output.step_output_data.metadata
    assert about["takes_over"].value is False
    assert "Review more files" in about["reason"].value
