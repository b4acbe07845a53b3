"""A catalog that a release wrote must open whole. Each release adds the dump of one, which is never edited."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select
from sqlalchemy.orm import undefer

from pytheas_core.catalog.models import Base, Decision
from pytheas_core.feeds.memory import Memo
from pytheas_core.pipeline.feed_status import feed_statuses
from pytheas_core.pipeline.status import drop_statuses


@pytest.mark.parametrize("dump", sorted(Path(__file__).with_name("released").glob("*.sql")), ids=lambda path: path.stem)
def test_it_opens_whole(site, dump):
    site.home.mkdir()
    with closing(sqlite3.connect(site.home / "catalog.sqlite")) as connection:
        connection.executescript(dump.read_text())

    with site.workspace.catalog.read() as session:
        for model in Base.__subclasses__():
            session.scalars(select(model).options(undefer("*"))).all()
        (decision,) = session.scalars(select(Decision))
        assert decision.file_hints.tables[1].columns["delivered_on"].date_order
        assert Memo.parse(decision.memo).tables == (0,)
    states = [drop.versions[-1].state for drop in drop_statuses(site.workspace, "*")]
    assert sorted(states) == ["held", "loaded", "loaded", "refused"]
    assert {feed.name: feed.row_count for feed in feed_statuses(site.workspace)} == {
        "larkfield.deliveries": 8,
        "larkfield.sales": 12,
    }
