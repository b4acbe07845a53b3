import io
from decimal import Decimal

from openpyxl import Workbook

from pytheas_core.pipeline.reports import trace_row
from tests.site import sales


def traced(site, table, where):
    [(load, row)] = site.query(f"SELECT _load, _row FROM {table} WHERE {where}")
    return trace_row(site.workspace, load, row)


def test_a_corrected_row_leads_to_the_version_that_stands(site):
    site.ingest({"shop/sales.csv": sales(range(8))})
    site.ingest({"shop/sales.csv": sales(range(8)).replace("3.25", "30.25")})
    found = traced(site, "shop.sales", "amount = 30.25")
    assert (found.version, found.cells[3].cell, found.cells[3].text, found.unrepaired) == (2, "D5", "30.25", None)


def test_a_repaired_row_shows_both_its_forms_and_the_decision(site):
    site.ingest({"shop/sales.csv": sales(range(30)).replace("Door stop", "Door, stop", 1)})
    site.answer()
    found = traced(site, "shop.sales", "amount = 3.25")
    assert [cell.text for cell in found.cells][2:] == ["Door, stop", "3.25"]
    assert found.unrepaired[2:] == ["Door", " stop", "3.25"]
    assert "by tester" in found.decision


def test_a_cell_of_a_sheet_has_the_name_that_a_spreadsheet_gives_it(site):
    book, file = Workbook(), io.BytesIO()
    sheet = book.create_sheet("March")
    for row, line in enumerate(sales(range(8)).splitlines(), 3):
        for column, text in enumerate(line.split(","), 25):
            sheet.cell(row, column, text)
    book.save(file)
    site.ingest({"shop/sales.xlsx": file.getvalue()})
    found = traced(site, "shop.sales", "amount = 2.25")
    assert [str(sheet[cell.cell].value) for cell in found.cells] == [cell.text for cell in found.cells]
    assert (found.part, found.cells[3].cell, found.cells[3].value) == ("March", "AB6", Decimal("2.25"))
