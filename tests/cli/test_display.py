import io

from rich.console import Console

from pytheas_core.cli.display import display
from pytheas_core.model import Alternative, Doubt, Layout, PartReading, Reading, TableReading
from pytheas_core.reading import Grid

LONG = [["Name", "Count"], *([f"item {row}", str(row)] for row in range(2, 5001))]


def table(layout, number=1, layout_confidence=0.99, **rest):
    return TableReading(
        number=number, layout=layout, layout_confidence=layout_confidence, columns=(), row_count=0, **rest
    )


def shown(rows, *tables, only=None):
    console = Console(file=io.StringIO(), width=100)
    reading = Reading(parts=(PartReading(row_count=len(rows)),), tables=tables)
    console.print(display("a.csv", reading, {"": Grid.of(rows)}, only))
    return console.file.getvalue()


def test_a_long_body_is_elided_except_for_rows_in_question():
    doubt = Doubt(kind="extra_field", message="One field too many.", rows=(2500,))
    rival = Alternative((), 0.04, "row 5000 may be a note", (5000,))
    output = shown(LONG, table(Layout(header=(1,), first=2, last=5000), doubts=(doubt,), rivals=(rival,)))
    assert len(output.splitlines()) < 25
    assert "2,494 more rows" in output and "2500? data      item 2500" in output
    assert "Doubt 1: One field too many." in output and "Runner-up 1 (0.04): row 5000 may be a note" in output


def test_thousands_of_subheaders_are_elided_too():
    layout = Layout(header=(1,), first=2, last=5000, subheaders=tuple(range(2, 5000, 5)))
    assert len(shown(LONG, table(layout)).splitlines()) < 60


def test_cell_text_is_never_markup_or_a_control_code():
    output = shown([["[red]a[/red] :smile:", "\x1b[2J\u202e", "two\nlines"]], table(Layout(first=1, last=1)))
    assert "[red]a[/red] :smile: │ \\x1b[2J\\u202e │ two ↵ lines" in output


def test_confidence_is_rounded_down():
    assert "confidence 0.94" in shown(LONG[:3], table(Layout(first=1, last=3), layout_confidence=0.9499))


def test_one_of_two_tables_side_by_side():
    tables = [table(Layout(first=1, last=1, columns=(n, n)), number=n) for n in (1, 2)]
    output = shown([["left", "right"]], *tables, only=2)
    assert "right" in output and "left" not in output


def test_a_file_with_no_table_shows_its_text():
    output = shown([["Nothing to report"]])
    assert "No table found" in output and "other     Nothing to report" in output
