from random import Random

import pypdfium2 as pdfium
import pytest
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import PageBreak, Table

from pytheas_core.reading import read_grids
from pytheas_core.reading.pdf import Box, Word, find_fragments, merged_fragments, read_pages
from research.pdf.blocks import BlockWriter
from research.pdf.figures import chart
from research.pdf.generate import generate_page
from tests.pdfs import ALL, HARVEST, PROSE, gap, table, text, write_pdf


def printed(path):
    return [grid.rows(each.first, each.last) for grid in read_grids(path) for each in grid.pdf.regions]


def long_table(count):
    return [
        HARVEST[0],
        *([f"Plot {n}", f"{n * 37 % 900 + 50}", f"{n * 7 % 90}", f"{n % 9 + 8}.25"] for n in range(count)),
    ]


def test_caption_notes_and_prose(tmp_path):
    blocks = [text("Table 2: Harvest by orchard"), text("(crates of 18 kg)"), table(HARVEST, "three rules")]
    notes = [text("* Provisional.", 8), text("Source: the growers' returns.", 8)]
    [grid] = read_grids(
        write_pdf(tmp_path / "a.pdf", text(PROSE), *blocks, *notes, gap(), text("Next year is to come."))
    )
    lines, layout = [row[0] for row in grid.rows()], grid.pdf.layout
    assert grid.part == "page 1 table 1"
    assert [lines[row - 1] for row in layout.context] == ["Table 2: Harvest by orchard", "(crates of 18 kg)"]
    assert [lines[row - 1] for row in layout.footnotes] == ["* Provisional.", "Source: the growers' returns."]
    assert (grid.pdf.prose, grid.pdf.prose_after) == ((PROSE.strip(),), ("Next year is to come.",))


def test_prose_lists_contents_and_charts_are_not_tables(tmp_path):
    items = [text(f"Prune the {kind} in winter", leftIndent=30, bulletText="•") for kind in ("pears", "plums", "figs")]
    contents = [["Foreword", "1"], ["The season", "3"], ["Pests", "9"], ["Prices", "14"], ["Members", "22"]]
    columns = Table([[text(PROSE * 2, alignment=4), text(PROSE * 2, alignment=4)]], 220)
    charts = [chart(BlockWriter(Random(seed), "Helvetica", 9), 400) for seed in range(4)]
    assert printed(write_pdf(tmp_path / "a.pdf", columns, *items, gap(), table(contents), PageBreak(), *charts)) == []


@pytest.mark.parametrize("look", ["grid", "plain"])
def test_a_table_beside_a_column_of_prose(tmp_path, look):
    columns = Table([[text(PROSE * 2), table(HARVEST, look, [80, 45, 45, 45])]], 230, style=[("VALIGN", *ALL, "TOP")])
    assert printed(write_pdf(tmp_path / "a.pdf", columns)) == [HARVEST]


def test_a_table_beside_a_list(tmp_path):
    items = [text(f"Prune the {kind}", 9, leftIndent=20, bulletText="•") for kind in ("pears", "plums", "figs") * 2]
    columns = Table([[table(HARVEST, widths=[80, 45, 45, 45]), items]], 235, style=[("VALIGN", *ALL, "TOP")])
    assert printed(write_pdf(tmp_path / "a.pdf", columns)) == [HARVEST]


@pytest.mark.parametrize("look", ["grid", "plain"])
def test_stacked_tables_stay_apart(tmp_path, look):
    other = [
        ["Variety", "Weight", "Sugar"],
        ["Russet", "112", "14.1"],
        ["Pippin", "98", "12.7"],
        ["Codlin", "140", "9.8"],
    ]
    assert printed(write_pdf(tmp_path / "a.pdf", table(HARVEST, look), gap(10), table(other, look))) == [HARVEST, other]


def test_rows_after_a_wide_gap_are_the_same_table(tmp_path):
    assert printed(write_pdf(tmp_path / "a.pdf", table(HARVEST), gap(25), table(HARVEST[1:2]))) == [
        HARVEST + HARVEST[1:2]
    ]


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("turn", [0, 90])
def test_the_box_is_on_the_page_as_shown(tmp_path, rotation, turn):
    canvas = Canvas(str(tmp_path / "a.pdf"), (500, 700))
    canvas.translate(300 if turn else 60, 200)
    canvas.rotate(turn)
    block = table(HARVEST)
    block.wrapOn(canvas, 400, 400)
    block.drawOn(canvas, 0, 0)
    canvas.save()
    document = pdfium.PdfDocument(tmp_path / "a.pdf")
    document[0].set_cropbox(20, 30, 480, 690)
    document[0].set_rotation(rotation)
    document.save(tmp_path / "b.pdf")
    ink = pdfium.PdfDocument(tmp_path / "b.pdf")[0].render(grayscale=True).to_pil().point(lambda grey: 255 - grey)

    [grid] = read_grids(tmp_path / "b.pdf")
    assert grid.rows() == HARVEST
    assert grid.pdf.regions[0].bbox == pytest.approx(ink.getbbox(), abs=3)


@pytest.mark.parametrize("look", ["grid", "plain"])
@pytest.mark.parametrize("repeat", [0, 1])
@pytest.mark.parametrize("count", [38, 50])
def test_a_table_runs_on_over_pages(tmp_path, look, repeat, count):
    rows = long_table(count)
    [grid] = read_grids(write_pdf(tmp_path / "a.pdf", table(rows, look, repeatRows=repeat)))
    assert [region.page for region in grid.pdf.regions] == [1, 2]
    assert [row for number, row in enumerate(grid.rows(), 1) if number not in grid.pdf.layout.skipped] == rows
    assert not grid.doubts


def test_a_new_heading_opens_a_new_table_with_the_same_columns(tmp_path):
    rows = long_table(34)
    path = write_pdf(tmp_path / "a.pdf", text("East"), table(rows), PageBreak(), text("West"), table(rows))
    assert [grid.rows()[0][0] for grid in read_grids(path)] == ["East", "West"]


def test_k_means_finds_the_bands_of_a_page():
    bands = [[Word(0, top + 12 * line, 200, top + 12 * line + 10) for line in range(5)] for top in (50, 300, 500)]
    assert find_fragments([word for band in bands for word in band]) == bands


def test_the_network_keeps_the_fragments_of_a_table(tmp_path):
    path = write_pdf(tmp_path / "a.pdf", text(PROSE * 2), gap(150), table(HARVEST), gap(150), text(PROSE * 2))
    with path.open("rb") as file:
        [page] = read_pages(file)
    [box] = merged_fragments(page, page.words)
    assert " ".join(word.text for word in page.words_in(box)) == " ".join(cell for row in HARVEST for cell in row)


@pytest.mark.parametrize("seed", range(12))
def test_no_word_of_a_table_is_lost_or_doubled(tmp_path, seed):
    path = tmp_path / "a.pdf"
    path.write_bytes(generate_page(Random(f"test {seed}")).pdf)
    with path.open("rb") as file:
        [page] = read_pages(file)
    for grid in read_grids(path):
        for region in grid.pdf.regions:
            cells = " ".join(cell for row in grid.rows(region.first, region.last) for cell in row)
            assert sorted(cells.split()) == sorted(word.text for word in page.words_in(Box(*region.bbox)))
