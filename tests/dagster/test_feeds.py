import re

import dagster as dg
import pytest

from pytheas_core.pipeline.operations import acknowledge
from pytheas_dagster import PytheasResource, PytheasTranslator, pytheas_definitions
from tests.dagster.samples import VISITS
from tests.site import sales

SALES = dg.AssetKey(["pytheas", "shop", "sales"])


def parents(defs):
    graph = defs.resolve_asset_graph()
    return {node.key.to_user_string(): {key.to_user_string() for key in node.parent_keys} for node in graph.asset_nodes}


def test_a_feed_is_a_node_that_says_where_its_rows_came_from(site):
    site.run({"shop/sales_01.csv": sales(range(8)), "shop/sales_02.csv": "February\n\n" + sales(range(8, 20))})
    assert parents(site.defs())["pytheas/shop/sales"] == {"pytheas/drops", "pytheas/warehouse"}
    feed = site.metadata("pytheas/shop/sales")
    assert (feed["dagster/table_name"], feed["dagster/row_count"], feed["tables"]) == ("shop.sales", 20, 2)
    columns = feed["dagster/column_schema"].columns
    assert [(column.name, column.type) for column in columns[:2]] == [("order", "text"), ("date", "date")]
    assert [column.name for column in columns] == [row[0] for row in site.query("DESCRIBE shop.sales")]
    [source] = feed["dagster/column_lineage"].deps_by_column["amount"]
    assert source == dg.TableColumnDep(dg.AssetKey(["pytheas", "drops"]), "Amount")
    assert re.search(r"\| shop/sales_02.csv \| Passed at [\d.]+ \| 12 \(4 to 15\) \|", feed["files"])
    assert "| A-0008 | 2026-01-09 | Bracket | 8.25 | 4 |" in feed["preview"]
    assert 0.3 < feed["confidence"] <= 1


def test_the_files_of_a_feed_start_with_the_one_just_loaded_and_count_the_rest(site):
    sure = VISITS.replace("/02/", "/20/").replace("03/20", "20/03")
    site.configure(routes=[{"glob": "county/visits_first.csv", "table": "county.visits", "threshold": 1}])
    later = {f"county/visits_{year}.csv": sure.replace("2024", str(year)) for year in range(1960, 2012)}
    site.run({"county/visits_first.csv": sure, **later})
    site.answer()
    site.run()
    feed = site.metadata("pytheas/county/visits")
    [(load,)] = site.query("SELECT DISTINCT _load FROM county.visits WHERE _file = 'county/visits_first.csv'")
    first, second, *_, rest = feed["files"].splitlines()[2:]
    assert re.match(rf"\| \[{load}\]\(.*\) \| .*\d\d:\d\d UTC.* \| county/visits_first.csv .* by tester ", first)
    assert "| Passed at " in second and rest == "and 3 more"
    assert feed["last_loaded"] == "county/visits_first.csv" and "2024-03-20" in feed["preview"]


def test_a_feed_triggers_what_depends_on_it_whoever_loads_it(site):
    @dg.asset(deps=[SALES], automation_condition=dg.AutomationCondition.eager())
    def report():
        pass

    def requested():
        nonlocal cursor
        defs = dg.Definitions.merge(site.defs(), dg.Definitions([report]))
        result = dg.evaluate_automation_conditions(defs, site.instance, cursor=cursor)
        cursor = result.cursor
        return result.total_requested

    cursor = None
    assert requested() == 0
    site.run({"shop/sales_01.csv": sales(range(8))})
    assert requested() == 1
    site.run({"depot/sales_01.csv": sales(range(8))})
    assert requested() == 0

    site.ingest({"shop/sales_02.csv": sales(range(8, 16))})
    assert site.tick().run_requests
    site.run()
    assert requested() == 1
    assert site.metadata("pytheas/shop/sales")["dagster/row_count"] == 16


def test_a_declared_table_is_drawn_before_its_first_file_and_its_rules_are_a_check(site):
    def declare(on_invalid):
        columns = {
            "order": "text",
            "total": {"type": "decimal", "max": 20, "aliases": ["Amount"], "description": "Paid"},
        }
        table = {"columns": columns, "on_invalid": on_invalid, "description": "Every order"}
        site.configure(routes=[{"glob": "*", "table": "shop.sales"}], tables={"shop.sales": table})

    declare("hold")
    node = site.defs().resolve_asset_graph().get(SALES)
    total = node.metadata["dagster/column_schema"].columns[1]
    assert (node.description, total.name, total.description, total.constraints.other) == (
        "Every order",
        "total",
        "Paid",
        ["max 20"],
    )
    assert dg.AssetCheckKey(SALES, "rules") in node.check_keys and not site.home.exists()
    assert site.run(job="pytheas_checks").success and site.tick().skip_message == "Nothing new."

    site.run({"sales_1.csv": sales(range(8))})
    assert site.failing() == set()
    assert "| total | decimal |  | Amount |" in site.metadata("pytheas/shop/sales")["column_sources"]
    site.run({"sales_2.csv": sales(range(14, 22))})
    assert site.failing() == {"sales rules", "sales confidence"}
    site.answer("as null")
    site.tick("pytheas_status")
    assert site.failing() == set()

    declare("null")
    site.run({"sales_3.csv": sales(range(30, 38))})
    assert (
        "total has 8 invalid values, loaded as null"
        in site.check("pytheas/shop/sales", "rules").metadata["faults"].value
    )
    acknowledge(site.workspace, ["shop.sales"], "operator")
    site.tick("pytheas_status")
    assert site.failing() == set()


def test_a_translator_moves_assets_and_their_edges(site):
    class Mine(PytheasTranslator):
        def get_asset_spec(self, data):
            key = ["raw", data.table] if data.kind == "feed" else ["intake", data.name]
            return data.spec.replace_attributes(key=key, group_name="raw", owners=["team:data"], tags={"tier": "1"})

    site.options["translator"] = Mine()
    site.run({"shop/sales.csv": sales(range(8)), "depot/sales.csv": sales(range(9))})
    graph = parents(site.defs())
    assert graph["raw/sales"] == {"intake/drops", "intake/warehouse"}
    assert graph["intake/discovered_tables"] == {"intake/drops"}
    for spec in site.defs().resolve_all_asset_specs():
        assert (spec.group_name, spec.owners, spec.tags["tier"]) == ("raw", ["team:data"], "1")
    assert site.metadata("raw/sales")["dagster/row_count"] == 8
    # The second feed to ask for a key keeps its own.
    assert site.metadata("pytheas/depot/sales")["dagster/row_count"] == 9


def test_no_file_name_takes_the_code_location_down(site):
    names = ["pytheas/warehouse.csv", "drops.csv", "東京/売上.csv", "a_b/c.csv", "a/b_c.csv", "in/class.csv"]
    site.run(dict.fromkeys(names, sales(range(8))))
    dg.Definitions.validate_loadable(site.defs())
    assert site.metadata("pytheas/東京/売上")["dagster/row_count"] == 8
    assert len(site.run(job="pytheas_checks").get_asset_check_evaluations()) == 2 + 4 * len(names)


def test_several_locations_in_one_call_or_in_several(site):
    site.drop("north/shop/sales.csv", sales(range(8)))
    site.drop("north_2/depot/sales.csv", sales(range(8)))
    drops = {"north": site.drops / "north", "south": site.drops / "north_2"}
    site.options["drops"] = drops
    site.run()
    graph = parents(site.defs())
    assert graph["pytheas/discovered_tables"] == {"pytheas/north_drops", "pytheas/south_drops"}
    assert graph["pytheas/shop/sales"] == {"pytheas/north_drops", "pytheas/warehouse"}

    apart = (pytheas_definitions(url, PytheasResource(home=site.home), name=name) for name, url in drops.items())
    merged = dg.Definitions.merge(*apart)
    dg.Definitions.validate_loadable(merged)
    assert {key for key in parents(merged) if key.endswith("sales")} == {"north/shop/sales", "south/depot/sales"}


def test_definitions_load_without_a_catalog_and_create_none(site, postgres):
    assert len(parents(site.defs())) == 5
    assert not site.home.exists()
    site.options["resource"] = PytheasResource(catalog=postgres.url("missing"))
    assert len(parents(site.defs())) == 5


def test_a_feed_that_cannot_be_drawn_fails_the_tick(site):
    before = site.defs()
    site.run({"shop/sales.csv": sales(range(8))})
    with pytest.raises(dg.Failure, match="webserver_url"):
        site.tick("pytheas_graph", before)
    assert site.tick("pytheas_graph").skip_message == "Every feed is drawn."
