import pytest

from pytheas_core.reading import Merge

SPACE = "urn:schemas-microsoft-com:office:spreadsheet"
STYLES = (
    '<Styles><Style ss:ID="head"><Font ss:Bold="1"/></Style>'
    '<Style ss:ID="share"><NumberFormat ss:Format="Percent"/></Style>'
    '<Style ss:ID="zip"><NumberFormat ss:Format="00000"/></Style></Styles>'
)


def cell(kind, value, more=""):
    return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'


def book(*tables, after=""):
    sheets = (f'<Worksheet ss:Name="S{at}"><Table>{each}</Table>{after}</Worksheet>' for at, each in enumerate(tables))
    opening = f'<?xml version="1.0"?>\n<?mso-application progid="Excel.Sheet"?>\n<Workbook xmlns="{SPACE}"'
    return f'{opening} xmlns:ss="{SPACE}">{STYLES}{"".join(sheets)}</Workbook>'


@pytest.mark.parametrize(
    "encode", [str.encode, lambda text: b"\r\n" + text.encode(), lambda text: text.encode("utf-16")]
)
def test_cells_have_their_places_and_their_formats(grids_of, encode):
    title = cell("String", "Café", 'ss:MergeAcross="1" ss:StyleID="head"') + cell("Boolean", 1)
    first = cell("Number", 501, 'ss:MergeDown="1"') + cell("Number", 0.125, 'ss:StyleID="share"')
    second = cell("DateTime", "2024-03-01T00:00:00.000", 'ss:Index="2"') + cell("DateTime", "1899-12-31T09:30:00.000")
    table = f'<Column ss:StyleID="zip"/><Row>{title}</Row><Row ss:Index="3">{first}</Row><Row>{second}</Row>'
    grid, other = grids_of(encode(book(table, "<Row/>", f"<Row>{cell('String', '1.250')}</Row>")))
    assert grid.rows() == [["Café", "", "TRUE"], [""], ["00501", "12.5%"], ["00501", "2024-03-01", "09:30:00"]]
    assert (grid.formatting.merges, grid.formatting.is_bold(1, 1)) == ((Merge(1, 1, 1, 2), Merge(3, 1, 4, 1)), True)
    assert [(each.part, each.numeric_columns) for each in (grid, other)] == [("S0", {1, 2, 3}), ("S2", set())]


def test_a_formula_without_its_result_is_a_doubt(grid_of):
    grid = grid_of(book(f'<Row>{cell("Number", 2)}<Cell ss:Formula="=RC[-1]*2"/></Row>'))
    assert [(doubt.kind, doubt.rows) for doubt in grid.doubts] == [("empty_formula", (1,))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (book(f"<Row>{cell('Number', 2)}</Row>")[:-30], "damaged"),
        (book(f'<Row ss:Index="999999999">{cell("Number", 2)}</Row>'), "too_large"),
        (book("<Row/>"), "empty"),
    ],
    ids=range(3),
)
def test_what_cannot_be_read_is_refused(refusal_of, content, cause):
    assert refusal_of(content).cause == cause
