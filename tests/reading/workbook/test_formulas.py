import io

import pytest
import xlsxwriter
import xlwt

from tests.reading.files import open_document


def script_xlsx(results):
    with xlsxwriter.Workbook(out := io.BytesIO()) as book:
        sheet = book.add_worksheet("May")
        for row, result in enumerate(results):
            sheet.write(row, 0, row + 1)
            sheet.write_formula(row, 1, f"=A{row + 1}*2", None, result)
    return out.getvalue()


def script_ods(results):
    def row(number, result):
        value = "" if result is None else f'office:value-type="float" office:value="{result}"'
        first = f'<table:table-cell office:value-type="float" office:value="{number}"/>'
        return f'<table:table-row>{first}<table:table-cell table:formula="of:=[.A1]*2" {value}/></table:table-row>'

    return open_document("".join(row(*each) for each in enumerate(results, 1)))


def script_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("May")
    sheet.write(0, 0, 1)
    sheet.write(0, 1, xlwt.Formula("A1*2"))
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize("script", [script_xlsx, script_ods])
def test_zeros_stand_in_for_results_even_if_one_result_is_true(grid_of, script):
    content = script([0, 4, 0])
    (doubt,) = grid_of(content).doubts
    assert (doubt.kind, doubt.rows) == ("empty_formula", (1, 3))
    answered = [grid_of(content, option.hints) for option in doubt.options]
    assert [([row[1] for row in grid.rows()], grid.doubts) for grid in answered] == [
        (["", "4", ""], ()),
        (["0", "4", "0"], ()),
    ]


@pytest.mark.parametrize("content", [script_xls(), script_ods([None])], ids=["xls", "ods"])
def test_a_formula_with_no_result_is_a_doubt_in_any_workbook(grid_of, content):
    assert [(doubt.kind, doubt.rows) for doubt in grid_of(content).doubts] == [("empty_formula", (1,))]
