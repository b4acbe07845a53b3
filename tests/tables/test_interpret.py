import io
import subprocess
import sys
import zipfile
from datetime import date
from decimal import Decimal

import openpyxl
import pytest

from pytheas_core.errors import BadHint, Held, Refused
from pytheas_core.model import NO_HINTS, Finding, Hints, Layout
from pytheas_core.reading import MAX_TABLES, Grid
from pytheas_core.tables.builder import TableBuilder
from pytheas_core.tables.interpret import interpret, read_tables
from pytheas_core.tables.structure.accounting import row_classes
from pytheas_core.tables.structure.placement import Placement
from tests.tables.helpers import in_chunks, interpreted, kinds, table_of, values

REPORT = """Sales in March 2024,
,
Item,Units
Tools,
saw,3
Item,Units
axe,4
bad,9
Total,7
Source: tills,
stray,
"""
REPORT_LAYOUT = Layout(context=(1,), header=(3,), first=4, last=9, subheaders=(4,), skipped=(6,), footnotes=(10,))


def test_every_row_has_one_class():
    found = interpreted(REPORT, Hints(layouts=(REPORT_LAYOUT,), repairs={8: None}))
    classes = [
        "context",
        "blank",
        "header",
        "subheader",
        "data",
        "skipped",
        "data",
        "skipped",
        "total",
        "footnote",
        "other",
    ]
    assert row_classes(found.grids[""], found.reading.tables) == classes
    assert row_classes(found.grids[""], found.reading.tables, 5, 7) == classes[4:7]
    assert found.reading.parts[0].accounting == {name: classes.count(name) for name in classes}
    reading = found.tables[0].reading
    assert (reading.title, reading.period, reading.footnotes) == ("Sales in March 2024", "2024-03", ("Source: tills",))
    assert reading.row_count == 2


def test_tables_side_by_side():
    left, right = (Layout(header=(1,), first=2, last=4, columns=span) for span in ((1, 2), (4, 5)))
    found = interpreted("a,b,,c,d\n1,2,,3,4\n,,,5,6\n7,8,,,\n", Hints(layouts=(left, right)))
    assert [values(table, "_row") for table in found.tables] == [[2, 4], [2, 3]]
    assert values(found.tables[1], "d") == [4, 6]
    assert found.reading.parts[0].accounting == {"header": 1, "data": 3}


def test_one_table_settles_the_dates_of_another():
    layouts = (Layout(header=(1,), first=2, last=2), Layout(header=(4,), first=5, last=5))
    found = interpreted("a,b\nx,03/04/2024\n\nc,d\ny,03/25/2024\n", Hints(layouts=layouts))
    assert values(found.tables[0]) == [date(2024, 3, 4)]


def test_a_header_alone_is_a_table_of_no_rows():
    table = table_of("a,b")
    assert table.to_arrow().shape == (0, 3)
    assert table.cells() == [["a", "b"]]


def test_cells_are_the_source_text():
    table = table_of([["", "In"], ["Port", "Ships"], ["Hull ", "1,200*"], ["Leith"]], header=(1, 2), first=3)
    assert table.cells() == [["Port", "In Ships"], ["Hull ", "1,200*"], ["Leith", ""]]


def test_cells_without_a_header_keep_an_empty_last_field():
    assert table_of("a,1,\nb,2,", header=(), first=1).cells() == [["a", "1", ""], ["b", "2", ""]]


def test_padding_with_nuls_is_trimmed():
    assert values(table_of([["item", "units"], ["saw", "12\0\0"], ["axe", "7"]])) == [12, 7]


def test_a_broken_row_is_shown_with_its_likeliest_repair():
    rows = [["item", "units", "price"], *([f"part {n}", str(n), f"{n}.50"] for n in range(10, 20))]
    rows[4] = ["part", " small", "13", "13.50"]
    table = table_of(rows)
    assert kinds(table) == ["extra_field"]
    assert table.cells()[4] == rows[4]
    assert values(table, "item")[3] == "part, small"
    assert table_of(rows, table.doubts[0].options[0].hints).to_arrow() == table.to_arrow()


@pytest.mark.parametrize("size", [1, 2, 7])
def test_the_reading_does_not_depend_on_where_batches_end(size):
    rows = [["day", "item", "amount"], ["Tools"]]
    rows += [[f"0{n % 9 + 1}/03/2024", "saw", str(n)] for n in range(20)]
    rows += [["", "Subtotal", "190"], [], ["Paint"], ["25/03/2024", "red", "0.5*"], ["oops", "blue", "x"]]
    rows += [["Total", "", "190.5"], []]
    finding = Finding(Layout(header=(1,), first=2, last=len(rows), subheaders=(2, 25)), 1.0)

    def read(grid):
        draft = TableBuilder(Placement(grid, grid, finding, ()), 1, NO_HINTS, "file.csv")
        return draft.finish(draft.evidence)

    whole, split = read(Grid.of(rows)), read(in_chunks(Grid.of(rows), size))
    assert whole.schema.names[3:] == ["_group", "_marks", "_total", "_row"]
    assert len(whole.reading.totals) == 1
    assert split.reading == whole.reading
    assert split.to_arrow().equals(whole.to_arrow())


@pytest.mark.parametrize(
    "layouts",
    [
        [Layout(first=2, last=99)],
        [Layout(first=0, last=2)],
        [Layout(header=(2,), first=2, last=3)],
        [Layout(first=1, last=2, subheaders=(3,))],
        [Layout(first=1, last=2, footnotes=(9,))],
        [Layout(first=1, last=3, columns=(5, 6))],
        [Layout(first=1, last=2), Layout(first=2, last=3)],
    ],
)
def test_a_layout_that_cannot_apply_is_refused(layouts):
    with pytest.raises(BadHint):
        interpreted("a,b\n1,2\n3,4\n", Hints(layouts=tuple(layouts)))


def test_too_many_tables():
    layouts = tuple(Layout(first=row, last=row) for row in range(1, MAX_TABLES + 2))
    with pytest.raises(Refused, match="limit is 1,000"):
        interpreted("1,2\n" * len(layouts), Hints(layouts=layouts))


PLAIN = "item,units\n" + "".join(f"part {letter},{ord(letter)}\n" for letter in "abcdefghijkl")


def test_tables_are_numbered_through_an_archive_and_a_bad_member_is_named():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in (("a.csv", PLAIN), ("b.csv", "<!DOCTYPE html><html></html>"), ("c.csv", PLAIN)):
            archive.writestr(name, text)
    reading = interpreted(content.getvalue(), name="drop.zip").reading
    assert [(table.number, table.part) for table in reading.tables] == [(1, "a.csv"), (2, "c.csv")]
    assert [part.cause for part in reading.parts] == [None, "html", None]
    assert reading.unread == [reading.parts[1].error]


def test_a_workbooks_numbers_ignore_a_decimal_comma_meant_for_text_files(tmp_path):
    book = openpyxl.Workbook()
    for row in (["item", "weight"], ["saw", 1.234], ["axe", 972]):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    hints = Hints(decimal=",", layouts=(Layout(header=(1,), first=2, last=3),))
    assert values(interpret(tmp_path / "book.xlsx", hints).tables[0]) == [Decimal("1.234"), 972]


def test_the_library_gives_no_rows_of_a_table_in_doubt_until_it_is_accepted(tmp_path):
    path = tmp_path / "invoices.csv"
    path.write_text("invoice,issued,amount\n" + "".join(f"K{n},0{n}/0{10 - n}/2024,{n}.50\n" for n in range(1, 10)))
    (table,) = read_tables(str(path), threshold=0)
    assert "held" in repr(table)
    with pytest.raises(Held, match="month first"):
        table.to_pandas()
    assert table.accept().to_pandas()["amount"].sum() == Decimal("49.5")
    assert read_tables(path, Hints(date_order="mdy"))[0].to_pandas()["issued"][0] == date(2024, 1, 9)


def test_the_library_does_not_pass_over_a_file_without_tables(tmp_path):
    (tmp_path / "a.csv").write_text(PLAIN)
    with pytest.raises(Refused, match="No table"):
        read_tables(tmp_path / "a.csv", Hints(layouts=()))


def test_reading_a_file_does_not_import_pandas(tmp_path):
    (tmp_path / "a.csv").write_text(PLAIN + "part m,x\nTotal,1230\n")
    script = "import sys, pytheas_core.tables.interpret as i; i.read_tables('a.csv')[0].accept().to_arrow()"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'pandas' not in sys.modules"], cwd=tmp_path, check=True)
