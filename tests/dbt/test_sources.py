"""`pytheas dbt sources`, and a real dbt project on them under dagster-dbt and Dagster's daemon."""

import json
import os
import subprocess

import dagster as dg
import pytest
import yaml
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from tests.dagster.processes import eventually, running
from tests.dagster.samples import VISITS
from tests.side_environments import side_python
from tests.site import query, sales

TEMPLATE = "{{ env_var('NO_SUCH_VARIABLE') }} <b>"
DEFINITIONS = """
import dagster as dg
from dagster_dbt import DagsterDbtTranslator, DbtCliResource, dbt_assets
from pytheas_dagster import pytheas_definitions

class Eager(DagsterDbtTranslator):
    def get_automation_condition(self, properties):
        return dg.AutomationCondition.eager()

@dbt_assets(manifest="target/manifest.json", dagster_dbt_translator=Eager())
def models(context: dg.AssetExecutionContext, dbt: DbtCliResource):
    yield from dbt.cli(["build"], context=context).stream()

eager = dg.AutomationConditionSensorDefinition(
    "eager", target=[models], minimum_interval_seconds=3, default_status=dg.DefaultSensorStatus.RUNNING
)
defs = dg.Definitions.merge(
    dg.Definitions([models], sensors=[eager], resources={"dbt": DbtCliResource(".")}, executor=dg.in_process_executor),
    pytheas_definitions(dg.EnvVar("DROPS"), sensor_seconds=3),
)
"""


def write_sources(site, *options):
    return CliRunner().invoke(pytheas, ["dbt", "sources", "--home", str(site.home), *map(str, options)])


def test_the_sources_describe_the_loaded_tables_as_they_are(site, monkeypatch):
    site.ingest({"shop/sales.csv": "Till receipts\n\n" + sales(range(8)), "county/visits.csv": VISITS})
    monkeypatch.setenv("PYTHEAS_QUIET_HOURS", "36")
    [source] = yaml.safe_load(write_sources(site, "--out", "-", "--name", "vendors").stdout)["sources"]
    [table] = source["tables"]
    assert (source["name"], table["name"]) == ("shop", "sales")
    assert table["description"].startswith("Till receipts")
    assert table["config"]["meta"]["dagster"]["asset_key"] == ["vendors", "shop", "sales"]
    assert table["config"]["freshness"] == {"warn_after": {"count": 36, "period": "hour"}}
    assert site.query(table["config"]["loaded_at_query"].replace("max(", "count(")) == [(1,)]
    casts = ", ".join(f'NULL::{column["data_type"]} AS "{column["name"]}"' for column in table["columns"])
    assert [row[:2] for row in site.query(f"DESCRIBE SELECT {casts}")] == [
        row[:2] for row in site.query("DESCRIBE shop.sales")
    ]


def test_a_schema_with_the_name_of_the_duckdb_file_is_found_where_it_is_kept(site, tmp_path):
    site.configure(warehouse=str(file := tmp_path / "shop.duckdb"))
    site.ingest({"shop/sales.csv": sales(range(8))})
    [source] = yaml.safe_load(write_sources(site, "--out", "-", "--warehouse", file).stdout)["sources"]
    assert site.query(f"SELECT count(*) FROM shop.{source['schema']}.sales") == [(8,)]


def test_only_a_file_that_it_wrote_is_replaced(site, tmp_path):
    site.ingest({"shop/sales.csv": sales(range(8))})
    for _ in range(2):
        assert "Wrote 1 table" in write_sources(site, "--out", tmp_path / "models").output
    (own := tmp_path / "models" / "sources.yml").write_text("version: 2\n")
    assert write_sources(site, "--out", own).exit_code == 1
    assert own.read_text() == "version: 2\n"


@pytest.mark.system
def test_a_model_runs_by_itself_when_a_file_comes(site, tmp_path, monkeypatch):
    python, project, warehouse = side_python("dbt"), tmp_path / "project", site.home / "warehouse.duckdb"
    site.ingest(
        {"shop/sales_1.csv": sales(range(8)), "select/order.csv": sales(range(8), f"Order,Date,Item,{TEMPLATE}")}
    )
    output = {"type": "duckdb", "path": str(warehouse), "retries": {"connect_attempts": 8}}
    files = {
        "dbt_project.yml": json.dumps(
            {"name": "shop", "profile": "shop", "flags": {"send_anonymous_usage_stats": False}}
        ),
        "profiles.yml": json.dumps({"shop": {"target": "test", "outputs": {"test": output}}}),
        "models/takings.sql": "{{ config(materialized='table') }} select count(*) from {{ source('shop', 'sales') }}",
        "definitions.py": DEFINITIONS,
        "dagster.yaml": "telemetry: {enabled: false}",
    }
    assert write_sources(site, "--out", project / "models").exit_code == 0
    for path, text in files.items():
        (project / path).write_text(text)
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("DBT_VERSION_CHECK", "false")
    monkeypatch.setenv("PATH", str(python.parent), prepend=os.pathsep)

    subprocess.run(["dbt", "--warn-error", "source", "freshness"], cwd=project, check=True)
    assert [each["status"] for each in json.loads((project / "target/sources.json").read_text())["results"]] == [
        "pass"
    ] * 2
    columns = json.loads((project / "target/manifest.json").read_text())["sources"]["source.shop.select.order"][
        "columns"
    ]
    assert any("NO_SUCH_VARIABLE" in column["description"] for column in columns.values())

    daemon = ("dagster._daemon", "run", "-f", "definitions.py")
    environment = {"DAGSTER_HOME": project, "DROPS": site.drops, "PYTHEAS_HOME": site.home}
    with (
        dg.DagsterInstance.from_config(str(project)) as instance,
        running(project, *daemon, python=python, **environment),
    ):

        def materializations(*key):
            assert not instance.get_runs(dg.RunsFilter(statuses=[dg.DagsterRunStatus.FAILURE]))
            return instance.fetch_materializations(dg.AssetKey(key), 10).records

        def is_watching():
            states = [each for each in instance.all_instigator_state() if each.instigator_name == "eager"]
            ticks = (
                tick for each in states for tick in instance.get_ticks(each.instigator_origin_id, each.selector_id)
            )
            return any(tick.end_timestamp for tick in ticks)

        def has_followed_the_feed():
            feed, model = materializations("pytheas", "shop", "sales"), materializations("takings")
            is_whole = feed and feed[0].asset_materialization.metadata["dagster/row_count"].value == 20
            is_idle = all(run.is_finished for run in instance.get_runs())
            return is_whole and model and model[0].timestamp > feed[0].timestamp and is_idle

        eventually(is_watching, 900)
        site.drop("shop/sales_2.csv", sales(range(8, 20)))
        eventually(has_followed_the_feed, 900)
    assert query(str(warehouse), "FROM takings") == [(20,)]
