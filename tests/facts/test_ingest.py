import json

import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.pipeline import operations
from pytheas_core.settings import Settings
from pytheas_core.tables.csvw import NAMESPACE

PLACES = ("Harbour", "Hill", "Market", "Mill Lane", "Old Town", "Riverside")
ROCK = {"name": "rock_type", "arguments": {"sample": ["KV-*"], "rock": ["basalt", "gneiss"]}}
SAMPLES = """Major elements
The Korvik quarry is cut into gneiss.

Sample,Location,SiO2,MgO
KV-1,Korvik,66.6,1.2
KV-2,Korvik,65.9,1.4
KV-3,Ulm,48.2,7.7
"""


def report(words, start=100, more=""):
    rows = [
        f"{place},{start + 7 * at}.5,{start * 2 + at * at}.5,{at + 1}.{start % 7}" for at, place in enumerate(PLACES)
    ]
    return "\n".join(["Takings by branch", words, "", "Branch,Revenue,Costs,Growth (%)", *rows]) + f"\n{more}"


def comments(site):
    return dict(site.query("SELECT column_name, comment FROM duckdb_columns() WHERE table_name = 'takings'"))


def test_sure_meanings_reach_the_csvw_and_the_comments_and_values_stay(site):
    site.ingest({"shop/takings_01.csv": report("(in thousands of euros)")})
    ((document,),) = site.query("SELECT document FROM _pytheas.csvw")
    branch, revenue, _, growth, _ = json.loads(document)["tableSchema"]["columns"]
    said = [revenue[NAMESPACE + name] for name in ("scale", "unitKind", "currency")]
    assert said == ["thousand", "money", "EUR"]
    assert "in thousands of euros" in revenue[NAMESPACE + "evidence"]
    assert growth[NAMESPACE + "scale"] == "percent"
    assert NAMESPACE + "currency" not in growth and NAMESPACE + "scale" not in branch
    assert comments(site)["revenue"] == "Revenue. Unit: money. Scale: thousand. Currency: EUR"
    assert float(site.query("SELECT min(revenue) FROM shop.takings")[0][0]) == 100.5


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        ("(in thousands of euros)", "(in millions of euros)", "scale_change"),
        ("(in thousands of euros)", "(in euros)", "scale_change"),
        ("(unaudited)", "(in thousands)", "scale_change"),
        ("(in thousands of euros)", "(in thousands of US dollars)", "currency_change"),
        ("(in Canadian dollars)", "(in US dollars)", "currency_change"),
        ("(in thousands of euros)", "(EUR '000)", None),
        ("(in thousands of US dollars)", "($000)", None),
        ("(in euros)", "(unaudited)", None),
    ],
)
def test_a_change_of_scale_or_currency_is_held(site, first, second, cause):
    site.ingest({"shop/takings_01.csv": report(first), "shop/takings_02.csv": report(second, 300)})
    assert [[doubt.kind for doubt in table.reading.doubts] for table in site.held()] == [[cause]] * bool(cause)


def test_a_change_is_held_where_rows_are_excepted_and_the_answer_is_remembered(site):
    def statement(scale, start):
        return report(
            f"(in {scale} of dollars, except per share)", start, f"Earnings per share,1.{start % 89},1.05,2.0\n"
        )

    site.ingest({"shop/takings_01.csv": statement("thousands", 100), "shop/takings_02.csv": statement("millions", 300)})
    assert "Scale:" not in comments(site)["revenue"] and "Stated scale: thousand" in comments(site)["revenue"]
    site.answer("as printed")
    assert site.ingest({"shop/takings_03.csv": statement("millions", 500)}) == {"shop/takings_03.csv": "loaded"}
    assert "Stated scale: differs by load" in comments(site)["revenue"]


def test_a_new_sign_and_a_new_scale_are_each_asked_about_once(site):
    def signed(words, sign, start):
        return f"Takings {words}\n\nBranch,Revenue\n" + "".join(f"{place},{sign}{start}.5\n" for place in PLACES)

    site.ingest(
        {"shop/takings_01.csv": signed("(000s)", "£", 100), "shop/takings_02.csv": signed("(millions)", "€", 3)}
    )
    assert [doubt.kind for doubt in site.held()[0].reading.doubts] == ["unit_change", "scale_change"]
    site.answer("as printed")
    assert site.held() == []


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
    with pytest.raises(PytheasError, match=r"relations\.0\.arguments"):
        Settings.load(relations=[{"name": "r", "arguments": arguments}])


def measures(revenue, staff, start):
    rows = [f"Revenue{revenue}", "Costs (£000)" if revenue else "Costs", f"Staff{staff}", "Branches", "Complaints"]
    return "Measure,North,South\n" + "".join(
        f"{row},{start + at}.5,{start * 2 + at}.5\n" for at, row in enumerate(rows)
    )


@pytest.mark.parametrize(
    ("first", "second", "held"),
    [
        ((" (£000)", ""), (" (£m)", ""), True),
        ((" (£000)", " (thousands)"), (" (£000)", ""), True),
        ((" (£000)", ""), ("", ""), True),
        (("", ""), (" (£000)", ""), True),
        ((" (£000)", ""), (" in thousands of pounds", ""), False),
        ((" (£000)", ""), (" (£000)", " on leave"), False),
    ],
)
def test_a_scale_that_changes_in_a_rows_label_is_asked_about_once(site, first, second, held):
    site.ingest({"shop/key_01.csv": measures(*first, 100), "shop/key_02.csv": measures(*second, 300)})
    assert [table.cause for table in site.held()] == ["scale_change"] * held
    for table in site.held():
        site.answer("as printed", table)
    assert site.ingest({"shop/key_03.csv": measures(*second, 500)}) == {"shop/key_03.csv": "loaded"}


def test_a_number_that_stands_for_missing_is_no_fact(site):
    site.configure(facts=True, routes=[{"columns": {"revenue": {"missing": ["107.5"]}}}])
    site.ingest({"shop/takings_01.csv": report("(in thousands of euros)")})
    facts = site.query("SELECT value FROM shop.takings__facts WHERE column_name = 'revenue' ORDER BY 1")
    assert facts == [(100.5 + 7 * at,) for at in (0, 2, 3, 4, 5)]
