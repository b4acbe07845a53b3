"""One invented page, with the boxes of the things on it."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from pytheas_core.learning.pages.blocks import FONTS, Writer
from pytheas_core.learning.pages.figures import chart, diagram
from pytheas_core.reading.pdf.page import Box

_WIDTH, _HEIGHT, _MARGIN = 595, 842, 50
_SHARES: dict[Callable[[Writer, float], Flowable], int] = {
    Writer.table: 8,
    Writer.prose: 4,
    Writer.columns: 2,
    Writer.heading: 2,
    Writer.items: 2,
    chart: 5,
    diagram: 2,
}


@dataclass(frozen=True)
class Generated:
    pdf: bytes
    tables: list[Box]
    others: list[Box]


def generate_page(random: Random) -> Generated:
    file = io.BytesIO()
    canvas = Canvas(file, (_WIDTH, _HEIGHT), invariant=True)
    tables: list[Box] = []
    others: list[Box] = []
    font = random.choices(list(FONTS), [5, 4, 1])[0]
    for left, room in random.choice([[(_MARGIN, 495)]] * 4 + [[(_MARGIN, 237), (308, 237)]]):
        top = float(_MARGIN)
        for make in random.choices(list(_SHARES), list(_SHARES.values()), k=7):
            block = make(Writer(random, font, random.uniform(7, 9 if room < 300 or font == "Courier" else 11)), room)
            width, height = block.wrapOn(canvas, room, _HEIGHT)
            if top + height < _HEIGHT - _MARGIN:
                block.drawOn(canvas, left, _HEIGHT - top - height)
                (tables if make is Writer.table else others).append(Box(left, top, left + width, top + height))
                top += height + random.uniform(12, 36)
    canvas.showPage()
    canvas.save()
    return Generated(file.getvalue(), tables, others)
