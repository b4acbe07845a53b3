import pytest

from pytheas_core.errors import BadHint
from pytheas_core.model import Hints

TABLE = [["item", "stock", "price", "bin"], ["Hinge", "478", "11.71", "A1"], ["Hook", "27", "7.54", "B2"]]


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " ", "   ", ":", "^", "~", "||", "~|~", "¦", "\x1f"])
@pytest.mark.parametrize("preamble", ["", "Stock\n\n", "Stock, by bin\nCounted in May; not audited\n"])
def test_delimiters_under_any_preamble(grid_of, delimiter, preamble):
    grid = grid_of(preamble + "".join(delimiter.join(row) + "\n" for row in TABLE))
    assert (grid.rows()[-3:], grid.doubts) == (TABLE, ())


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("1,5;2,5\n3,5;4,25\n", ["3,5", "4,25"]),
        ("name;amount\nSmith, Jo;1,5\nDoe, Al;2,5\n", ["Doe, Al", "2,5"]),
        ("id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", ["3", "g;h;i"]),
        ("id\ttags\n1\ta,b,c\n2\td,e,f\n", ["2", "d,e,f"]),
        ('a, b, c\n1, "x, y", 3\n', ["1", "x, y", " 3"]),
        ("Staff\n\nname, age\nJo, 31\nAl, 45\n", ["Al", " 45"]),
        ("amount\n12,5\n3\n7,25\n", ["7,25"]),
        ("name\nAl Doe\nCher\nBo Li\nSmith, Jo\nMo Ng\nDoe, Al\n", ["Doe, Al"]),
        ("seen at\n2024-05-01 10:30\n2024-05-02 11:45\n", ["2024-05-02 11:45"]),
        ("full name\nJo Smith\nAl Doe\n", ["Al Doe"]),
        ("'id','name'\n'1','Jo, the boss'\n'2','O'Neil, Al'\n", ["2", "O'Neil, Al"]),
        ("a,b,c\n'007,x,'008\n'009,y,'010\n", ["'009", "y", "'010"]),
        ('a,b\n1,"5\\" nail"\n2,"say \\"hi\\""\n', ["2", 'say "hi"']),
        ('a,b\n"C:\\temp\\",1\n"D:\\",2\n', ["D:\\", "2"]),
        ("a,b\n1,x\n2,y\n3,Doe\\, Al\n", ["3", "Doe, Al"]),
        ("a,b\n1,2\n\x1a", ["1", "2"]),
    ],
)
def test_what_looks_like_another_dialect(grid_of, text, last):
    grid = grid_of(text)
    assert (grid.rows()[-1], grid.doubts) == (last, ())


@pytest.mark.parametrize("line", ["sep=|", '"sep=|"', "\ufeffSEP=|"])
def test_a_sep_line_is_obeyed_and_is_no_row(grid_of, line):
    assert grid_of(f"{line}\r\na,b|c\r\n").rows() == [["a,b", "c"]]


@pytest.mark.parametrize("text", ["name\nSmith, Jo\nDoe, Al\n", "report month\nMay 2024\nJune 2024\n"])
def test_one_column_or_two_is_a_doubt(grid_of, text):
    (doubt,) = grid_of(text).doubts
    answered = [grid_of(text, option.hints) for option in doubt.options]
    assert sorted((grid.width, grid.doubts) for grid in answered) == [(1, ()), (2, ())]


def test_hints_override_what_is_found(grid_of):
    assert grid_of('a,b;"c"\n', Hints(delimiter=";", quote="")).rows() == [["a,b", '"c"']]


@pytest.mark.parametrize("hints", [Hints(delimiter="\n"), Hints(quote="<<"), Hints(delimiter=",", escape=",")])
def test_an_impossible_dialect_is_a_bad_hint(grid_of, hints):
    with pytest.raises(BadHint):
        grid_of("a,b\n", hints)


def test_a_pinned_delimiter_that_the_file_lacks_is_a_doubt(grid_of):
    text, pinned = "item\tprice\nHinge\t4.50\nBolt\t0.20\n", Hints(delimiter=";")
    (doubt,) = grid_of(text, pinned).doubts
    answered = [grid_of(text, pinned | option.hints) for option in doubt.options]
    assert [(grid.width, grid.doubts) for grid in answered] == [(2, ()), (1, ())]
    assert not grid_of("item\nHinge\nBolt\n", pinned).doubts


def test_columns_of_fixed_width_with_empty_cells_do_not_pass_as_one_column(grid_of):
    rows = [("Item", "Ref", "Price"), *((f"Door stop {n}", f"R{n}" * (n % 2), f"{n}.50") for n in range(8))]
    grid = grid_of("".join(f"{item:14}{ref:6}{price:>8}\n" for item, ref, price in rows))
    assert (grid.rows(), grid.doubts) == (list(map(list, rows)), ())


@pytest.mark.parametrize("form", ['"{}"\t', "{}\t", '"{}\t"', "\t{}"])
def test_tabs_that_keep_numbers_as_text_are_padding(grid_of, form):
    rows = [[f"420000216820240000{row}", "Alder Tools", f"{row}.60"] for row in range(6)]
    grid = grid_of("id,payee,amount\n" + "".join(",".join(map(form.format, row)) + "\n" for row in rows))
    assert ([[cell.strip() for cell in row] for row in grid.rows(2)], grid.doubts) == (rows, ())
