import json

from pytheas_core.facts import add_column_meanings, columns
from pytheas_core.model import Meaning
from pytheas_core.tables import NAMESPACE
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


def meanings(found):
    return {column.name: column.meaning for column in add_column_meanings(found).tables[0].columns if column.meaning}


def test_columns_with_only_their_own_words_need_no_model(found, monkeypatch):
    monkeypatch.setattr(columns, "passage_facts", None)
    header = "id,price_usd,weight_kg,discount_pct,price_per_kg,usd_rate,amount\n"
    assert meanings(found(header + "".join(f"{at},1.5,2.5,3,4.5,1.1,{at}\n" for at in range(5)))) == {
        "price_usd": Meaning(currency="USD", quotes=("usd",), stated_currency="USD"),
        "weight_kg": Meaning(kind="other", physical_unit="kilogram", quotes=("kg",)),
        "discount_pct": Meaning(scale="percent", kind="pure", quotes=("pct",)),
    }


def test_a_long_tables_meaning_comes_from_a_few_rows(found, monkeypatch):
    weighed, passage_facts = [], columns.passage_facts
    monkeypatch.setattr(
        columns, "passage_facts", lambda some, *rest: weighed.append(some) or passage_facts(some, *rest)
    )
    rows = "".join(f"Shop {at},{at}.5\n" for at in range(3000))
    assert meanings(found(f"Sales in thousands of euros\n\nShop,Sales\n{rows}"))["sales"].scale == "thousand"
    assert len(weighed[0].rows) < 10


def test_a_long_table_that_ends_in_percentages_has_no_sure_scale(found):
    rows = "".join(f"Shop {at},{at}.5\n" for at in range(300))
    meaning = meanings(found(f"Sales (in thousands)\n\nShop,Sales\n{rows}Percent change,2.5\n"))["sales"]
    assert (meaning.scale, meaning.stated_scale) == (None, "thousand")


def test_a_long_table_whose_rows_give_units_has_no_sure_scale(found):
    rows = "".join(f"Shop {at},{'thousands' if at < 250 else 'millions'},{at}.5\n" for at in range(300))
    assert meanings(found(f"Sales (in euros)\n\nShop,Scale,Sales\n{rows}"))["sales"].scale is None
