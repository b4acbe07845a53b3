"""A list of URLs as a drop location."""

import pytest

from pytheas_core.errors import Unavailable
from pytheas_core.pipeline.ingest import ingest
from pytheas_core.pipeline.register import arrivals, register
from tests.site import sales
from tests.storage.file_servers import web_server


@pytest.fixture
def portal(site):
    site.drop("data/sales 1.csv", sales(range(8)))
    site.drop("rows.csv", sales(range(8, 16)))
    with web_server(site.drops) as server:
        server.list = site.drops.with_name("city.urls")
        server.list.write_text(
            f"# Sales\n{server.url}/data/sales%201.csv  shop/sales_1.csv\n\n"
            f"{server.url}/rows.csv?all shop/sales_2.csv\n"
        )
        yield server


def test_a_file_is_fetched_again_only_when_it_has_changed(site, portal):
    ingest(site.workspace, str(portal.list))
    assert site.orders() == list(range(16))
    site.drop("rows.csv", sales(range(8, 16)).replace("15.25", "99.25"))
    portal.requests.clear()
    ingest(site.workspace, str(portal.list))
    assert [each for each in portal.requests if not each.startswith("HEAD")] == ["GET /rows.csv?all"]
    assert site.query("SELECT count(*), max(amount)::TEXT FROM shop.sales") == [(16, "99.25")]


@pytest.mark.parametrize("trait", [{"refuses_head": True}, {"hidden_headers": ("Last-Modified", "Content-Length")}])
def test_a_change_is_seen_on_a_server_that_says_little(site, portal, trait):
    vars(portal).update(trait)
    assert len(register(site.workspace, str(portal.list)).files) == 2
    assert arrivals(site.workspace, str(portal.list)) == []
    site.drop("rows.csv", sales(range(8, 16)).replace("15.25", "99.25"))
    assert [entry.path for entry in arrivals(site.workspace, str(portal.list))] == ["shop/sales_2.csv"]


def test_a_dead_link_and_a_download_that_breaks_off_are_reported(site, portal):
    (site.drops / "rows.csv").unlink()
    portal.cuts = True
    result = register(site.workspace, str(portal.list))
    assert (result.files, sorted("404" in why for why in result.unreadable.values())) == ([], [False, True])
    portal.cuts = False
    assert len(register(site.workspace, str(portal.list)).files) == 1


def test_one_url_is_a_list_of_one(site, portal):
    url = f"{portal.url}/data/sales%201.csv?token=kept-0ut"
    report = ingest(site.workspace, url)
    assert [(file.path, file.state) for file in report.files] == [("sales 1.csv", "loaded")]
    assert (arrivals(site.workspace, url), "kept-0ut" in repr(report)) == ([], False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_is_read_as_editors_save_it(site, portal, encoding):
    portal.list.write_text(f" {portal.url}/data/sales%201.csv \r\n{portal.url}/rows.csv\tMärz 1.csv", encoding)
    assert [entry.path for entry in arrivals(site.workspace, str(portal.list))] == ["sales 1.csv", "März 1.csv"]


@pytest.mark.parametrize(("line", "fault"), [("rows.csv", "must start with"), ("{}/other/rows.csv", "second file")])
def test_a_bad_line_is_named(site, portal, line, fault):
    portal.list.write_text(f"{portal.url}/rows.csv\n{line.format(portal.url)}\n")
    with pytest.raises(Unavailable, match=f"Line 2 .*{fault}"):
        arrivals(site.workspace, str(portal.list))
