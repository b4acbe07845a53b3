"""Generate one page, and record where its blocks are."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from pytheas_core.reading.pdf import Box
from research.pdf.blocks import FONTS, BlockWriter
from research.pdf.figures import chart, diagram

_WIDTH, _HEIGHT, _MARGIN = 595, 842, 50
_SHARES: dict[Callable[[BlockWriter, float], Flowable], int] = {
    BlockWriter.table: 8,
    BlockWriter.prose: 4,
    BlockWriter.columns: 2,
    BlockWriter.heading: 2,
    BlockWriter.items: 2,
    chart: 5,
    diagram: 2,
}


@dataclass(frozen=True)
class GeneratedPage:
    """A PDF of one page, with the boxes of its tables and of its other blocks."""

    pdf: bytes
    tables: list[Box]
    others: list[Box]


def generate_page(random: Random) -> GeneratedPage:
    """Return a page of random blocks, in one column or two."""
    file = io.BytesIO()
    canvas = Canvas(file, (_WIDTH, _HEIGHT), invariant=True)
    tables: list[Box] = []
    others: list[Box] = []
    font = random.choices(list(FONTS), [5, 4, 1])[0]
    for left, room in random.choice([[(_MARGIN, 495)]] * 4 + [[(_MARGIN, 237), (308, 237)]]):
        top = float(_MARGIN)
        for make in random.choices(list(_SHARES), list(_SHARES.values()), k=7):
            block = make(
                BlockWriter(random, font, random.uniform(7, 9 if room < 300 or font == "Courier" else 11)), room
            )
            width, height = block.wrapOn(canvas, room, _HEIGHT)
            if top + height < _HEIGHT - _MARGIN:
                block.drawOn(canvas, left, _HEIGHT - top - height)
                (tables if make is BlockWriter.table else others).append(Box(left, top, left + width, top + height))
                top += height + random.uniform(12, 36)
    canvas.showPage()
    canvas.save()
    return GeneratedPage(file.getvalue(), tables, others)
