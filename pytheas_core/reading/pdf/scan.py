"""A page that is a picture. Reading is slow, so only the text in and around what may be a table is read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean

import cv2
import numpy as np
import pypdfium2 as pdfium

from pytheas_core.reading.pdf.aligned import aligned_candidates
from pytheas_core.reading.pdf.contours import find_text, ink_of, is_sideways, levelling
from pytheas_core.reading.pdf.document import frame_of, render
from pytheas_core.reading.pdf.network import table_likeness
from pytheas_core.reading.pdf.ocr import Character, recognise
from pytheas_core.reading.pdf.page import Box, Image, Page, Word, hull, inverse, then
from pytheas_core.reading.pdf.ruled import ruled_candidates
from pytheas_core.reading.pdf.rules import by_the_point, find_rules
from pytheas_core.reading.pdf.wording import LEADERS

_PIXELS_TO_THE_POINT = 200 / 72
# A character under this probability is doubtful: in a word with a digit, and in any other.
_SURE_DIGIT, _SURE_LETTER = 0.9, 0.6
# In points: how far above and below a table its caption and notes are read.
_CAPTIONS = 48
_WORD = re.compile(r"\S+")


def read_scan(page: pdfium.PdfPage, number: int) -> Page:
    grey, scale = render(page, _PIXELS_TO_THE_POINT)
    turns = int(is_sideways(ink_of(cv2.GaussianBlur(grey, (3, 3), 0)), scale))
    scan = _Scan(page, number, grey, scale, turns)
    if scan.is_upside_down():
        scan = _Scan(page, number, grey, scale, turns + 2)
    return scan.read()


class _Scan:
    def __init__(self, page: pdfium.PdfPage, number: int, grey: Image, scale: float, turns: int) -> None:
        grey = np.ascontiguousarray(np.rot90(grey, -turns))
        level = levelling(ink_of(cv2.GaussianBlur(grey, (3, 3), 0)))
        size = grey.shape[1], grey.shape[0]
        self._grey = cv2.warpAffine(grey, level.T, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        self._scale = scale
        smooth = cv2.GaussianBlur(self._grey, (3, 3), 0)
        ruling = find_rules(smooth, scale, lettered=True)
        self._inks, art = find_text(ink_of(smooth) & ~ruling.mask, scale)
        level[2] /= scale
        self._page = Page(
            number=number,
            width=size[0] / scale,
            height=size[1] / scale,
            words=list(self._inks),
            horizontals=ruling.horizontals,
            verticals=ruling.verticals,
            art=by_the_point(art, scale),
            to_shown=then(inverse(then(frame_of(page, turns), level)), frame_of(page, 0)),
        )

    def is_upside_down(self) -> bool:
        sample = [word for word in self._inks if 3 < word.width / word.height < 12] or list(self._inks)
        strips = [self._strip(word)[0] for word in sample[:: 1 + len(sample) // 4]]

        def legibility(turns: int) -> float:
            characters = [each for strip in strips for each in recognise(np.rot90(strip, turns))]
            return fmean([each.probability for each in characters] or [0])

        return bool(strips) and (upright := legibility(0)) < 0.97 and legibility(2) > upright + 0.03

    def read(self) -> Page:
        page = self._page
        boxes = [hull(words) for words in (*ruled_candidates(page), *aligned_candidates(page, page.words, ()))]
        likely = [box for box, likeness in zip(boxes, table_likeness(page, boxes), strict=True) if likeness > 0.02]
        wanted = [box.padded(_CAPTIONS / 2, _CAPTIONS) for box in likely]
        words: list[Word] = []
        for word in page.words:
            words += self._words(word) if any(word.share_in(box) for box in wanted) else [word]
        return replace(page, words=words)

    def _strip(self, word: Word) -> tuple[Image, Box]:
        """The word's own ink on a clean margin, dark on light, and where that lies on the page in pixels."""
        ink = self._inks[word].padded(1, 1)
        patch = self._grey[ink.pixels]
        paper = float(np.median(np.concatenate([patch[0], patch[-1], patch[:, 0], patch[:, -1]])))
        size = word.height * self._scale
        top = max(round(ink.top - word.top * self._scale + 0.05 * size), 1)
        bottom = max(round(word.bottom * self._scale + 0.15 * size - ink.bottom), 1)
        side = round(0.2 * size)
        strip = cv2.copyMakeBorder(patch, top, bottom, side, side, cv2.BORDER_CONSTANT, value=[paper])
        return (255 - strip if patch.mean() > paper else strip), ink.padded(side, 0)

    def _words(self, word: Word) -> Iterator[Word]:
        if self._inks[word].height < 0.4 * word.height * self._scale:
            # A lone dash gives the recogniser too little to go on, and its length tells which it is.
            yield replace(word, text="-–—"[int(np.searchsorted([0.42, 0.75], word.width / word.height))])
            return
        strip, box = self._strip(word)
        characters = recognise(strip)
        text = LEADERS.sub(lambda dots: " " * len(dots[0]), "".join(each.text[:1] for each in characters))
        if not characters:
            yield replace(word, text="\ufffd", sure=False)
        for match in _WORD.finditer(text):
            own = characters[match.start() : match.end()]
            x0, x1 = ((box.x0 + each.at * box.width) / self._scale for each in (own[0], own[-1]))
            left = max(x0 - 0.3 * word.height, word.x0) if match.start() else word.x0
            right = min(x1 + 0.3 * word.height, word.x1) if match.end() < len(text) else word.x1
            yield Word(left, word.top, max(right, left + 1), word.bottom, match[0], _is_sure(own))


def _is_sure(characters: list[Character]) -> bool:
    least = _SURE_DIGIT if any(each.text.isdigit() for each in characters) else _SURE_LETTER
    return all(each.probability >= least for each in characters)
