"""The pages in a real browser. `test_meaning` has the decisions whose every value is checked in the warehouse."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.reports import pallets, path, report
from tests.site import sales

pytestmark = pytest.mark.system

DELIVERIES = "Delivered on,Pallets\n" + "".join(f"0{day}/02/2026,{day}\n" for day in range(3, 9))


def open_first(screen):
    screen.go("/")
    screen.leave_by("n")
    screen.ready()


def test_hold_correct_accept_load_and_undo_from_the_keyboard(site, page, screen):
    site.ingest({path(month): report(month) for month in (1, 2, 3)})
    open_first(screen)
    screen.press("Home", "Shift+ArrowDown", "t", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "h")
    screen.press("ArrowDown", "Shift+End", "d", "End", "f", "Home", *"jjjjjg", *"jjjg")
    screen.ready()
    expect(page.locator("#outcome")).to_have_text("4 rows, 4 columns")
    screen.repair(7)
    screen.press(*"Ashby", "Space", *"Road", "Enter")
    screen.ready()
    screen.press("c", *"depot", "Enter", "Escape")
    screen.accept()
    expect(screen.toast).to_contain_text("That settled 2 more tables")
    expect(page.get_by_text("Nothing is held")).to_be_visible()

    site.ingest()
    rows = site.query("SELECT pallets_count, depot, _group FROM depots.returns ORDER BY 1")
    assert [row[0] for row in rows] == pallets(1, 2, 3)
    assert rows[0][1:] == ("Ashby Road", "Northern region")

    screen.press("u")
    expect(screen.toast).to_contain_text("Undone")
    site.ingest()
    assert len(site.held()) == 3
    assert site.query("SELECT count(*) FROM depots.returns") == [(0,)]


def test_an_answer_shows_in_the_preview_and_a_second_reviewer_is_stopped(site, page, screen):
    site.ingest({"deliveries.csv": DELIVERIES})
    open_first(screen)
    page.get_by_role("radio", name="Day first").check()
    expect(page.locator("#typed")).to_contain_text("2026-02-03")
    page.get_by_role("radio", name="Month first").check()
    expect(page.locator("#typed")).to_contain_text("2026-03-02")
    screen.ready()
    site.rule(table=1, reject=True)
    screen.press("a")
    expect(screen.toast).to_contain_text("has changed since you opened it")
    screen.ready()


def test_a_long_file_pages_to_any_row(site, page, screen):
    site.ingest({"sales.csv": "Number,Item\n" + "".join(f"{number},Bolt\n" for number in range(2, 400_001))})
    open_first(screen)
    screen.press("End")
    expect(page.locator("#row-400000 td").first).to_have_text("400000")
    screen.press(":", *"123456", "Enter")
    expect(page.locator("#row-123456 td").first).to_have_text("123456")
    expect(page.locator("#typed")).to_contain_text("123456")
    page.locator("#grid").evaluate("box => box.scrollTop = box.scrollHeight")
    expect(page.locator("#row-400000")).to_be_in_viewport()
    assert page.locator("#grid tr").count() < 50


def test_a_pdf_table_stands_beside_its_picture_and_is_read_ahead(site, page, screen):
    site.ingest({"report.pdf": (Path(__file__).parents[2] / "examples/files/report.pdf").read_bytes()})
    with page.expect_response("**/api/preview") as ahead:
        page.reload()
    assert ahead.value.ok
    screen.press("n")
    screen.ready()
    picture = page.get_by_role("img", name="as printed on page 1")
    expect(picture).to_be_in_viewport()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#row-4 td").nth(3)).to_be_in_viewport()


def test_markup_in_names_and_cells_stays_text(site, page, screen):
    markup = "<img src=x onerror=alert(1)>"
    site.ingest({f"{markup}.csv": f"{markup},Count\n" + "".join(f"{markup},{count}\n" for count in range(5))})
    page.reload()
    expect(page.locator(".list .main")).to_have_text(f"{markup}.csv")
    open_first(screen)
    expect(page.locator("#row-2 td").first).to_have_text(markup)
    expect(page.locator("#typed td").first).to_have_text(markup)
    screen.press("a")
    expect(screen.toast).to_contain_text(markup)
    assert page.locator("img:not([src^='/static'])").count() == 0


def test_the_list_of_changes_has_all_that_differs_and_nothing_else(site, page, screen):
    site.ingest({"deliveries.csv": DELIVERIES})
    open_first(screen)
    screen.press("Home", "h", "ArrowDown", "d", "End", "x", "d", "o", *"utf-8", "Enter")
    screen.rename("pallets", "load")
    screen.rename("pallets", "Pallets")
    screen.repair(2)
    screen.press("Enter")
    assert screen.changes() == []
    expect(page.locator("#accept")).not_to_contain_text("with changes")

    screen.press("End", "f")
    screen.choose("Month first")
    screen.rename("pallets", "load")
    marked, answered, named = screen.changes()
    assert (marked, named) == ("Marked row 7 as note", "Named “Pallets” load") and "Month first" in answered
    screen.press("z", "z")
    assert screen.changes() == [marked]
    expect(page.get_by_role("radio", name="Day first")).to_be_checked()


def test_an_answer_and_its_columns_control_agree(site, page, screen):
    site.ingest({"deliveries.csv": DELIVERIES})
    open_first(screen)
    order = page.get_by_label("Date order of delivered_on")
    order.press("ArrowDown")
    expect(page.get_by_role("radio", name="Month first")).to_be_checked()
    screen.press("Escape")
    screen.choose("Day first")
    assert screen.typed()[0]["delivered_on"] == "2026-02-03"
    expect(order).to_have_value("dmy")


def test_a_hurried_accept_stops_before_it_reaches_other_files(site, page, screen):
    site.ingest({f"shop/sales_{n}.csv": sales(range(5 * n, 5 * n + 5)) for n in range(2)})
    open_first(screen)
    held_back = []
    page.route("**/api/effect", lambda route: held_back.append(route))
    with page.expect_request("**/api/effect"):
        screen.rename("item", "part")
    screen.press("a")
    held_back[0].continue_()
    expect(screen.toast).to_contain_text("This reaches other files too")
    assert len(site.held()) == 2
    screen.accept()
    assert site.held() == []


def test_the_page_outlasts_a_network_cut(site, page, screen):
    site.ingest({"sales.csv": sales(range(1, 500))})
    open_first(screen)
    screen.row(3)
    screen.press("x")
    screen.ready()
    page.context.set_offline(True)
    screen.press("ArrowDown", "x")
    expect(screen.toast).to_contain_text("your last step was not taken")
    expect(page.locator("#row-4")).to_contain_text("A-0003")
    with page.expect_event("requestfailed", lambda request: '"first":401' in request.post_data):
        screen.press("End")
    page.context.set_offline(False)
    expect(page.locator("#row-500")).to_contain_text("A-0499")
    assert screen.changes() == ["Marked row 3 as not data"]


def test_a_filter_is_shown_counted_and_kept_while_reviewing(site, page, screen):
    files = {"a/Überweisungen.csv": DELIVERIES, "b/sales.csv": sales(range(5)), "c/Überweisungen.csv": DELIVERIES}
    site.ingest({**files, "d/more.csv": sales(range(5))})
    screen.go("/")
    screen.press("/")
    screen.type("überweisungen month first")
    screen.leave_by("Enter")
    expect(page.locator(".heading")).to_contain_text("2 of 4 held tables")
    expect(page.get_by_label("Filters")).to_contain_text("überweisungen")
    screen.leave_by("n")
    screen.leave_by("n")
    expect(page.locator("h1")).to_have_text("c/Überweisungen.csv")
    screen.accept()
    expect(page.locator("h1")).to_have_text("a/Überweisungen.csv")
    screen.accept()
    expect(page.locator(".heading")).to_contain_text("0 of 2 held tables")
    screen.leave_by("x")
    expect(page.locator(".list .main")).to_have_text("b/sales.csv")
    assert site.ingest() == {"a/Überweisungen.csv": "loaded", "c/Überweisungen.csv": "loaded"}


def test_every_page_fits_a_narrow_window_and_cut_names_have_tooltips(site, page, screen):
    name = "regional_distribution_centres/" + "weekly_return_of_goods_received_and_dispatched" * 2
    site.ingest(
        {f"{name}.csv": sales(range(30)).replace(",7.25", ",waived"), "b.csv": sales(range(5)), "c.csv": "<html>"}
    )
    site.answer(table=site.held()[1])
    page.set_viewport_size({"width": 820, "height": 900})
    is_cut = "each => each.scrollWidth > each.clientWidth && getComputedStyle(each).textOverflow === 'ellipsis'"
    untitled = f"all => all.filter({is_cut}).filter(each => !each.title && !each.querySelector('[title]')).length"
    for address in ("/held", "/loaded", "/refused", "/feeds", "/feeds/1", "/decisions", "/", "/tables/1"):
        screen.go(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 820, address
        assert page.locator("main *").evaluate_all(untitled) == 0, address
        assert "50%" not in (text := page.locator("main").inner_text()) and "misfit" not in text.lower()


def test_a_files_problems_are_downloaded_for_its_sender(site, page, screen):
    site.ingest({"shop/sales.csv": sales(range(30)).replace(",7.25", ",waived")})
    open_first(screen)
    with page.expect_download() as download:
        page.get_by_role("link", name="Report").press("Enter")
    text = Path(download.value.path()).read_text()
    assert download.value.suggested_filename == "Problems with sales.csv.txt"
    assert "row 9 has “waived”" in text and "Row 9: A-0007 | 2026-01-08 | Hinge | waived" in text
