import dagster as dg
import pytest
from dagster.components.testing import create_defs_folder_sandbox

from pytheas_core.errors import Unavailable
from pytheas_dagster import PytheasComponent
from tests.site import sales


def test_two_scaffolded_components_live_in_one_project(site):
    with create_defs_folder_sandbox() as project:
        for name in ("vendors", "statistics"):
            project.scaffold_component(PytheasComponent, name, scaffold_params={"drops": f"incoming/{name}"})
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


def test_a_missing_variable_does_not_mean_the_default_warehouse(site):
    site.drop("shop/sales.csv", sales(range(8)))
    attributes = {"drops": str(site.drops), "settings": {"warehouse": "{{ env.NO_SUCH_VARIABLE }}"}}
    with create_defs_folder_sandbox() as project:
        contents = {"type": "pytheas_dagster.PytheasComponent", "attributes": attributes}
        path = project.scaffold_component(PytheasComponent, defs_yaml_contents=contents)
        with project.load_component_and_build_defs(path) as (_, defs), pytest.raises(Unavailable, match="WAREHOUSE"):
            defs.resolve_job_def("pytheas_ingest").execute_in_process(instance=site.instance)
