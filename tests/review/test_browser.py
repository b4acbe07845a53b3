"""A reviewer at a real browser, and what the warehouse then holds."""

from decimal import Decimal
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.reports import pallets, path, report
from tests.site import sales

pytestmark = pytest.mark.system
expect.set_options(timeout=30_000)


@pytest.fixture
def page(program, serve):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium")).new_page()
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.accept()))
        page.goto(serve().entrance)
        yield page
        assert not faults


def open_first(page):
    page.reload()
    page.keyboard.press("n")
    ready(page)


def ready(page):
    expect(page.locator("#review")).to_have_attribute("aria-busy", "false")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_hold_correct_accept_load_and_undo_from_the_keyboard(site, page):
    site.ingest({path(month): report(month) for month in (1, 2, 3)})
    open_first(page)
    press(page, "Home", "Shift+ArrowDown", "t", "ArrowDown", "ArrowDown", "Shift+ArrowDown", "h")
    press(page, "ArrowDown", "Shift+End", "d", "End", "f", "Home", *"jjjjjg", *"jjjg")
    ready(page)
    expect(page.locator("#outcome")).to_have_text("4 rows, 4 columns")
    press(page, "c")
    page.keyboard.type("depot")
    press(page, "Enter", "Escape", "a")
    expect(page.locator("#toast")).to_contain_text("That settled 2 more tables")
    expect(page.get_by_text("Nothing is held")).to_be_visible()

    site.ingest()
    rows = site.query("SELECT pallets_count, depot, _group FROM depots.returns ORDER BY 1")
    assert [row[0] for row in rows] == pallets(1, 2, 3)
    assert rows[0][1:] == ("Ashby", "Northern region")

    press(page, "u")
    expect(page.locator("#toast")).to_contain_text("Undone")
    site.ingest()
    assert len(site.held()) == 3
    assert site.query("SELECT count(*) FROM depots.returns") == [(0,)]


def test_a_loaded_table_is_repaired_and_retyped(site, page):
    site.configure(threshold=0)
    site.ingest({"shop/sales.csv": sales(range(1, 7))})
    page.get_by_role("link", name="Loaded").click()
    page.get_by_role("link", name="shop/sales.csv").click()
    page.locator("#row-2").dblclick()
    page.get_by_label("Cell 4").fill("99.75")
    press(page, "Enter")
    expect(page.locator("#typed")).to_contain_text("99.75")
    page.locator("#row-3").dblclick()
    page.get_by_role("button", name="Leave the row out").click()
    page.get_by_label("Type of date").select_option("text")
    page.get_by_role("button", name="Accept with changes").click()
    expect(page.locator("#toast")).to_contain_text("Accepted")

    site.ingest()
    assert site.orders() == [1, 3, 4, 5, 6]
    assert site.query("SELECT date, amount FROM shop.sales ORDER BY 1")[0] == ("2026-01-02", Decimal("99.75"))


def test_an_answer_shows_in_the_preview_and_a_second_reviewer_is_stopped(site, page):
    site.ingest({"deliveries.csv": "Delivered on,Pallets\n" + "".join(f"0{day}/02/2026,4\n" for day in range(3, 9))})
    open_first(page)
    page.get_by_role("radio", name="Day first").check()
    expect(page.locator("#typed")).to_contain_text("2026-02-03")
    page.get_by_role("radio", name="Month first").check()
    expect(page.locator("#typed")).to_contain_text("2026-03-02")
    site.rule(table=1, reject=True)
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text("has changed since you opened it")
    ready(page)


def test_a_long_file_pages_to_any_row(site, page):
    site.ingest({"sales.csv": "Number,Item\n" + "".join(f"{number},Bolt\n" for number in range(2, 400_001))})
    open_first(page)
    press(page, "End")
    expect(page.locator("#row-400000 td").first).to_have_text("400000")
    press(page, ":", *"123456", "Enter")
    expect(page.locator("#row-123456 td").first).to_have_text("123456")
    expect(page.locator("#typed")).to_contain_text("123456")
    page.locator("#grid").evaluate("box => box.scrollTop = box.scrollHeight")
    expect(page.locator("#row-400000")).to_be_in_viewport()
    assert page.locator("#grid tr").count() < 50


def test_a_pdf_table_stands_beside_its_picture_and_is_read_ahead(site, page):
    site.ingest({"report.pdf": (Path(__file__).parents[2] / "examples/files/report.pdf").read_bytes()})
    with page.expect_response("**/api/preview") as ahead:
        page.reload()
    assert ahead.value.ok
    press(page, "n")
    ready(page)
    picture = page.get_by_role("img", name="as printed on page 1")
    expect(picture).to_be_in_viewport()
    expect(picture).not_to_have_js_property("naturalWidth", 0)
    expect(page.locator("#row-4 td").nth(3)).to_be_in_viewport()


def test_markup_in_names_and_cells_stays_text(site, page):
    markup = "<img src=x onerror=alert(1)>"
    site.ingest({f"{markup}.csv": f"{markup},Count\n" + "".join(f"{markup},{count}\n" for count in range(5))})
    page.reload()
    expect(page.locator(".list .main")).to_have_text(f"{markup}.csv")
    open_first(page)
    expect(page.locator("#row-2 td").first).to_have_text(markup)
    expect(page.locator("#typed td").first).to_have_text(markup)
    press(page, "a")
    expect(page.locator("#toast")).to_contain_text(markup)
    assert page.locator("img:not([src^='/static'])").count() == 0
