import pytest

from tests.reading.files import workbook, zipped
from tests.site import sale, sales

SALES = {f"{'ABCD'[at]}{row}": cell for row in range(2, 10) for at, cell in enumerate(sale(row))}
SALES |= {"A1": "Order", "B1": "Date", "C1": "Item", "D1": "Amount"}
README = (
    "Monthly export\n\nAmounts are in pounds, and include tax.\nQuestions, comments and corrections go to finance.\n"
)


def column(*lines):
    return {f"B{row}": line for row, line in enumerate(lines, 2)}


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (workbook(Cover=column("Larkfield Ltd", "Sales return", None, "Provisional."), May=SALES), "Provisional."),
        (workbook(May=SALES, About={"A1": "Report", "B1": "Sales", "A2": "Version", "B2": 3}), "Version 3"),
        (zipped(("a.csv", sales(range(8))), ("README.txt", README)), "Amounts are in pounds, and include tax."),
    ],
    ids=["cover", "about", "read-me"],
)
def test_a_cover_holds_nothing_and_its_text_is_kept(site, content, line):
    site.configure(threshold=0.95)
    assert site.ingest({"shop/sales.bin": content}) == {"shop/sales.bin": "loaded"}
    ((notes, document),) = site.query("SELECT notes, document FROM _pytheas.loads JOIN _pytheas.csvw USING (load)")
    assert line in notes.splitlines() and line in document
    assert not site.report.files[0].reading.unread


@pytest.mark.parametrize(
    "sheet", [{"Notes": column(1.5, 2.5, 9, 4)}, {"Regions": column("North", "South", "East", "West")}]
)
def test_a_sheet_of_figures_or_a_list_is_no_cover(site, sheet):
    site.ingest({"shop/sales.xlsx": workbook(May=SALES, **sheet)})
    assert [table.reading.part for table in site.report.files[0].tables] == ["May", *sheet]


@pytest.mark.parametrize(
    ("name", "content", "state"),
    [
        ("b.xlsx", workbook(May=SALES)[:-99], "held"),
        ("b.csv", "<html>Not found</html>", "held"),
        ("logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "loaded"),
    ],
    ids=["damaged", "error page", "logo"],
)
def test_a_member_that_may_be_data_and_cannot_be_read_waits_for_a_person(site, name, content, state):
    assert site.ingest({"shop/sales.zip": zipped(("sales.csv", sales(range(8))), (name, content))}) == {
        "shop/sales.zip": state
    }
    for table in site.held():
        assert name in table.reason
        site.rule(table=table.id, reject=True)
    assert (site.held(), site.orders()) == ([], list(range(8)))


def test_a_correction_with_a_damaged_member_takes_no_rows_away(site):
    first, second = ("sales.csv", sales(range(20))), sales(range(20, 28)).encode()
    site.ingest({"shop/sales.zip": zipped(first, ("sales_2.csv", second))})
    site.ingest({"shop/sales.zip": zipped(first, ("sales_2.csv", b"\x1f\x8b" + second))})
    assert "no_table" in [table.cause for table in site.held()]
    assert site.orders() == list(range(28))
