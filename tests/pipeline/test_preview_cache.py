from concurrent.futures import ThreadPoolExecutor

import pytest

from pytheas_core.catalog import table_by_id
from pytheas_core.model import ColumnHint, Hints, Layout
from pytheas_core.pipeline import rereading
from pytheas_core.pipeline.reviewing import PreviewCache
from tests.site import sales

OF_VALUES = [
    Hints(),
    Hints(layouts=(Layout(header=(1,), first=2, last=4),)),
    Hints(columns={"amount": ColumnHint(type="text")}),
]
OF_TEXT = [Hints(delimiter=";"), Hints(repairs={3: None})]


@pytest.fixture
def read(site):
    site.ingest({"sales.csv": sales(range(8))})

    def read(how, hints):
        with site.workspace.catalog.read() as session:
            return how(table_by_id(session, 1), hints.only_for("", 1)).reading

    return read


def test_what_is_kept_changes_no_reading(site, read):
    cache = PreviewCache(site.workspace)
    for hints in 2 * (OF_VALUES + OF_TEXT):
        assert read(cache.read, hints) == read(lambda *asked: rereading.reread(site.workspace, *asked), hints)


def test_a_file_is_parsed_once_for_all_who_ask_and_all_its_layouts(site, read, monkeypatch):
    cache, parsed, read_grids = PreviewCache(site.workspace), [], rereading.read_grids
    monkeypatch.setattr(rereading, "read_grids", lambda *asked: parsed.append(asked) or read_grids(*asked))
    with ThreadPoolExecutor(3) as threads:
        assert len(set(map(repr, threads.map(lambda hints: read(cache.read, hints), OF_VALUES)))) == 3
    assert len(parsed) == 1
