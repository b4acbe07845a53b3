"""Whatever arrives and whatever people do about it, the warehouse agrees with the catalog and doubles no row."""

import random
from collections import Counter
from contextlib import suppress

import pytest
from sqlalchemy import select

from pytheas_core.catalog import Decision, Table
from pytheas_core.errors import PytheasError
from pytheas_core.pipeline import decisions, operations
from pytheas_core.pipeline.batches import unfinished
from tests.site import sales

PATHS = [f"shop/sales_{number}.csv" for number in range(4)]
# Whole blocks recur, so two files share either none of a block's rows or all of them.
CONTENTS = [range(8), range(16), range(8, 16), range(16, 24), range(24, 32)]
FORMS = [sales, sales, sales, lambda rows: sales(rows, "Order,Date,Item,Value"), lambda rows: "<html></html>"]


def act(site, chance):
    workspace, path = site.workspace, chance.choice(PATHS)
    with workspace.catalog.read() as session:
        tables = session.scalars(select(Table.id)).all()
        made = session.scalars(select(Decision.id)).all()
    match chance.choice(["drop"] * 4 + ["answer"] * 4 + ["reject", "undo", "retract", "restore", "reprocess"]):
        case "drop":
            site.drop(path, chance.choice(FORMS)(chance.choice(CONTENTS)))
        case "answer" if held := site.held():
            table = chance.choice(held)
            # Only these two answers ask for rows to stand twice.
            choices = {
                place: chance.choice(
                    [
                        at
                        for at, one in enumerate(doubt.options)
                        if "every row" not in one.label and "new columns" not in one.label
                    ]
                )
                for place, doubt in enumerate(table.reading.doubts)
            }
            decisions.decide(workspace, [decisions.ReviewRequest(table=table.id, choices=choices)], "tester")
        case "reject" if tables:
            decisions.decide(workspace, [decisions.ReviewRequest(table=chance.choice(tables), reject=True)], "tester")
        case "undo" if made:
            decisions.undo(workspace, chance.choice(made), "tester")
        case "retract":
            operations.retract(workspace, [path], "tester")
        case "restore":
            operations.restore(workspace, path, chance.choice([None, 1, 2]), "tester")
        case "reprocess":
            operations.reprocess(workspace, [path])


@pytest.mark.parametrize("seed", [0, 1, 5])
def test_any_history(site, seed):
    chance = random.Random(seed)
    site.ingest({PATHS[0]: sales(CONTENTS[0])})
    for _ in range(40):
        with suppress(PytheasError):
            act(site, chance)
        site.ingest()
        assert (site.report.errors, unfinished(site.workspace)) == ([], [])
        with site.workspace.catalog.read() as session:
            tables = session.scalars(select(Table)).all()
            loaded = {table.load: table.row_count for table in tables if table.state == "loaded" and table.row_count}
            assert [table.id for table in tables if table.state == "accepted"] == []
        rows = site.query('SELECT _load, "order" FROM shop.sales')
        assert Counter(load for load, _ in rows) == loaded
        assert len({order for _, order in rows}) == len(rows)
