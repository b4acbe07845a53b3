"""`dagster dev` on PostgreSQL, which nobody touches but to look."""

import os

import dagster as dg
import pytest
from playwright.sync_api import expect, sync_playwright

from pytheas_core.pipeline.operations import acknowledge
from pytheas_dagster.graph import ask_webserver
from tests.dagster.processes import dagster_home, eventually, running
from tests.dagster.samples import VISITS, accept_day_first
from tests.receiver import receiving
from tests.servers import free_port
from tests.site import Site, sales

pytestmark = pytest.mark.system

DEFINITIONS = """
import dagster as dg
from pytheas_dagster import pytheas_definitions

SALES = dg.AssetKey(["pytheas", "shop", "sales"])

@dg.asset(deps=[SALES], group_name="pytheas", automation_condition=dg.AutomationCondition.eager())
def revenue_report():
    pass

eager = dg.AutomationConditionSensorDefinition(
    "eager", target=[revenue_report], minimum_interval_seconds=3, default_status=dg.DefaultSensorStatus.RUNNING
)
defs = dg.Definitions.merge(
    dg.Definitions([revenue_report], sensors=[eager]), pytheas_definitions(dg.EnvVar("DROPS"), sensor_seconds=3)
)
"""
MARKUP = "![x](/x.png) <b>bold</b> a|b"


def test_a_dropped_file_is_loaded_and_drawn_and_a_held_one_once_accepted(tmp_path, postgres_url, program, monkeypatch):
    monkeypatch.setenv("DAGSTER_POSTGRES_URL", postgres_url)
    monkeypatch.setenv("DAGSTER_HOME", str(dagster_home(tmp_path / "dagster")))
    (tmp_path / "shop.py").write_text(DEFINITIONS)
    port = free_port()
    with (
        receiving() as chat,
        Site(tmp_path, catalog=postgres_url, warehouse=postgres_url) as site,
        dg.DagsterInstance.from_config(os.environ["DAGSTER_HOME"]) as instance,
        running(
            tmp_path,
            *("dagster", "dev", "-m", "shop", "-h", "127.0.0.1", "-p", port),
            DROPS=site.drops,
            PYTHEAS_CATALOG=postgres_url,
            PYTHEAS_WAREHOUSE=postgres_url,
            PYTHEAS_HOME=site.home,
            PYTHEAS_THRESHOLD=0.3,
            PYTHEAS_NOTIFY=f"json://{chat.address}",
            OPENLINEAGE_URL=f"http://{chat.address}",
        ),
    ):

        def materialized(*key):
            return eventually(lambda: instance.get_latest_materialization_event(dg.AssetKey(key)))

        def has_drifted():
            key = dg.AssetCheckKey(dg.AssetKey(["pytheas", "shop", "sales"]), "drift")
            result = instance.get_latest_asset_check_evaluation_record(key).evaluation
            return not result.passed if isinstance(result, dg.AssetCheckEvaluation) else None

        def ticks():
            states = instance.all_instigator_state()
            return [tick for each in states for tick in instance.get_ticks(each.instigator_origin_id, each.selector_id)]

        eventually(lambda: any(tick.skip_reason == "Nothing new." for tick in ticks()))
        eventually(lambda: any(tick.instigator_name == "eager" and tick.end_timestamp for tick in ticks()))
        site.drop("county/visits.csv", VISITS)
        site.drop("shop/sales.csv", sales(range(8)).replace("Hinge", MARKUP))
        materialized("revenue_report")
        assert site.orders() == list(range(8))
        eventually(lambda: "Asked for a reload" in str([tick.skip_reason for tick in ticks()]))
        look(f"http://127.0.0.1:{port}", program("chromium"), site.held()[0].id, tmp_path / "lineage.png")

        accept_day_first(site.workspace)
        materialized("pytheas", "county", "visits")
        assert site.query("SELECT count(*) FROM county.visits") == [(6,)]

        # An acknowledgement starts no run, so only the status sensor can report it.
        site.drop("shop/sales_2.csv", sales(range(8, 16), "Order,Date,Item,Amount,Shop", lambda row: [*row, "Quay"]))
        eventually(lambda: has_drifted() and all(run.is_finished for run in instance.get_runs()))
        acknowledge(site.workspace, ["shop.sales"], "operator")
        eventually(lambda: has_drifted() is False)
        assert [post["title"] for post in chat.posts if "title" in post] == ["Pytheas: 1 held table"]
        assert [post.get("eventType") for post in chat.posts].count("COMPLETE") == 3
        assert not instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
        assert site.query("SELECT count(*) FROM public.runs")[0][0] >= 3

        # The other way to a reload, for deployments with no code server.
        ask_webserver(f"http://127.0.0.1:{port}/", "shop")
        with pytest.raises(dg.Failure, match="could not reload elsewhere"):
            ask_webserver(f"http://127.0.0.1:{port}", "elsewhere")


def look(url, chromium, held, screenshot):
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium) as browser:
        page = browser.new_page(viewport={"width": 1700, "height": 900})
        page.route(lambda address: not address.startswith(url), lambda route: route.abort())
        page.add_init_script("localStorage.setItem('communityNux', '1')")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)

        # The feed's direct neighbours: its source on one side, and the user's asset on the other.
        page.goto(f"{url}/assets/pytheas/shop/sales?view=lineage&lineageScope=neighbors")
        for name in ("drops", "warehouse", "sales", "revenue_report"):
            expect(page.locator("foreignObject").get_by_text(name, exact=True)).to_be_visible()

        expect(page.locator("foreignObject").get_by_text("Materialized", exact=True)).to_have_count(4)
        page.screenshot(path=screenshot)
        page.goto(f"{url}/assets/pytheas/shop/sales")
        for text in ("Row count", "amount", "decimal", "confidence", "csvw", "column_sources"):
            expect(page.get_by_text(text, exact=True).first).to_be_visible()
        expect(page.get_by_role("cell", name=MARKUP, exact=True).first).to_be_visible()
        page.get_by_role("columnheader", name="_load", exact=True).first.scroll_into_view_if_needed()
        page.screenshot(path=screenshot.with_name("feed.png"))

        page.goto(f"{url}/assets/pytheas/review_queue")
        link = page.get_by_role("link", name=f"Table {held}")
        expect(link).to_have_attribute("href", f"http://127.0.0.1:8765/tables/{held}")
