import io

import pytest
import xlwt

from tests.reading.files import open_document, workbook

SHOWN = [
    (0.125, "0.0%", "12.5%"),
    (0.123456, "0%", "12.3456%"),
    (-0.07, "0.00%;[Red](0.00%)", "-7%"),
    (1, "0.00 %", "100%"),
    (12.5, '0.0"%"', "12.5%"),
    (1234567, "#,##0,", "1234.567"),
    (2000000, "#,##0.0,,;(#,##0.0,,)", "2"),
    (-1500, '"£"#,##0,', "-£1.5"),
    (2500000, '0.0,,"M"', "2500000"),
    (2500000, '[>=1000000]"$"0.0,,"M";"$"0', "$2500000"),
    (-12.345, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "-$12.345"),
    (0, '_-[$£-809]* #,##0.00_-;-[$£-809]* #,##0.00_-;_-[$£-809]* "-"??_-', "£0"),
    (1234.5, "#,##0.00\\ [$€-407]", "1234.5 €"),
    (9, "[$CHF]\\ #,##0.00", "CHF 9"),
    (501, "00000;@", "00501"),
    (42, '"INV-"0000', "INV-0042"),
    (123456, '"INV-"0000', "INV-123456"),
    (1234.5678, "#,##0.00", "1234.5678"),
    (-3, "0.00;[Red]0.00", "-3"),
    (1500, "0.00E+00", "1500"),
    (0.5, "# ?/?", "0.5"),
    (7, "[$-409]General", "7"),
]


def formatted_xlsx():
    def style(sheet):
        for row, (_, code, _) in enumerate(SHOWN, 1):
            sheet[f"A{row}"].number_format = code

    return workbook(style, May={f"A{row}": value for row, (value, _, _) in enumerate(SHOWN, 1)})


def formatted_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("May")
    for row, (value, code, _) in enumerate(SHOWN):
        # Numbers side by side share one record.
        for column in range(1 + row % 2):
            sheet.write(row, column, value, xlwt.easyxf(num_format_str=code))
    book.save(out := io.BytesIO())
    return out.getvalue()


@pytest.mark.parametrize("formatted", [formatted_xlsx, formatted_xls])
def test_a_number_has_the_scale_and_signs_that_it_is_shown_with_and_all_its_digits(grid_of, formatted):
    grid = grid_of(formatted())
    assert [row[0] for row in grid.rows()] == [text for _, _, text in SHOWN]
    assert 1 in grid.numeric_columns


def test_the_number_styles_of_an_open_document(grid_of):
    numbers = {
        "zip": '<number:number number:decimal-places="0" number:min-integer-digits="5"/>',
        "thousands": '<number:number number:grouping="true" number:display-factor="1000"/>',
        "pounds": '<number:currency-symbol>£</number:currency-symbol><number:number number:decimal-places="2"/>',
        "debts": '<number:text>-</number:text><number:number/><style:map style:condition="value()&gt;=0" '
        'style:apply-style-name="pounds"/>',
    }
    styles = "".join(
        f'<number:number-style style:name="{name}">{parts}</number:number-style>'
        f'<style:style style:name="in-{name}" style:data-style-name="{name}"/>'
        for name, parts in numbers.items()
    )
    cells = [
        'office:value-type="float" office:value="501"',
        'office:value-type="float" office:value="1234567" table:style-name="in-thousands"',
        'office:value-type="currency" office:value="-2.5" table:style-name="in-debts"',
        'office:value-type="percentage" office:value="0.125"',
        'office:value-type="currency" office:currency="SEK" office:value="3"',
    ]
    row = "".join(f"<table:table-cell {each}/>" for each in cells)
    rows = f'<table:table-row table:number-rows-repeated="2">{row}</table:table-row>'
    grid = grid_of(open_document(f'<table:table-column table:default-cell-style-name="in-zip"/>{rows}', styles))
    assert grid.rows() == [["00501", "1234.567", "-£2.5", "12.5%", "3 SEK"]] * 2
