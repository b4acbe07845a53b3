import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline import operations
from pytheas_core.pipeline.ingest import process_pending
from pytheas_core.pipeline.register import Registered
from pytheas_core.pipeline.reports import feed_statuses
from pytheas_core.pipeline.reviewing import add_file
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings
from pytheas_dagster import PytheasComponent
from tests.site import query, sales


def test_two_scaffolded_components_live_in_one_project(site):
    with create_defs_folder_sandbox() as project:
        for name in ("vendors", "statistics"):
            project.scaffold_component(PytheasComponent, name, scaffold_params={"drops": f"incoming/{name}"})
            assert (project.project_root / "incoming" / name).is_dir()
        with project.build_all_defs() as defs:
            dg.Definitions.validate_loadable(defs)
            assert {"vendors_ingest", "statistics_ingest"} <= {job.name for job in defs.resolve_all_job_defs()}


def test_attributes_give_the_settings_and_the_translation(site):
    site.drop("shop/sales.csv", sales(range(8)))
    attributes = {
        "drops": {"shops": str(site.drops)},
        "settings": {"home": str(site.home), "threshold": 0.3, "routes": [{"glob": "shop/*", "table": "raw.orders"}]},
        "cron": "0 6 * * *",
        "translation": {"key": "{{ data.schema or 'intake' }}/{{ data.table }}", "owners": ["team:data"]},
    }
    with create_defs_folder_sandbox() as project:
        contents = {"type": "pytheas_dagster.PytheasComponent", "attributes": attributes}
        path = project.scaffold_component(PytheasComponent, defs_yaml_contents=contents)
        with project.load_component_and_build_defs(path) as (_, defs):
            defs.resolve_job_def("pytheas_ingest").execute_in_process(instance=site.instance)
            assert defs.resolve_schedule_def("pytheas_schedule").cron_schedule == "0 6 * * *"
        with project.load_component_and_build_defs(path) as (_, defs):
            feed = defs.resolve_asset_graph().get(dg.AssetKey(["raw", "orders"]))
    assert feed.owners == ["team:data"]
    assert feed.parent_keys == {dg.AssetKey(["intake", "shops_drops"]), dg.AssetKey(["intake", "warehouse"])}
    assert site.metadata("raw/orders")["dagster/row_count"] == 8


@pytest.mark.parametrize(
    "attributes",
    [
        {"settings": {"warehouse": "{{ env.NO_SUCH }}"}},
        {"settings": {"warehouse": "{{ env.NO_SUCH }}/warehouse.duckdb"}},
        {"drops": "{{ env.NO_SUCH }}"},
        {"drops": {"shops": "{{ env.NO_SUCH }}/shops"}},
    ],
)
def test_a_missing_variable_is_named_and_does_not_mean_the_default(site, attributes):
    site.drop("shop/sales.csv", sales(range(8)))
    attributes = {"drops": str(site.drops), **attributes}
    with create_defs_folder_sandbox() as project:
        contents = {"type": "pytheas_dagster.PytheasComponent", "attributes": attributes}
        path = project.scaffold_component(PytheasComponent, defs_yaml_contents=contents)
        with (
            project.load_component_and_build_defs(path) as (_, defs),
            pytest.raises(Unavailable, match="variable NO_SUCH,"),
        ):
            defs.resolve_job_def("pytheas_ingest").execute_in_process(instance=site.instance)


@pytest.fixture
def run_one_of_two(site):
    """Runs one of two components that have the default catalog and a warehouse each."""
    with create_defs_folder_sandbox() as project:
        for name in ("north", "south"):
            (site.drops / name).mkdir()
            settings = {"warehouse": f"{name}.duckdb", "settle_seconds": 0, "workers": 0}
            settings["routes"] = [{"glob": "*fees*", "table": f"{name}_office.fees"}]
            attributes = {"name": name, "drops": str(site.drops / name), "settings": settings}
            contents = {"type": "pytheas_dagster.PytheasComponent", "attributes": attributes}
            project.scaffold_component(PytheasComponent, name, defs_yaml_contents=contents)

        def run(name, **options):
            with project.build_all_defs() as defs:
                job = defs.resolve_job_def(f"{name}_ingest")
                return job.execute_in_process(instance=site.instance, raise_on_error=False, **options)

        yield run


def tables_in(name):
    found = query(f"{name}.duckdb", "SELECT schema_name || '.' || table_name FROM duckdb_tables()")
    return {table for (table,) in found if not table.startswith("_")}


def test_components_with_a_warehouse_each_load_only_their_own_feeds(site, run_one_of_two):
    site.drop("north/shop/sales.csv", sales(range(8)))
    site.drop("south/depot/sales.csv", sales(range(9)))
    site.drop("south/fees.csv", sales(range(10)))
    # The south's files are registered, and wait for discovery, when the north runs.
    run_one_of_two("south", asset_selection=[dg.AssetKey(["south", "drops"])])
    for name in ("north", "south", "north", "south"):
        assert run_one_of_two(name).success
    assert (tables_in("north"), tables_in("south")) == ({"shop.sales"}, {"depot.sales", "south_office.fees"})
    reported = {key.to_user_string() for key in site.instance.get_asset_keys() if len(key.path) == 3}
    assert reported == {"north/shop/sales", "south/depot/sales", "south/south_office/fees"}

    # Nor does the command line mix them.
    with Workspace(Settings.load(warehouse="north.duckdb")) as workspace:
        assert not process_pending(workspace, Registered()).errors
    assert tables_in("north") == {"shop.sales"}


def test_a_feed_with_files_for_two_warehouses_is_refused_until_one_side_leaves(site, run_one_of_two):
    site.drop("north/shop/sales_1.csv", sales(range(8)))
    site.drop("south/shop/sales_2.csv", sales(range(8, 16)))
    assert run_one_of_two("north").success
    for name in ("south", "north"):
        assert "It also has files from" in run_one_of_two(name).failure_data_for_node(f"{name}_load").error.message
    assert not site.instance.get_latest_materialization_event(dg.AssetKey(["south", "shop", "sales"]))

    with Workspace(Settings.load()) as workspace:
        operations.retract(workspace, ["sales_2.csv"], "operator")
    assert run_one_of_two("north").success and run_one_of_two("south").success
    assert (tables_in("south"), query("north.duckdb", "SELECT count(*) FROM shop.sales")) == (set(), [(8,)])


@pytest.mark.parametrize("catalog", ["sqlite", "postgresql"])
def test_a_file_that_is_added_by_hand_goes_with_its_feed(site, run_one_of_two, catalog, request, monkeypatch):
    if catalog == "postgresql":
        monkeypatch.setenv("PYTHEAS_CATALOG", request.getfixturevalue("postgres_url"))
    site.drop("north/shop/sales_1.csv", sales(range(8)))
    run_one_of_two("north")
    with Workspace(Settings.load(workers=0, warehouse="south.duckdb")) as workspace:
        add_file(workspace, feed_statuses(workspace)[0].id, "sales_2.csv", [sales(range(8, 16)).encode()])
        assert not process_pending(workspace, Registered()).errors
    assert run_one_of_two("south").success and run_one_of_two("north").success
    assert (tables_in("south"), query("north.duckdb", "SELECT count(*) FROM shop.sales")) == (set(), [(16,)])
