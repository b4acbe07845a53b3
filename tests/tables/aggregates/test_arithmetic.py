import random

import pytest

from pytheas_core.tables.aggregates import search
from tests.tables.helpers import kinds, table_of, values


def records(table, column=0):
    """The values of a column that `where not _total` keeps."""
    flags = values(table, "_total") if "_total" in table.schema.names else [False] * table.reading.row_count
    return [value for value, flag in zip(values(table, column), flags, strict=True) if not flag]


def nested(chance, depth, width, above, name="k"):
    """Return the rows of a tree whose totals have names like any other row's, its leaves' names, and its sums."""
    if not depth:
        figures = [chance.randrange(1_000, 900_000) for _ in range(width)]
        return [[name, *figures]], [name], figures
    branches = [nested(chance, depth - 1, width, above, f"{name}{each}") for each in "abcde"[: chance.randint(2, 5)]]
    sums = [sum(column) for column in zip(*(branch[2] for branch in branches), strict=True)]
    rows = [row for branch in branches for row in branch[0]]
    rows.insert(0 if above else len(rows), [name, *sums])
    return rows, [leaf for branch in branches for leaf in branch[1]], sums


@pytest.mark.parametrize("above", [True, False])
@pytest.mark.parametrize("width", [1, 3])
@pytest.mark.parametrize("seed", range(6))
def test_nested_totals_are_found_with_no_word_for_them(seed, width, above):
    rows, leaves, _ = nested(random.Random(seed), 2 + seed % 2, width, above)
    table = table_of([["name", *"xyz"[:width]], *rows])
    assert records(table) == leaves
    assert not table.doubts


@pytest.mark.parametrize("seed", range(30))
def test_random_records_have_no_totals(seed):
    chance = random.Random(seed)
    most, width = chance.choice([3, 30, 1000]), chance.choice([1, 2, 8])
    rows = [
        [f"n{row}", *(int(chance.paretovariate(1.5) * chance.randrange(most)) for _ in range(width))]
        for row in range(chance.choice([6, 40, 300]))
    ]
    table = table_of([["name", *"abcdefgh"[:width]], *rows])
    assert (len(records(table)), kinds(table)) == (len(rows), [])


def test_a_long_table_is_searched_through_if_its_first_rows_have_unmarked_totals(monkeypatch):
    monkeypatch.setattr(search, "_SHORT_TABLE_ROWS", 20)
    monkeypatch.setattr(search, "_FIRST_ROWS", 20)
    rows, leaves, _ = nested(random.Random(1), 4, 2, above=False)
    assert records(table_of([["name", "x", "y"], *rows])) == leaves
    monkeypatch.setattr(search, "_MAX_FIGURES", 20)
    assert kinds(table_of([["name", "x", "y"], *rows])) == ["aggregate"]


@pytest.mark.parametrize("place", [0, 6000])
def test_a_long_table_may_open_or_close_with_an_unmarked_total(place):
    rows = [[f"shop {n}", 100 + n * n % 9973] for n in range(6000)]
    total = sum(amount for _, amount in rows)
    rows.insert(place, ["Wessex", total])
    assert sum(records(table_of([["shop", "amount"], *rows]), 1)) == total


def test_a_long_table_is_searched_through_for_totals_in_any_language():
    rows = [row for n in range(400) for row in (["a", n + 11], ["b", 2 * n + 7], ["Итого", 3 * n + 18])]
    assert set(records(table_of([["name", "n"], *rows, ["c", 1]]))) == {"a", "b", "c"}


def test_each_date_may_have_a_total_with_no_word_for_it():
    days = [(f"2024-03-{day}", 1000 + day * 37, 500 + day * day) for day in range(13, 20)]
    rows = [row for day, f, m in days for row in ([day, "F", f], [day, "M", m], [day, "P", f + m])]
    assert set(records(table_of([["day", "sex", "n"], *rows]), "sex")) == {"F", "M"}


def test_a_group_of_one_row_is_found_among_others():
    rows = "area,n\nOst,15645\na,8698\nb,6947\nNord,7881\na,7881\nWest,14476\na,8097\nb,3856\nc,2523"
    assert records(table_of(rows)) == ["a", "b", "a", "a", "b", "c"]


def test_stars_mark_the_totals_of_a_list():
    rows = """mark,document,date,vendor,amount
    ,51,01.03.2024,Alder,3400.63
    ,52,11.03.2024,Alder,-764.54
    *,,,Alder,2636.09
    ,53,13.03.2024,Brisk,613.16
    *,,,Brisk,613.16
    ,54,15.03.2024,Cobalt,4145.02
    ,55,25.03.2024,Cobalt,5624.13
    *,,,Cobalt,9769.15
    **,,,,13018.40"""
    assert records(table_of(rows), "document") == [51, 52, 53, 54, 55]


@pytest.mark.parametrize(
    ("names", "doubts"), [(("Gross profit", "Net profit"), []), (("Kate", "Tulos"), ["aggregate"])]
)
def test_differences_are_flagged_and_not_what_they_start_from(names, doubts):
    rows = f"""line,2023,2024
    Sales,52451,61873
    Materials,16508,15457
    {names[0]},35943,46416
    Wages,18011,18419
    Rent,4013,4107
    {names[1]},13919,23890"""
    table = table_of(rows)
    assert (records(table), kinds(table)) == (["Sales", "Materials", "Wages", "Rent"], doubts)


def test_a_difference_may_be_of_totals_that_stand_above_their_parts():
    rows = """line,2023,2024
    Receipts,52451,61873
    Fees,40117,45002
    Grants,12334,16871
    Outlays,34519,33876
    Wages,18011,18419
    Rent,16508,15457
    Surplus,17932,27997"""
    table = table_of(rows)
    assert (records(table), kinds(table)) == (["Fees", "Grants", "Wages", "Rent"], [])


def test_a_total_category_may_be_named_once_for_its_rows():
    rows = "area,kind,n\nAldby,fatal,83\n,slight,3237\nBrack,fatal,29\n,slight,1551\nWessex,fatal,112\n,slight,4788"
    assert records(table_of(rows), "n") == [83, 3237, 29, 1551]


def test_totals_may_stand_away_from_their_parts():
    rows = "kind,x,y,z\na,1204,377,2951\nb,811,4532,166\nc,9127,643,758\nd,352,2289,7314\n"
    rows += "AB,2015,4909,3117\nCD,9479,2932,8072\ne,5,6,7"
    assert records(table_of(rows)) == list("abcde")


def test_a_category_may_be_the_total_of_the_others():
    women, men = [1204, 3771, 2951, 811], [4532, 1667, 9127, 643]
    by_sex = {"F": women, "Persons": [f + m for f, m in zip(women, men, strict=True)], "M": men}
    rows = [[sex, f"area {at}", n] for sex, counts in by_sex.items() for at, n in enumerate(counts)]
    assert set(records(table_of([["sex", "area", "n"], *rows]))) == {"F", "M"}


@pytest.mark.parametrize(
    "closing",
    ["Average,2185.75,41.3", "Max,3771,77", "Count,4,4", "Keskiarvo,2185.75,41.3", "Sum,8743,165\nMean,2186,41"],
)
def test_statistics_under_a_table_are_no_records(closing):
    table = table_of(f"shop,sales,staff\na,1204,77\nb,3771,12\nc,2957,45\nd,811,31\n{closing}")
    assert (records(table), kinds(table)) == (list("abcd"), [])


def test_lines_set_apart_beside_a_total_are_no_records():
    table = table_of("method,claims\na,1204\nb,3771\nc,2957\nd,811\n\nClaims made,19478\nWith a method,8743")
    assert (records(table), kinds(table)) == (list("abcd"), [])


@pytest.mark.parametrize("name", ["ACME TOTAL BOND FUND", "Alder"])
def test_a_payment_that_equals_two_others_is_a_record(name):
    rows = [f"2024-03-0{day},{name},{amount}" for day, amount in enumerate(["251.37", "251.37", "502.74", "9.10"], 1)]
    assert "_total" not in table_of("\n".join(["date,fund,amount", *rows])).schema.names


@pytest.mark.parametrize(
    ("rows", "row"),
    [
        ([["Total Gas", "9100"], ["Acme", "4210"], ["Moor", "377"], ["Bolt", "95"]], 2),
        ([["Fruit", "910"], ["  Apples", "421"], ["Bread", "377"], ["Milk", "95"]], 2),
        ([["a", "1204"], ["b", "3771"], ["c", "2957"], ["d", "811"], [], ["Claims made", "19478"]], 7),
    ],
)
def test_a_row_that_may_be_a_record_or_an_aggregate_is_a_doubt(rows, row):
    rows = [["name", "n"], *rows]
    (doubt,) = table_of(rows).doubts
    assert (doubt.kind, doubt.rows) == ("aggregate", (row,))
    answered = [table_of(rows, option.hints) for option in doubt.options]
    assert sorted(row in records(table, "_row") for table in answered) == [False, True]
    assert not any(table.doubts for table in answered)


def test_a_part_of_the_row_above_is_not_counted_twice():
    table = table_of("outcome,n\nDropped,795\nof which no evidence,494\nAcquitted,539\nOther,44\nTotal,1378")
    assert (records(table), kinds(table)) == (["Dropped", "Acquitted", "Other"], [])


def test_a_second_breakdown_of_an_opening_total_may_be_flagged():
    rows = "who,n\nTotal,1003\nwomen,517\nmen,486\nunder 18,230\nover 16,801"
    (doubt,) = table_of(rows).doubts
    table = table_of(rows, doubt.options[1].hints)
    assert (records(table), kinds(table)) == (["women", "men"], [])


def test_records_that_exceed_their_opening_total_are_a_doubt():
    rows = "age,n\nTotal,1000\nunder 18,230\nover 16,801\n65 and over,188\nworking,503"
    (doubt,) = table_of(rows).doubts
    assert "1,722" in doubt.message
    assert not table_of(rows, doubt.options[0].hints).doubts
