import random

import pytest

from pytheas_core.pipeline.operations import retract
from tests.site import ITEMS, Site, sales

MERGE = {"glob": "*", "table": "shop.sales", "mode": "merge", "key": ["order"]}


def priced(numbers, amount):
    return sales(numbers, change=lambda row: [*row[:3], amount])


def amounts(site):
    return [float(amount) for (amount,) in site.query('SELECT amount FROM shop.sales ORDER BY "order"')]


def test_replace_keeps_the_newest_file_even_if_an_older_is_accepted_late(site):
    site.configure(routes=[{"glob": "*", "table": "shop.sales", "mode": "replace"}])
    site.ingest({"a.csv": sales(range(8)), "b.csv": sales(range(8, 16)).replace("15.25", "15,25")})
    assert site.orders() == list(range(8))
    site.ingest({"c.csv": sales(range(4, 10))})
    site.answer()
    assert site.orders() == list(range(4, 10))
    retract(site.workspace, ["c.csv"], "tester")
    site.ingest()
    assert site.orders() == list(range(8, 16))


def test_a_file_off_the_route_does_not_change_the_mode(site):
    site.configure(routes=[{"glob": "in/*", "table": "shop.sales", "mode": "replace"}])
    site.ingest({"in/a.csv": sales(range(8)), "in/b.csv": sales(range(4, 12)), "shop/sales.csv": sales(range(6, 14))})
    assert site.orders() == list(range(6, 14))


def test_merge_lets_the_later_row_win_and_replays_on_a_change_of_history(site, warehouse_url):
    site.configure(routes=[MERGE], warehouse=warehouse_url)
    site.ingest({"a.csv": priced(range(6), "1.5"), "b.csv": priced(range(2, 8), "2.5").replace("Amount", "Value")})
    site.ingest({"c.csv": priced(range(4, 9), "3.5")})
    assert amounts(site) == [1.5] * 4 + [3.5] * 5
    site.answer("Renamed")
    assert amounts(site) == [1.5] * 2 + [2.5] * 2 + [3.5] * 5
    retract(site.workspace, ["c.csv"], "tester")
    site.ingest()
    assert amounts(site) == [1.5] * 2 + [2.5] * 6


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (sales([*range(8), 3]), "not unique"),
        (sales(range(8)).replace("A-0003", ""), "Row 5 has no order"),
        (sales(range(8), "Ref,Date,Item,Amount"), "needs the column order"),
    ],
)
def test_merge_holds_a_file_without_a_sound_key(site, content, said):
    site.configure(routes=[MERGE])
    site.ingest({"a.csv": content})
    assert said in site.held()[0].reason


@pytest.mark.parametrize("routes", [[], [MERGE]])
@pytest.mark.parametrize("seed", range(2))
def test_the_outcome_does_not_depend_on_the_batches(tmp_path, routes, seed):
    chance = random.Random(seed)
    forms = [
        sales,
        sales,
        lambda rows: sales(rows, "Order,Date,Item,Value"),
        lambda rows: sales(rows, "Order,Date,Item,Amount,Till", lambda row: [*row, "3"]),
        lambda rows: priced(rows, "7"),
        lambda rows: priced(rows, "1.1234"),
        lambda rows: priced(rows, "free"),
    ]
    starts = [chance.randrange(60) for _ in range(10)]
    files = {f"shop/sales_{n}.csv": chance.choice(forms)(range(start, start + 8)) for n, start in enumerate(starts)}

    outcomes = []
    for size in (1, 3, 10):
        with Site(tmp_path / str(size), routes=routes) as site:
            paths = list(files)
            for start in range(0, len(paths), size):
                site.ingest({path: files[path] for path in paths[start : start + size]})
            rows = site.query("SELECT * EXCLUDE (_load) FROM shop.sales ORDER BY _file, _row")
            outcomes.append((sorted(sorted(map(repr, row)) for row in rows), [table.reason for table in site.held()]))
    assert outcomes[0] == outcomes[1] == outcomes[2]


def test_a_window_that_loses_a_column_leaves_the_loaded_values(site):
    site.configure(routes=[{"mode": "rolling"}])
    site.ingest({"shop/sales.csv": sales(range(10), "Order,Date,Item,Amount,Till", lambda row: [*row, "3"])})
    for start in (3, 6):
        site.ingest({"shop/sales.csv": sales(range(start, start + 10))})
    assert (site.orders(), site.query("SELECT count(till) FROM shop.sales")) == (list(range(16)), [(10,)])


def release(*quarters, raised_by=0):
    rows = (
        ",".join([name, *(str(100 * int(quarter[6]) + at + raised_by) for quarter in quarters)])
        for at, name in enumerate(ITEMS)
    )
    return "\n".join([",".join(["Item", *quarters]), *rows]) + "\n"


def test_a_release_keeps_one_row_for_each_label_with_the_newest_figure_for_each_period(site):
    site.ingest({"shop/output_2025-07.csv": release("2025 Q1", "2025 Q2 p")})
    site.ingest({"shop/output_2025-10.csv": release("2025 Q2 r", "2025 Q3 p", raised_by=20)})
    site.answer("releases")
    states = site.ingest({"shop/output_2025-08.csv": release("2025 Q1", "2025 Q2 p", raised_by=10)})
    assert states["shop/output_2025-08.csv"] == "replaced"
    found = site.query("SELECT col_2025_q1, col_2025_q2, col_2025_q3, _file FROM shop.output WHERE item = 'Hinge'")
    assert found == [(110, 220, 320, "shop/output_2025-10.csv")]
    assert "carried over from shop/output_2025-08.csv" in site.query("SELECT notes FROM _pytheas.loads")[0][0]


def test_releases_that_were_loaded_side_by_side_are_joined_once_the_policy_is_chosen(site):
    site.ingest(
        {"shop/output_1.csv": release("2025 Q1", "2025 Q2"), "shop/output_3.csv": release("2025 Q3", "2025 Q4")}
    )
    site.ingest({"shop/output_2.csv": release("2025 Q2", "2025 Q3")})
    site.answer("releases")
    assert site.query("SELECT count(*), count(col_2025_q1), count(col_2025_q4) FROM shop.output") == [(7, 7, 7)]
