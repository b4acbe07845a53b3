import pytest

from pytheas_core.reading import Merge, spill

ROWS = "<tr><th>Day<th>Payee<th>Amount<tr><td>2024-03-01<td>Café &amp; Co<td>4.50"
WANTED = [["Day", "Payee", "Amount"], ["2024-03-01", "Café & Co", "4.50"]]


@pytest.mark.parametrize(
    "content",
    [
        f"<table>{ROWS}</table>".encode(),
        f"\ufeff\n<!-- export --><HTML><body><TABLE>{ROWS.replace('td', 'TD')}".encode(),
        f"<html><table><tbody>{ROWS}</tbody></table>".encode("utf-16"),
        f'<meta charset="iso-8859-1"><table>{ROWS}</table>'.encode("cp1252"),
        f'<meta charset="utf-8"><table>{ROWS}</table>'.encode("cp1252"),
        f"<html><script>'<td>1'</script><table><tr><td><table>{ROWS}</table></table>".encode(),
        f"<table>{ROWS.replace('4.50', '<span style=display:none>0450</span> <i>4</i>.50')}</table>".encode(),
    ],
    ids=range(7),
)
def test_a_table_however_its_page_is_written(grid_of, content):
    assert [row for row in grid_of(content).rows() if any(row)] == WANTED


def test_a_page_is_laid_out_as_a_spreadsheet_opens_it(grid_of):
    head = '<tr><th rowspan="2">Site<th colspan="2">Visits<tr><th>May<th>June'
    body = "<tr><td rowspan=2>North<br>bay<td>1<td rowspan=2>7<tr><td>2"
    grid = grid_of(f"<html><title>Export</title><h1>Visits</h1><table>{head}{body}</table><p>Source: gates")
    assert grid.rows() == [
        ["Visits"],
        ["Site", "Visits", ""],
        ["Site", "May", "June"],
        ["North bay", "1", "7"],
        ["North bay", "2", ""],
        [""],
        ["Source: gates"],
    ]
    assert grid.formatting.merges_in(2) == (Merge(2, 1, 3, 1), Merge(2, 2, 2, 3))
    assert [grid.formatting.is_bold(row, 2) for row in (2, 3, 4)] == [True, True, False]


@pytest.mark.parametrize(
    "page",
    [
        "<title>404 - File not found</title><table><tr><th>Module<td>Core<tr><th>Handler<td>Static</table>",
        "<html><h1>Your session has expired</h1><table><tr><td>Reference<td>18.2</table>",
        "<html><table><tr><td>User<td>Name<tr><td>Key<td><input type=password></table>",
        f"<html><p>{'A long article. ' * 200}<table><tr><td>Home<td>About</table>",
    ],
    ids=range(4),
)
def test_an_error_page_or_an_article_is_refused_although_it_has_a_table(refusal_of, page):
    assert refusal_of(page).cause == "html"


def test_a_report_about_errors_is_read_in_batches(grid_of, monkeypatch):
    monkeypatch.setattr(spill, "_BATCH_CELLS", 30)
    grid = grid_of("<title>Error log</title><table>" + "".join(f"<tr><td>{row}<td>a<td>b" for row in range(50)))
    assert len(grid.chunks) > 1
    assert [row[0] for row in grid.rows(1, 50)] == list(map(str, range(50)))


def test_a_span_past_the_limit_is_refused(refusal_of):
    assert refusal_of(f"<table>{ROWS}<tr><td colspan=999999>x</table>").cause == "too_wide"
