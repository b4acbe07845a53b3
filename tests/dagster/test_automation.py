import time
from types import SimpleNamespace

import dagster as dg
import pytest

from pytheas_core.pipeline.decisions import ReviewRequest, decide, settle
from pytheas_dagster import PytheasResource, automation, workers
from tests.dagster.samples import VISITS
from tests.site import sales


@pytest.fixture
def skip_ahead(monkeypatch):
    return lambda seconds: monkeypatch.setattr(automation, "time", SimpleNamespace(time=lambda: time.time() + seconds))


def test_many_files_make_one_request_and_the_tick_reads_none(site):
    assert site.tick().skip_message == "Nothing new."
    for number in range(1200):
        site.drop(f"shop/sales_{number}.csv", "")
    tick = site.tick()
    assert len(tick.run_requests) == 1
    assert len(tick.cursor) < 200
    assert not (site.home / "store").exists()


def test_a_run_under_way_holds_back_the_next_until_it_falls_silent(site, skip_ahead):
    site.drop("shop/sales.csv", sales(range(8)))
    job = site.defs().resolve_job_def("pytheas_ingest")
    run = site.instance.create_run_for_job(job, status=dg.DagsterRunStatus.STARTED)
    site.instance.report_engine_event("Working.", run)
    assert "under way" in site.tick().skip_message
    skip_ahead(16 * 60)
    assert site.tick().run_requests


def test_work_that_a_run_left_is_tried_again_ever_more_slowly(site, skip_ahead):
    site.drop("shop/sales_01.csv", sales(range(8)))
    assert site.tick().run_requests
    assert "Trying again" in site.tick().skip_message
    skip_ahead(31)
    assert site.tick().run_requests
    skip_ahead(62)
    assert "Trying again" in site.tick().skip_message
    site.drop("shop/sales_02.csv", sales(range(8, 16)))
    assert site.tick().run_requests


def test_a_rejection_that_the_review_app_settled_refreshes_the_queue(site):
    site.run({"county/visits.csv": VISITS})
    decide(site.workspace, [ReviewRequest(table=site.held()[0].id, reject=True)], "reviewer")
    settle(site.workspace)
    assert site.tick().run_requests
    site.run()
    assert site.metadata("pytheas/review_queue")["held"] == 0
    assert site.tick().skip_message == "Nothing new."


def test_a_location_that_is_away_does_not_stop_the_others(site):
    site.options["drops"] = {"here": site.drops, "away": site.home / "unmounted"}
    site.drop("shop/sales.csv", sales(range(8)))
    [request] = site.tick().run_requests
    site.run(asset_selection=request.asset_selection)
    assert site.orders() == list(range(8))
    with pytest.raises(dg.Failure, match="unmounted does not exist"):
        site.tick()


def test_a_cron_takes_the_place_of_the_sensor(site):
    site.options["cron"] = "0 6 * * *"
    defs = site.defs()
    schedule = defs.resolve_schedule_def("pytheas_schedule")
    assert (schedule.cron_schedule, schedule.default_status) == ("0 6 * * *", dg.DefaultScheduleStatus.RUNNING)
    assert defs.resolve_sensor_def("pytheas_sensor").default_status == dg.DefaultSensorStatus.STOPPED
    assert defs.resolve_schedule_def("pytheas_checks_schedule").default_status == dg.DefaultScheduleStatus.RUNNING

    def requests():
        with dg.instance_for_test() as instance:
            repository = defs.get_repository_def()
            context = dg.build_schedule_context(instance, resources=defs.resources, repository_def=repository)
            return schedule.evaluate_tick(context).run_requests

    assert not requests()
    site.drop("shop/sales.csv", sales(range(8)))
    assert len(requests()) == 1


def test_no_run_goes_to_other_machines_with_a_default_home(site):
    site.drop("shop/sales.csv", sales(range(8)))
    site.options = {"executor": workers.executor, "resource": PytheasResource(catalog="shared.sqlite")}
    with pytest.raises(dg.Failure, match="PYTHEAS_STORE"):
        site.tick()
    site.options["executor"] = dg.multiprocess_executor
    assert site.tick().run_requests
