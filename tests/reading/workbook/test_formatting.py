import io

import pytest
import xlwt
from openpyxl.styles import Alignment, Font

from pytheas_core.reading import Merge
from pytheas_core.reading.workbook import read
from tests.reading.files import open_document, workbook


def report_xlsx():
    def style(sheet):
        sheet.merge_cells("B1:C1")
        sheet.merge_cells("A3:A4")
        sheet["B1"].font = Font(bold=True)
        sheet["A2"].font = Font(bold=False, italic=True)
        sheet["A3"].alignment = Alignment(indent=2)
        sheet.row_dimensions.group(3, 4, outline_level=1)

    return workbook(style, May={"B1": 2024, "A2": 1, "A3": 7, "C3": 2, "C4": 3})


def report_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("May")
    sheet.write_merge(0, 0, 1, 2, 2024, xlwt.easyxf("font: bold on"))
    sheet.write(1, 0, 1, xlwt.easyxf("font: italic on"))
    sheet.write_merge(2, 3, 0, 0, 7, xlwt.easyxf("align: indent 2"))
    for row in (2, 3):
        sheet.write(row, 2, row)
        sheet.row(row).level = 1
    book.save(out := io.BytesIO())
    return out.getvalue()


def report_ods():
    def number(value, more=""):
        return f'<table:table-cell office:value-type="float" office:value="{value}" {more}/>'

    def row(*cells):
        return f"<table:table-row>{''.join(cells)}</table:table-row>"

    empty, covered = "<table:table-cell/>", "<table:covered-table-cell/>"
    rows = [
        row(empty, number(2024, 'table:style-name="head" table:number-columns-spanned="2"'), covered),
        row(number(1)),
        "<table:table-row-group>",
        row(number(7, 'table:style-name="inner" table:number-rows-spanned="2"'), empty, number(2)),
        row(covered, empty, number(3)),
        "</table:table-row-group>",
    ]
    styles = (
        '<style:style style:name="strong"><style:text-properties fo:font-weight="bold"/></style:style>'
        '<style:style style:name="head" style:parent-style-name="strong"/>'
        '<style:style style:name="inner"><style:paragraph-properties fo:margin-left="0.706cm"/></style:style>'
    )
    return open_document("".join(rows), styles)


@pytest.mark.parametrize("report", [report_xlsx, report_xls, report_ods])
def test_each_kind_of_workbook_gives_its_merges_bold_type_indents_and_outline(grid_of, report):
    grid = grid_of(report())
    formatting, places = grid.formatting, [(row, column) for row in range(1, 7) for column in range(1, 5)]
    assert formatting.merges == (Merge(1, 2, 1, 3), Merge(3, 1, 4, 1))
    assert [formatting.merges_in(row) for row in (2, 3, 4)] == [(), (Merge(3, 1, 4, 1),), ()]
    assert [place for place in places if formatting.is_bold(*place)] == [(1, 2)]
    assert {place: indent for place in places if (indent := formatting.indent(*place))} == {(3, 1): 2}
    assert [formatting.outline_level(row) for row in range(1, 6)] == [0, 0, 1, 1, 0]
    assert grid.rows(3) == [["7", "", "2"], ["7", "", "3"]]


def test_text_and_a_plain_sheet_have_no_formatting(grid_of):
    assert not grid_of("a,b\n1,2\n").formatting
    assert not grid_of(workbook(May={"A1": 1})).formatting


def test_rows_that_look_alike_are_one_run_and_too_many_runs_are_none(grid_of, monkeypatch):
    def with_bold(rows):
        def style(sheet):
            for row in rows:
                sheet[f"A{row}"].font = Font(bold=True)

        return grid_of(workbook(style, May={f"A{row}": row for row in range(1, 41)})).formatting

    monkeypatch.setattr(read, "MAX_FORMATTING", 10)
    assert [row for row, _ in with_bold(range(1, 31)).runs] == [1, 31]
    assert not with_bold(range(1, 31, 2))
