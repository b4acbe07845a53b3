"""A drop folder with its workspace, driven as a user would."""

import os
import re
from contextlib import closing
from datetime import date, timedelta
from itertools import count

import duckdb
import sqlalchemy as sa

from pytheas_core.pipeline import decisions
from pytheas_core.pipeline.ingest import ingest
from pytheas_core.pipeline.reports import held_tables
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings

ITEMS = ("Hinge", "Bracket", "Washer", "Door stop", "Cable tie", "Shelf pin", "Drawer rail")


def sale(number):
    return [f"A-{number:04}", str(date(2026, 1, 1) + timedelta(number % 3000)), ITEMS[number % 7], f"{number}.25"]


def sales(numbers, header="Order,Date,Item,Amount", change=lambda row: row):
    """A plain file with a row for each number."""
    return "\n".join([header, *(",".join(change(sale(number))) for number in numbers)]) + "\n"


def query(url, sql):
    if "://" not in url or url.startswith("duckdb"):
        with closing(duckdb.connect(url.removeprefix("duckdb:///"))) as connection:
            return connection.execute(sql).fetchall()
    if url.startswith("sqlite"):
        sql = re.sub(r"(?i)\b(from|table|into|join) (\w+)\.(\w+)", r"\1 \2__\3", sql)
    with sa.create_engine(url, poolclass=sa.NullPool).begin() as connection:
        result = connection.execute(sa.text(sql))
        return list(map(tuple, result)) if result.returns_rows else []


def ingest_once(drops, settings, started):
    """What a child process does in the tests that kill or race ingesters."""
    with Workspace(Settings(**settings)) as workspace:
        started.send(True)
        raise SystemExit(bool(ingest(workspace, str(drops)).errors))


class Site:
    def __init__(self, folder, **settings):
        self.drops, self.home = folder / "drops", folder / "home"
        self.drops.mkdir(parents=True, exist_ok=True)
        self._clock = count(1_700_000_000)
        self.settings = {"home": self.home, "settle_seconds": 0, "workers": 0, **settings}
        self.workspace = Workspace(Settings(**self.settings))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.workspace.__exit__()

    def configure(self, **settings):
        self.workspace.__exit__()
        self.settings |= settings
        self.workspace = Workspace(Settings(**self.settings))

    def drop(self, path, content):
        file = self.drops / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(file, (moment := next(self._clock), moment))
        return file

    def ingest(self, files=None, **options):
        """Drop some files in order, make a pass, and return the state of each file that it touched."""
        for path, content in (files or {}).items():
            self.drop(path, content)
        self.report = ingest(self.workspace, str(self.drops), **options)
        return {file.path: file.state for file in self.report.files}

    def held(self):
        return [table for _, table in held_tables(self.workspace)]

    def answer(self, words="", table=None, **ruling):
        """Accept a held table with the answer whose label has some words, and load. Returns the decision."""
        table = table or self.held()[0]
        choices = {
            place: index
            for place, doubt in enumerate(table.reading.doubts)
            for index, option in enumerate(doubt.options)
            if words and words in option.label
        }
        assert choices or not words, table.reading.doubts
        return self.rule(table=table.id, choices=choices, **ruling)

    def rule(self, **ruling):
        (decision,) = decisions.decide(self.workspace, [decisions.ReviewRequest(**ruling)], "tester")
        self.ingest()
        return decision

    def query(self, sql):
        return query(self.workspace.settings.url("warehouse"), sql)

    def orders(self, table="shop.sales"):
        """The numbers of the rows that `sales` made."""
        return [int(order[2:]) for (order,) in self.query(f'SELECT "order" FROM {table} ORDER BY 1')]
