import io
import re

import pytest
import requests
from openpyxl import Workbook
from PIL import Image
from reportlab import platypus

from pytheas_core.pipeline.reviewing import listings
from tests.reports import path, report
from tests.site import sales


class Reviewer:
    def __init__(self, access):
        self.address, self.session = access.address, requests.Session()
        self.session.trust_env, self.session.headers["origin"] = False, access.address
        self.session.get(access.entrance)

    def get(self, path):
        return self.session.get(self.address + path)

    def post(self, name, table=1, version=0, **body):
        return self.session.post(f"{self.address}/api/{name}", json={"table": table, "version": version, **body})

    def listed(self, path):
        return re.findall(r'class="main" href="[^"]*">([^<]*)', self.get(path).text)


@pytest.fixture
def reviewer(serve):
    return Reviewer(serve())


def deliveries(start):
    return "Delivered on,Pallets\n" + "".join(f"0{day}/02/2026,{start + day}\n" for day in range(3, 8))


def test_a_new_catalog_does_not_pass_for_a_cleared_queue(reviewer):
    assert "No file has arrived" in reviewer.get("/").text


def test_the_queue_groups_searches_filters_and_orders(site, reviewer, monkeypatch):
    site.ingest({"deliveries.csv": deliveries(0), "a_sales.csv": sales(range(5)), "b_sales.csv": sales(range(5, 12))})
    assert reviewer.listed("/") == ["deliveries.csv", "a_sales.csv"]
    assert reviewer.listed("/?order=teach") == reviewer.listed("/?order=largest") == ["a_sales.csv", "deliveries.csv"]
    assert reviewer.listed("/?q=B_SAL") == ["b_sales.csv"]
    assert reviewer.listed("/?q=%25") == []
    assert reviewer.listed("/?cause=date_order") == ["deliveries.csv"]
    monkeypatch.setattr(listings, "PAGE_SIZE", 2)
    assert reviewer.listed("/held?page=2") == ["b_sales.csv"]


@pytest.mark.parametrize("on_postgres", [False, True])
def test_each_view_shows_its_own(site, serve, request, on_postgres):
    site.configure(catalog=request.getfixturevalue("postgres_url") if on_postgres else None)
    reviewer = Reviewer(serve())
    site.ingest({"a.csv": sales(range(5)), "b.csv": deliveries(0), "c.csv": "<html><body>Down</body></html>"})
    assert reviewer.listed("/?order=teach&q=csv") == reviewer.listed("/held") == ["a.csv", "b.csv"]
    assert "b.csv" in reviewer.get("/tables/2").text
    reviewer.post("decide", 1)
    reviewer.post("decide", 2, reject=True)
    assert (reviewer.listed("/loaded"), reviewer.listed("/rejected")) == (["a.csv"], ["b.csv"])
    assert "web page" in reviewer.get("/refused").text
    assert (reviewer.listed("/feeds"), reviewer.listed("/feeds/1")) == (["drops.a", "drops.b"], ["a.csv"])
    assert reviewer.listed("/decisions?q=tester") == ["b.csv", "a.csv"]


def test_one_answer_for_all_of_a_layout_across_feeds(site, reviewer):
    site.ingest({f"{name}.csv": deliveries(10 * at) for at, name in enumerate(("north", "south", "late"))})
    options = reviewer.post("preview").json()["doubts"][0]["options"]
    made = reviewer.post("decide", draft={"choices": {0: 1}}, alike=2).json()
    assert (len(made["decisions"]), made["next"]) == (2, 3)
    site.ingest()
    (day,) = {str(site.query(f"SELECT min(delivered_on) FROM drops.{name}")[0][0]) for name in ("north", "south")}
    assert day == ("2026-02-03" if options[1].lower().startswith("day") else "2026-03-02")
    reviewer.post("undo", decisions=made["decisions"])
    assert len(site.held()) == 3


def test_a_file_with_no_table_gets_one(site, reviewer):
    site.ingest({"note.txt": "No payments were made in this period.\n"})
    assert site.held()[0].cause == "no_table"
    draft = reviewer.post("preview", edit={"verb": "data", "first": 1, "last": 1}).json()["draft"]
    assert reviewer.post("decide", draft=draft).json()["next"] is None
    assert site.ingest() == {"note.txt": "loaded"}


def test_a_sheet_that_gave_no_table_gets_one(site, reviewer):
    book, file = Workbook(), io.BytesIO()
    for line in sales(range(5)).splitlines():
        book.active.append(line.split(","))
    book.create_sheet("Notes").append(["Nothing much happened this week, and we hope that it stays so."])
    book.save(file)
    site.ingest({"book.xlsx": file.getvalue()})
    shown = reviewer.post("preview", draft={"part": "Notes"}, edit={"verb": "data", "first": 1, "last": 1}).json()
    assert reviewer.post("decide", draft=shown["draft"]).ok
    site.ingest()
    assert [table.state for table in site.report.files[0].tables] == ["held", "loaded"]


def test_the_grid_shows_a_broken_row_as_it_came(site, reviewer):
    site.ingest({"sales.csv": sales(range(30)).replace("Door stop", "Door, stop", 1)})
    row = reviewer.post("rows").json()[4]
    assert (row["repair"], row["cells"][2:4]) == ("repaired", ["Door", " stop"])
    assert reviewer.post("typed", first=5).json()[0] == {
        "row": 5,
        "cells": ["A-0003", "2026-01-04", "Door, stop", "3.25"],
    }


def test_the_app_works_while_the_warehouse_is_out_of_reach(site, serve):
    site.ingest({"a.csv": sales(range(5))})
    (site.home / "broken.duckdb").write_text("not a database")
    site.configure(warehouse=str(site.home / "broken.duckdb"))
    reviewer = Reviewer(serve())
    assert reviewer.post("decide").ok
    assert "Loads next run" in reviewer.get("/feeds/1").text
    assert "Changes to 1 feed wait" in reviewer.get("/").text


def test_the_file_can_be_saved_as_it_came(site, reviewer):
    site.ingest({'März "1".csv': sales(range(5))})
    (site.drops / 'März "1".csv').unlink()
    file = reviewer.get("/tables/1/file")
    assert file.text == sales(range(5))
    assert file.headers["content-disposition"] == "attachment; filename*=utf-8''M%C3%A4rz%20%221%22.csv"


def test_a_pdf_table_comes_with_its_page(site, reviewer):
    rows, file = [line.split(",") for line in sales(range(6)).splitlines()], io.BytesIO()
    platypus.SimpleDocTemplate(file).build([platypus.Table(rows, style=[("GRID", (0, 0), (-1, -1), 1, "black")])])
    site.ingest({"sales.pdf": file.getvalue()})
    assert 'src="/tables/1/pictures/0"' in reviewer.get("/tables/1").text
    near, whole = (Image.open(io.BytesIO(reviewer.get(f"/tables/1/pictures/0{how}").content)) for how in ("", "?whole"))
    assert near.width < whole.width / 2 and near.height < whole.height / 2
    draft = reviewer.post("preview", edit={"verb": "footnotes", "first": 7, "last": 7}).json()["draft"]
    reviewer.post("decide", draft=draft)
    site.ingest()
    assert site.orders("drops.sales") == [0, 1, 2, 3, 4]


def test_mistakes_get_a_sentence_and_change_nothing(site, reviewer):
    site.ingest({path(1): report(1)})
    for corrections in (
        {"encoding": "klingon"},
        {"layouts": [{"first": 5, "last": 500}]},
        {"repairs": {99: None}},
        {"columns": {"nothing": {"type": "date"}}},
    ):
        answer = reviewer.post("decide", draft={"corrections": corrections})
        assert answer.status_code == 422 and answer.json()["error"].endswith(".")
    assert reviewer.post("decide", version=7).status_code == reviewer.post("rows", version=7).status_code == 409
    assert reviewer.post("rows", first=0).status_code == reviewer.get("/?page=x").status_code == 400
    assert reviewer.post("rows", first=10**6).json() == []
    assert {reviewer.get(f"/tables/{id}").status_code for id in (9, 10**30)} == {404}
    assert reviewer.listed("/decisions") == []
