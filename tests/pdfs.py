"""Small PDFs for tests."""

import numpy as np
import pypdfium2 as pdfium
from PIL import Image
from reportlab.lib.colors import black, lightgrey, white
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Spacer, Table

ALL, HEAD, FOOT = ((0, 0), (-1, -1)), ((0, 0), (-1, 0)), ((0, -1), (-1, -1))
LOOKS = {
    "grid": [("GRID", *ALL, 0.5, black)],
    "three rules": [("LINEABOVE", *HEAD, 1, black), ("LINEBELOW", *HEAD, 0.5, black), ("LINEBELOW", *FOOT, 1, black)],
    "row rules": [("LINEBELOW", *ALL, 0.5, black)],
    "column rules": [("BOX", *ALL, 1, black), ("LINEAFTER", *ALL, 0.5, black), ("LINEBELOW", *HEAD, 0.5, black)],
    "stripes": [("ROWBACKGROUNDS", *ALL, [lightgrey, white])],
    "dark header": [("BACKGROUND", *HEAD, black), ("TEXTCOLOR", *HEAD, white)],
    "boxed header": [("GRID", *HEAD, 0.5, black)],
    "plain": [],
}
HARVEST = [
    ["Orchard", "Trees", "Crates", "Price"],
    ["Northfield", "1,240", "310", "12.50"],
    ["Mill Lane", "860", "204", "11.75"],
    ["Old Quarry", "2,015", "488", "13.20"],
    ["Riverside", "445", "97", "9.90"],
    ["Top Meadow", "1,302", "351", "12.05"],
]
PROSE = (
    "The growers met in the autumn to compare what each of them had picked, and they agreed that the late frost had "
    "done less harm than was feared at the time. Prices held up well through the season, although the smaller "
    "orchards found it hard to hire enough hands, and some of the fruit was left on the trees until it fell. "
)


def text(words, size=10, **style):
    return Paragraph(words, ParagraphStyle("", fontSize=size, leading=1.2 * size, spaceAfter=8, **style))


def table(rows, look="plain", widths=None, style=(), **options):
    widths = widths or [130] + [70] * (len(rows[0]) - 1)
    style = [("ALIGN", (1, 0), (-1, -1), "RIGHT"), *LOOKS[look], *style]
    return Table(rows, widths, style=style, hAlign="LEFT", spaceAfter=8, **options)


def gap(height=20):
    return Spacer(1, height)


def write_pdf(path, *blocks, **options):
    """An A4 document whose pages have a running head and a number."""

    def furniture(canvas, document):
        canvas.setFont("Helvetica", 8)
        canvas.drawString(78, 30, "Growers' yearbook")
        canvas.drawRightString(document.pagesize[0] - 78, 30, f"Page {document.page}")

    SimpleDocTemplate(str(path), **options).build(list(blocks), furniture, furniture)
    return path


def scan(source, path, degrees=0.8):
    """The document as 200 dpi pictures, skewed and noisy."""
    random, pictures = np.random.default_rng(0), []
    for page in pdfium.PdfDocument(source):
        picture = page.render(200 / 72, grayscale=True).to_pil()
        grey = np.asarray(picture.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
        pictures.append(Image.fromarray((grey + random.normal(0, 6, grey.shape)).clip(0, 255).astype(np.uint8)))
    pictures[0].save(path, save_all=True, append_images=pictures[1:], resolution=200)
    return path
