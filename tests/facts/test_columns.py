import json

from pytheas_core.tables.csvw import NAMESPACE
from tests.facts.reports import comments, report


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
