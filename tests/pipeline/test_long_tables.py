import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.pipeline import operations
from pytheas_core.settings import Settings
from tests.facts.reports import report

ROCK = {"name": "rock_type", "arguments": {"sample": ["KV-*"], "rock": ["basalt", "gneiss"]}}
SAMPLES = """Major elements
The Korvik quarry is cut into gneiss.

Sample,Location,SiO2,MgO
KV-1,Korvik,66.6,1.2
KV-2,Korvik,65.9,1.4
KV-3,Ulm,48.2,7.7
"""


def test_the_long_table_follows_its_feed(site, warehouse_url):
    site.configure(warehouse=warehouse_url)
    site.ingest({"shop/takings_01.csv": report("(in thousands of euros)")})
    site.configure(facts=True)
    site.ingest()
    query = "SELECT value, entity, scale, currency FROM shop.takings__facts WHERE column_name = 'revenue' ORDER BY 1"
    assert site.query(query)[0] == (100.5, "Harbour", "thousand", "EUR")
    site.ingest(
        {"shop/takings_02.csv": report("(in thousands of euros)", 300), "shop/takings_03.csv": report("(€m)", 500)}
    )
    assert len(site.held()) == 1 and len(site.query(query)) == 12

    site.configure(facts=False)
    operations.retract(site.workspace, ["shop/takings_01.csv"], "tester")
    site.ingest()
    assert [row[0] for row in site.query(query)] == [300.5 + 7 * at for at in range(6)]


def test_a_merge_overwrites_facts_and_a_closing_total_has_none(site):
    site.configure(facts=True, routes=[{"table": "shop.takings", "mode": "merge", "key": ["branch"]}])
    site.ingest({"takings_01.csv": report("(€m)", more="Total,708.0,1258.0,\n")})
    site.ingest({"takings_02.csv": report("(€m)", 300).replace("Harbour", "Quay")})
    joined = "shop.takings__facts JOIN shop.takings USING (_file, _row) WHERE column_name = 'revenue'"
    assert site.query("SELECT count(*) FROM shop.takings__facts") == [(7 * 3,)]
    assert site.query(f"SELECT count(*) FROM {joined} AND value = revenue") == [(7,)]


def test_relations_are_loaded_and_follow_the_settings(site):
    site.configure(facts=True, relations=[ROCK])
    site.ingest({"lab/samples.csv": SAMPLES})
    query = 'SELECT "first", "second", through FROM lab.samples__relations ORDER BY 1'
    assert site.query(query) == [("KV-1", "gneiss", "Korvik"), ("KV-2", "gneiss", "Korvik")]
    site.configure(relations=[ROCK | {"arguments": {"sample": ["KV-2"], "rock": ["gneiss"]}}])
    site.ingest()
    assert site.query(query) == [("KV-2", "gneiss", "Korvik")]


@pytest.mark.parametrize("arguments", [{"a": ["x"]}, {"a": ["x"], "b": []}, {"a": ["x"], "b": ["*"]}])
def test_a_bad_relation_is_refused(arguments):
    with pytest.raises(PytheasError, match=r"relations 1 arguments"):
        Settings.load(relations=[{"name": "r", "arguments": arguments}])


def test_a_number_that_stands_for_missing_is_no_fact(site):
    site.configure(facts=True, routes=[{"columns": {"revenue": {"missing": ["107.5"]}}}])
    site.ingest({"shop/takings_01.csv": report("(in thousands of euros)")})
    facts = site.query("SELECT value FROM shop.takings__facts WHERE column_name = 'revenue' ORDER BY 1")
    assert facts == [(100.5 + 7 * at,) for at in (0, 2, 3, 4, 5)]
