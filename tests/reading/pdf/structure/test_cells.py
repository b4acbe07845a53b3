import pytest
from reportlab.lib.colors import black, white

from pytheas_core.reading import read_grids
from tests.pdfs import ALL, HARVEST, LOOKS, PROSE, table, text, write_pdf


@pytest.fixture
def read(tmp_path):
    def read(*blocks):
        [grid] = read_grids(write_pdf(tmp_path / "a.pdf", text(PROSE), *blocks, text(PROSE)))
        [region] = grid.pdf.regions
        return grid.rows(region.first, region.last), [doubt.kind for doubt in grid.doubts]

    return read


def unwrapped(rows):
    return [[cell.replace("\n", " ") for cell in row] for row in rows]


@pytest.mark.parametrize("look", LOOKS)
def test_every_look_gives_the_same_cells(read, look):
    assert read(table(HARVEST, look)) == (HARVEST, [])


@pytest.mark.parametrize("look", ["grid", "three rules", "plain"])
@pytest.mark.parametrize("place", ["TOP", "MIDDLE", "BOTTOM"])
def test_wrapped_text_is_one_cell(read, look, place):
    rows = [["Orchard", "Trees in\nbearing", "Crates", "Price"], *HARVEST[1:]]
    rows[2] = ["Mill Lane and the\nLower Terraces", "860", "204", "11.75"]
    rows[4] = ["Riverside Community\nGarden", "445", "97", "9.90"]
    assert read(table(rows, look, style=[("VALIGN", *ALL, place)])) == (unwrapped(rows), [])


@pytest.mark.parametrize("look", ["grid", "row rules", "three rules", "plain"])
def test_a_table_of_words(read, look):
    rows = [
        ["Pest", "Signs", "Remedy"],
        ["Codling moth", "Holes in the fruit, with\ncrumbs at the entrance", "Hang traps in May"],
        ["Woolly aphid", "White fluff on the bark", "Scrub the colonies off\nand prune out galls"],
        ["Sawfly", "Ribbon scars", "Pick off the fruitlets"],
        ["Winter moth", "Leaves tied with silk", "Fit grease bands"],
    ]
    style = [("ALIGN", *ALL, "LEFT"), ("VALIGN", *ALL, "TOP")]
    assert read(table(rows, look, [100, 150, 150], style))[0] == unwrapped(rows)


@pytest.mark.parametrize(
    "style",
    [LOOKS["grid"], [("LINEBELOW", (1, 0), (-1, 0), 0.5, black), ("LINEBELOW", (0, 1), (-1, 1), 0.5, black)], []],
    ids=["grid", "ruled", "plain"],
)
def test_a_spanning_label_is_in_its_first_column(read, style):
    rows = [["Orchard", "2023", "", "", "2024", "", ""], ["", *["Early", "Mid", "Late"] * 2]]
    rows += [[row[0], *row[1:], *row[1:]] for row in HARVEST[1:]]
    spans = [("SPAN", (1, 0), (3, 0)), ("SPAN", (4, 0), (6, 0)), ("ALIGN", (1, 0), (-1, -1), "CENTER")]
    assert read(table(rows, widths=[100] + [52] * 6, style=[*spans, *style])) == (rows, [])


def test_a_cell_that_spans_rows_is_in_the_first(read):
    rows = [["Valley", *HARVEST[0]], *([valley, *row] for valley, row in zip("E  W ", HARVEST[1:], strict=True))]
    rows = [[cell.strip() for cell in row] for row in rows]
    style = [("SPAN", (0, 1), (0, 3)), ("SPAN", (0, 4), (0, 5)), ("VALIGN", *ALL, "MIDDLE")]
    assert read(table(rows, "grid", [60, 90, 70, 70, 70], style)) == (rows, [])


@pytest.mark.parametrize("look", ["plain", "column rules"])
def test_a_statement_keeps_debits_and_credits_apart(read, look):
    rows = [
        ["Date", "Details", "Paid out", "Paid in", "Balance"],
        ["02/03/2024", "Opening balance", "", "", "1,500.00"],
        ["14/03/2024", "Card payment\nHartley Seeds Ltd", "42.10", "", "1,457.90"],
        ["15/03/2024", "Transfer", "", "300.00", "1,757.90"],
        ["", "Direct debit\nRef 88213", "19.99", "", "1,737.91"],
        ["28/03/2024", "Market takings", "", "812.45", "2,550.36"],
    ]
    style = [("ALIGN", (1, 0), (1, -1), "LEFT"), ("VALIGN", *ALL, "TOP")]
    assert read(table(rows, look, [75, 150, 70, 70, 70], style)) == (unwrapped(rows), [])


def test_accounts_with_groups_leaders_and_distant_currency_signs(read):
    rows = [
        ["", "", "2024", "", "2023"],
        ["Income:", "", "", "", ""],
        ["  Fruit sales . . . . . . . . . .", "$", "48,210", "$", "45,007"],
        ["  Grants ......................", "", "2,400", "", "—"],
        ["Costs:", "", "", "", ""],
        ["  Wages", "", "(21,950)", "", "(20,112)"],
        ["Surplus", "$", "28,660", "$", "24,895"],
    ]
    assert read(table(rows, widths=[200, 20, 60, 20, 60], style=[("LINEABOVE", (1, -1), (-1, -1), 0.5, black)]))[0] == [
        ["", "2024", "2023"],
        ["Income:", "", ""],
        ["Fruit sales", "$ 48,210", "$ 45,007"],
        ["Grants", "2,400", "—"],
        ["Costs:", "", ""],
        ["Wages", "(21,950)", "(20,112)"],
        ["Surplus", "$ 28,660", "$ 24,895"],
    ]


def test_thousands_parted_by_a_space_are_one_number(read):
    rows = [[cell.replace(",", " ").replace(".", ",") for cell in row] for row in HARVEST]
    assert read(table(rows)) == (rows, [])


def test_a_footnote_mark_is_not_one_more_digit(read):
    rows = [*HARVEST[:-1], [*HARVEST[-1][:-1], text("12.05<super>1</super>", alignment=2)]]
    assert read(table(rows, "grid"))[0][-1][-1] == "12.05¹"


def test_white_on_white_is_not_read(read):
    rows, _ = read(table(HARVEST, "grid", style=[("TEXTCOLOR", (2, 2), (2, 2), white)]))
    assert rows[2] == ["Mill Lane", "860", "", "11.75"]


def test_a_total_outside_the_rules_is_a_row(read):
    rows = [*HARVEST, ["Total", "5,862", "1,450", ""]]
    assert read(table(rows, style=[("GRID", (0, 0), (-1, -2), 0.5, black)])) == (rows, [])


def test_a_label_that_may_wrap_or_head_a_group_is_doubted(read):
    rows = [
        *HARVEST[:3],
        ["Old Quarry Pear Walk", "2,015", "488", "13.20"],
        ["Western Slopes", "", "", ""],
        *HARVEST[4:],
    ]
    assert read(table(rows)) == (rows, ["unclear_cells"])


PESTS = [
    ["Pest", "Signs", "Remedy"],
    ["Sawfly", "Scars", "Pick"],
    ["Aphid", "Fluff", "Scrub"],
    ["Mite", "Webs", "Wash"],
]
LEFT = [("ALIGN", *ALL, "LEFT")]


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        # Text that stands on the bottom line of its row, in rows with no padding.
        (
            [*PESTS, ["Moth", "Holes", "Hang traps in\nlate May"], ["Scab", "Spots", "Prune"]],
            {"style": [*LEFT, ("TOPPADDING", *ALL, 0), ("BOTTOMPADDING", *ALL, 0)], "look": "three rules"},
        ),
        # Values too wide for their cells.
        (
            [HARVEST[0], *([name, "(77)", "8871.0%", price] for name, _, _, price in HARVEST[1:])],
            {"widths": [130, 40, 38, 70], "look": "grid"},
        ),
        # A row with no values, after a label that ends as an unfinished one does.
        (
            [*HARVEST[:2], ["Those not accounted for", "1", "2", "3.00"], ["Other orchards", "", "", ""], *HARVEST[2:]],
            {"style": [("TOPPADDING", *ALL, 7)]},
        ),
    ],
    ids=["torn", "overflowing", "padded"],
)
def test_what_could_be_grouped_another_way_is_right_or_asked_about(read, rows, options):
    cells, doubts = read(table(rows, **options))
    assert cells == unwrapped(rows) or "unclear_cells" in doubts
