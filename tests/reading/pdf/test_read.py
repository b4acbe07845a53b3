import io
import json
import zipfile
from decimal import Decimal

import pypdfium2 as pdfium
import pytest
from click.testing import CliRunner
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Image as Picture
from reportlab.platypus import PageBreak

from pytheas_core import read_tables
from pytheas_core.cli.main import pytheas
from pytheas_core.errors import Refused
from pytheas_core.model import Hints
from pytheas_core.reading.formats import pdf as pdf_format
from pytheas_core.reading.pdf import page_png
from pytheas_core.reading.pdf.extract import document
from pytheas_core.tables import NAMESPACE, describe
from pytheas_core.tables.interpret import interpret
from tests.pdfs import HARVEST, PROSE, scan, table, text, write_pdf

CARD = {"pagesize": (420, 260), "topMargin": 30, "leftMargin": 30, "rightMargin": 30, "bottomMargin": 50}


@pytest.fixture
def report(tmp_path):
    return write_pdf(tmp_path / "report.pdf", text("Table 1: Harvest in 2024"), table(HARVEST, "three rules"), **CARD)


def refusal(path):
    with pytest.raises(Refused) as caught:
        interpret(path)
    assert caught.value.message.startswith(path.name)
    return caught.value


def test_a_table_is_typed_and_passes_the_gate(report):
    [found] = read_tables(report)
    first = found.to_arrow().to_pylist()[0]
    assert first == {"orchard": "Northfield", "trees": 1240, "crates": 310, "price": Decimal("12.50"), "_row": 4}
    assert (found.reading.title, found.reading.period) == ("Table 1: Harvest in 2024", "2024")
    [region] = describe(found.reading)["prov:wasDerivedFrom"][f"{NAMESPACE}regions"]
    assert region[f"{NAMESPACE}page"] == 1


@pytest.mark.parametrize("repeat", [0, 1])
def test_a_continued_table_loads_whole_and_its_total_is_checked(tmp_path, repeat):
    rows = [["Plot", "Trees"], *([f"Plot {n}", f"{n * 37 % 900}"] for n in range(90))]
    rows.append(["Total", str(sum(int(row[1]) for row in rows[1:]))])
    [found] = read_tables(write_pdf(tmp_path / "a.pdf", table(rows, "grid", repeatRows=repeat)))
    assert found.to_arrow()["plot"].to_pylist() == [row[0] for row in rows[1:-1]]
    assert len(found.reading.totals) == 1


def test_discover_prints_page_box_and_cells(report):
    [found] = json.loads(CliRunner().invoke(pytheas, ["discover", "--cells", str(report)]).stdout)["tables"]
    assert (found["page"], len(found["bbox"]), found["cells"]) == (1, 4, HARVEST)


def test_ingest_loads_it_under_the_name_of_the_file(report, tmp_path):
    (tmp_path / "drops").mkdir()
    report.rename(tmp_path / "drops" / report.name)
    arguments = ["ingest", str(tmp_path / "drops"), "--home", str(tmp_path / "home"), "--json"]
    [found] = json.loads(CliRunner().invoke(pytheas, arguments).stdout)["tables"]
    assert (found["state"], found["table"], found["page"]) == ("loaded", "report", 1)


def test_a_pdf_in_an_archive(report, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(report, "report.pdf")
    assert [each.reading.part for each in read_tables(tmp_path / "a.zip")] == ["report.pdf/page 1 table 1"]


def test_text_with_no_table_is_accounted_for(tmp_path):
    reading = interpret(write_pdf(tmp_path / "a.pdf", text(PROSE))).reading
    assert not reading.tables
    assert reading.unread


def test_the_picture_has_the_box(report):
    [region] = read_tables(report)[0].reading.regions
    picture = Image.open(io.BytesIO(page_png(report, region)))
    x0, top, _, bottom = (edge * picture.width / 420 for edge in region.bbox)
    row = [picture.getpixel((x, int((top + bottom) / 2))) for x in range(int(x0) - 25, int(x0))]
    assert any(red > 2 * blue for red, _, blue in row)


@pytest.mark.parametrize("degrees", [0.8, -2.5, 91, 180])
def test_a_scan_gives_the_same_table(report, tmp_path, degrees):
    [found] = read_tables(scan(report, tmp_path / "scan.pdf", degrees))
    assert found.cells() == HARVEST
    assert found.reading.title == "Table 1: Harvest in 2024"


@pytest.mark.parametrize("overlay", ["stamp", "hidden"])
def test_text_over_a_photograph_does_not_stand_in_for_it(report, tmp_path, overlay):
    canvas = Canvas(str(tmp_path / "photo.pdf"), (2100, 1300))
    canvas.drawInlineImage(pdfium.PdfDocument(report)[0].render(5, grayscale=True).to_pil(), 0, 0)
    canvas.drawString(1900, 1250, "Received" * (1 if overlay == "stamp" else 40), mode=0 if overlay == "stamp" else 3)
    canvas.save()
    [found], [original] = read_tables(tmp_path / "photo.pdf"), read_tables(report)
    assert found.cells() == HARVEST
    assert found.reading.regions[0].bbox == pytest.approx([5 * e for e in original.reading.regions[0].bbox], abs=10)


def test_a_smudged_digit_is_held_until_it_is_confirmed_or_corrected(report, tmp_path):
    page = pdfium.PdfDocument(report)[0]
    layer, scale = page.get_textpage(), 200 / 72
    left, low, right, high = layer.get_charbox(layer.get_text_range().index("488") + 1)
    picture = page.render(scale, grayscale=True).to_pil()
    picture.paste(90, [round(scale * edge) for edge in (left, 260 - high, (left + right) / 2, 260 - low)])
    picture.save(tmp_path / "scan.pdf", resolution=200)

    [found] = read_tables(tmp_path / "scan.pdf")
    [doubt] = found.doubts
    assert (found.held, doubt.rows) == (True, (6,))
    for hints in (doubt.options[0].hints, Hints(repairs={6: tuple(HARVEST[3])})):
        [settled] = read_tables(tmp_path / "scan.pdf", hints.only_for(found.reading.part, 1))
        assert not settled.held
    assert settled.to_arrow()["crates"][2].as_py() == 488


def test_a_password_is_named(tmp_path):
    assert refusal(write_pdf(tmp_path / "a.pdf", table(HARVEST), encrypt="secret")).cause == "encrypted"


def test_limits_on_editing_need_no_password(tmp_path):
    limits = StandardEncryption("", "owner", canModify=0)
    assert read_tables(write_pdf(tmp_path / "a.pdf", table(HARVEST), encrypt=limits))[0].cells() == HARVEST


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.9])
def test_a_file_that_was_cut_off_is_refused(report, kept):
    report.write_bytes(report.read_bytes()[: int(kept * report.stat().st_size)])
    assert refusal(report).cause == "damaged"


def test_blank_pages_are_refused(tmp_path):
    canvas = Canvas(str(tmp_path / "a.pdf"), (200, 200))
    canvas.showPage()
    canvas.save()
    assert refusal(tmp_path / "a.pdf").cause == "empty"


@pytest.mark.parametrize("limit", ["MAX_PDF_BYTES", "MAX_PDF_PAGES", "MAX_PAGE_INCHES"])
def test_past_a_limit(report, monkeypatch, limit):
    monkeypatch.setattr(document, limit, 0)
    assert refusal(report).cause == "too_large"


def test_without_the_extra_the_message_says_what_to_install(report, monkeypatch):
    monkeypatch.setattr(pdf_format, "_PDF_EXTRA", ("a_package_that_is_not_installed",))
    assert "pytheas-dagster[pdf]" in refusal(report).message


@pytest.mark.parametrize(("look", "dpi", "degrees"), [("grid", 200, 0), ("three rules", 96, 0), ("plain", 200, 90)])
def test_a_table_pasted_as_a_picture_is_read_with_the_caption_above_it(tmp_path, look, dpi, degrees):
    original = pdfium.PdfDocument(write_pdf(tmp_path / "a.pdf", table(HARVEST, look), **CARD))[0]
    original.render(dpi / 72, degrees, crop=(0, 0, 0, 0) if degrees else (20, 105, 30, 25)).to_pil().save(
        tmp_path / "a.png"
    )
    picture = Picture(tmp_path / "a.png", *((260, 420) if degrees else (370, 130)), hAlign="LEFT")
    path = write_pdf(tmp_path / "b.pdf", text(PROSE), text("Table 1: Harvest in 2024"), picture, text(PROSE))
    [found] = read_tables(path)
    assert found.cells() == HARVEST
    assert degrees or found.reading.title == "Table 1: Harvest in 2024"


@pytest.mark.parametrize("mark", ["*****", "..", "*"])
def test_a_scanned_cell_of_small_marks_is_read_or_asked_about(tmp_path, mark):
    rows = [*HARVEST[:3], [*HARVEST[3][:2], mark, HARVEST[3][3]], *HARVEST[4:]]
    [found] = read_tables(scan(write_pdf(tmp_path / "a.pdf", table(rows, "three rules"), **CARD), tmp_path / "b.pdf"))
    assert found.cells() == rows or [(doubt.kind, doubt.rows) for doubt in found.doubts] == [("misread", (4,))]


@pytest.mark.parametrize(("words", "missed"), [("Table 2: Pests by orchard", 1), ("Table 1 shows a good year.", 0)])
def test_a_caption_with_no_table_found_under_it_does_not_go_unseen(tmp_path, words, missed):
    blocks = [table(HARVEST), PageBreak(), text(PROSE), text(words), text("North: moth"), text("South: none")]
    reading = interpret(write_pdf(tmp_path / "a.pdf", *blocks)).reading
    assert (len(reading.tables), reading.missed) == (1, ["No table was found in page 2."] * missed)
