"""Read a page that is a picture. OCR is slow, so only the text in and around what may be a table is read."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import cv2
import numpy as np
import pypdfium2 as pdfium

from pytheas_core.reading.pdf.detect import aligned_candidates, locate_tables, ruled_candidates, table_probability
from pytheas_core.reading.pdf.extract.contours import deskew_transform, find_text, ink_mask, smoothed
from pytheas_core.reading.pdf.extract.document import display_transform, render
from pytheas_core.reading.pdf.extract.ocr import OcrCharacter, recognise
from pytheas_core.reading.pdf.imaging import find_rules, scale_to_points
from pytheas_core.reading.pdf.page import Box, Image, PageContent, Word, bounding_box, compose, inverse
from pytheas_core.reading.pdf.patterns import LEADERS, UNKNOWN

PIXELS_PER_POINT = 200 / 72
_A4 = 842
# A character under this probability is doubtful: in a word with a digit, and in any other.
_SURE_DIGIT, _SURE_LETTER = 0.9, 0.6
# In points: how far above and below a table its caption and notes are read.
_CAPTION_MARGIN = 48
# This many words are read to tell which way up the page is.
_SAMPLE_WORDS = 6
# The recogniser sometimes sees a space after the point or comma within a number.
_WORD = re.compile(r"(?:\d\. (?=\d)|\d, (?=\d{3}\b)|\S)+")
# A page is taken to be upright if this share of the sampled words can be read.
_UPRIGHT_LEGIBILITY = 0.6
# A sampled word can be read if its first characters all have this probability.
_LEGIBLE_CHARACTER = 0.8
# A candidate is read unless the network all but rules it out, since to miss a table is worse than to waste time.
_WORTH_READING = 0.02
# As shares of the font size: the widths that separate a hyphen, an en dash and an em dash.
_DASH_WIDTHS = (0.42, 0.75)


def read_scan(page: pdfium.PdfPage, number: int, resumes: bool) -> PageContent:
    """Return the content of a scanned page. With `resumes`, its top is read too, since a table may continue there."""
    scan = _upright(_turned(page, number, (0, 1, 3, 2)))
    return _read(scan, scan.likely + [Box(0, 0, scan.page.width, scan.page.height / 8)] * resumes)


def read_pasted(page: pdfium.PdfPage, number: int, sideways: bool) -> PageContent | None:
    """Return the content of a page's pictures, or None if nothing in them looks like a table."""
    scans = _turned(page, number, (1, 3) if sideways else (0, 2))
    if not (first := next(scans)).likely:
        return None
    scan = _upright(chain([first], scans))
    return _read(scan, scan.likely)


def _turned(page: pdfium.PdfPage, number: int, turns: Sequence[int]) -> Iterator["ScannedPage"]:
    # A camera's picture may have been given a point for each pixel. It is read as if it were A4.
    shrink = max(page.get_size()) / _A4 if max(page.get_size()) > 1.5 * _A4 else 1
    grey, _ = render(page, PIXELS_PER_POINT / shrink)
    return (ScannedPage(page, number, grey, each) for each in turns)


def _upright(scans: Iterator["ScannedPage"]) -> "ScannedPage":
    tried = []
    for scan in scans:
        if scan.legibility >= _UPRIGHT_LEGIBILITY:
            return scan
        tried.append(scan)
    return max(tried, key=lambda scan: scan.legibility)


def _read(scan: "ScannedPage", boxes: Sequence[Box]) -> PageContent:
    scan.read(boxes)
    # With their text, the tables may prove to reach further.
    scan.read([table.area.box for table in locate_tables(scan.page)])
    return scan.page


class ScannedPage:
    """A page's image after `turns` quarter turns, deskewed. The words of its `page` have text once they are read."""

    def __init__(self, page: pdfium.PdfPage, number: int, grey: Image, turns: int) -> None:
        scale = PIXELS_PER_POINT
        grey = np.ascontiguousarray(np.rot90(grey, -turns))
        level = deskew_transform(ink_mask(smoothed(grey)))
        size = grey.shape[1], grey.shape[0]
        self._grey = cv2.warpAffine(grey, level.T, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        smooth = smoothed(self._grey)
        ruling = find_rules(smooth, scale, has_text=True)
        self._inks, marks, art = find_text(ink_mask(smooth) & ~ruling.mask, scale)
        upright = display_transform(page, turns) * max(size) / max(page.get_size())
        self.page = PageContent(
            number=number,
            width=size[0] / scale,
            height=size[1] / scale,
            words=list(self._inks),
            horizontals=ruling.horizontals,
            verticals=ruling.verticals,
            art=scale_to_points(art, scale),
            to_display=compose(inverse(compose(upright, level) / scale), display_transform(page, 0)),
            marks=marks,
        )

    @cached_property
    def legibility(self) -> float:
        """The share of a few words that can be read. Single characters tell little, as many read either way up."""
        words = sorted((word for word in self._inks if word.width > word.height), key=lambda word: word.y)
        strips = [
            self._strip(word)[0] for word in words[len(words) // (2 * _SAMPLE_WORDS) :: 1 + len(words) // _SAMPLE_WORDS]
        ]
        readings = [recognise(strip[:, : 5 * len(strip)])[:6] for strip in strips]
        read = sum(len(some) > 1 and min(each.probability for each in some) > _LEGIBLE_CHARACTER for some in readings)
        return read / len(readings) if readings else float(not self._inks)

    @cached_property
    def likely(self) -> list[Box]:
        """The boxes that may be tables, judged by their layout alone."""
        page = self.page
        boxes = [bounding_box(words) for words in (*ruled_candidates(page), *aligned_candidates(page, page.words, ()))]
        return [
            box
            for box, probability in zip(boxes, table_probability(page, boxes), strict=True)
            if probability > _WORTH_READING
        ]

    def read(self, boxes: Sequence[Box]) -> None:
        """Recognise the words in and around the boxes, and put them in `page`."""
        wanted = [box.padded(_CAPTION_MARGIN / 2, _CAPTION_MARGIN) for box in boxes]
        words: list[Word] = []
        for word in self.page.words:
            words += self._words(word) if not word.text and any(map(word.overlap_share, wanted)) else [word]
        self.page = replace(self.page, words=words)

    def _strip(self, word: Word) -> tuple[Image, Box]:
        """Return an image of the word, black on white with a clean margin, and its box on the page in pixels."""
        size = word.height * PIXELS_PER_POINT
        ink = self._inks[word].padded(1, 1)
        # An underline is taken out of the ink with the tail of any comma that touches it.
        ink.bottom = max(ink.bottom, word.bottom * PIXELS_PER_POINT)
        patch = self._grey[ink.pixels]
        paper = float(np.median(np.concatenate([patch[0], patch[:, 0], patch[:, -1]])))
        top = max(round(ink.top - word.top * PIXELS_PER_POINT + 0.05 * size), 1)
        bottom = max(round(word.bottom * PIXELS_PER_POINT + 0.15 * size - ink.bottom), 1)
        side = round(0.2 * size)
        strip = cv2.copyMakeBorder(patch, top, bottom, side, side, cv2.BORDER_CONSTANT, value=[paper])
        lettering = np.percentile(patch, 98 if patch[: max(len(patch) * 3 // 4, 1)].mean() > paper else 2)
        stretched = 255 * (strip - lettering) / ((paper - lettering) or 1)
        return stretched.clip(0, 255).astype(np.uint8), ink.padded(side, 0)

    def _words(self, word: Word) -> Iterator[Word]:
        if self._inks[word].height < 0.4 * word.height * PIXELS_PER_POINT:
            # A lone dash gives the recogniser too little to go on, and its length tells which it is.
            yield replace(word, text="-–—"[int(np.searchsorted(_DASH_WIDTHS, word.width / word.height))], sure=True)
            return
        strip, box = self._strip(word)
        characters = recognise(strip)
        text = "".join(each.text[:1] for each in characters)
        if not text.strip():
            yield replace(word, text=UNKNOWN)
        places = [(box.x0 + each.at * box.width) / PIXELS_PER_POINT for each in characters]
        for match in _WORD.finditer(LEADERS.sub(lambda dots: " " * len(dots[0]), text).replace("|", " ")):
            start, stop = match.span()
            left = _edge(places[start], places[max(start - 2, 0)], word.height) if start else word.x0
            right = _edge(places[stop - 1], places[stop:][:2][-1], word.height) if stop < len(text) else word.x1
            own = [each for each in characters[start:stop] if each.text != " "]
            yield Word(left, word.top, max(right, left + 1), word.bottom, *_spelling(own, opens=start == 0))


def _edge(own: float, neighbour: float, size: float) -> float:
    """Return where a word ends, from the centre of its last character and of the first one beyond the space."""
    return (own + neighbour) / 2 + (0.13 if own > neighbour else -0.13) * size


def _spelling(characters: list[OcrCharacter], opens: bool) -> tuple[str, bool]:
    """Return a word's text, and whether it is sure. `opens` is true for the first word of a strip."""
    text = "".join(each.text for each in characters)
    if text in ("O", "o"):
        return "0", False
    if len(text) == 1 and unicodedata.east_asian_width(text) == "W":
        # The recogniser knows thousands of ideographs, and takes daggers and smudges for them.
        return text, False
    if opens and text[0] == "l":
        # Without serifs this is also a capital I, however sure the recogniser is.
        return text, False
    least = _SURE_DIGIT if any(map(str.isdigit, text)) else _SURE_LETTER
    return text, all(each.probability >= least for each in characters)
