"""Read a page that has a text layer: its words from that layer, and its rules from an image of everything else."""

import ctypes
import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import MAX_PAGE_CHARACTERS
from pytheas_core.reading.pdf.extract.document import display_transform, render
from pytheas_core.reading.pdf.imaging import INK_CONTRAST, contrast, find_rules, scale_to_points, threshold
from pytheas_core.reading.pdf.page import Affine, Box, PageContent, Word, bounding_box, compose, inverse
from pytheas_core.reading.pdf.patterns import LEADERS, UNKNOWN

_PIXELS_PER_POINT = 2.0
# A scan may have this many characters stamped on it, such as a date and a number.
_MAX_STAMP_CHARACTERS = 200
# PDFium's marks for a hyphen at the end of a line, and the bullet of the Symbol font.
_SPELLINGS = {0x02: "-", 0xFFFE: "-", 0xAD: "-", 0xF0B7: "•", 0x09: " ", 0x0A: " ", 0x0D: " ", 0xA0: " "}
_TYPED_RULE = re.compile(r"[-_=—–─═+]{6,}")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# As a share of the font size: a wider gap between two characters ends a word.
_WORD_GAP = 0.15
# As shares of the font size: how far a word's box reaches above and below its baseline.
_ASCENT, _DESCENT = 0.85, 0.15
# A footnote mark is under this share of its word's size, and is raised by over this share.
_RAISED_SIZE, _RAISED_BY = 0.9, 0.2


class _CharacterRun(NamedTuple):
    """Consecutive characters in one font size, with no gap between them."""

    word: Word
    # Its place in the text, and how many quarter turns it is from upright.
    start: int
    stop: int
    turns: int | None


def read_text_layer(page: pdfium.PdfPage, number: int) -> PageContent | None:
    """Return the page's content, or None if it has no text that can be trusted.

    This hides the text of `page`, so render the page first if you need a picture of it.
    """
    with closing(page.get_textpage()) as layer:
        count = layer.count_chars()
        if count > MAX_PAGE_CHARACTERS:
            limit = f"{MAX_PAGE_CHARACTERS:,}"
            raise Refused("too_large", f"has over {limit} characters on page {number}, which is the limit. Split it.")
        text = "".join(_character(raw.FPDFText_GetUnicode(layer.raw, index)) for index in range(count))
        sample = [index for index in range(0, count, 1 + count // 200) if text[index] != " "]
        if 2 * sum(text[index] == UNKNOWN or _is_hidden(layer, index) for index in sample) >= len(sample):
            return None
        if count < _MAX_STAMP_CHARACTERS and _is_picture(page):
            return None
        shown = display_transform(page, 0)
        turns = Counter(_size_and_turns(layer, index, shown)[1] or 0 for index in sample).most_common(1)[0][0]
        upright = display_transform(page, -turns)
        runs = list(_runs(layer, LEADERS.sub(lambda dots: " " * len(dots[0]), text), upright))
        white = {run.word for run in runs if _is_white(layer, run.start)}

    for each in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        raw.FPDFPageObj_SetIsActive(each.raw, False)
    grey, scale = render(page, _PIXELS_PER_POINT, -turns)
    # White on white is how some authors pad a line or blank a cell.
    unseen = {word for word in white if grey[word.transformed(scale * np.eye(3, 2)).pixels].min(initial=255) == 255}
    words = _words(run for run in runs if run.word not in unseen)
    ruling = find_rules(grey, scale, has_text=False)
    paper = Box(0, 0, grey.shape[1] / scale, grey.shape[0] / scale)
    typed = {word: Box(word.x0, word.y, word.x1, word.y) for word in words if _TYPED_RULE.fullmatch(word.text)}
    return PageContent(
        number=number,
        width=paper.width,
        height=paper.height,
        words=[word for word in words if word not in typed and paper.contains_centre(word)],
        horizontals=[*ruling.horizontals, *typed.values()],
        verticals=ruling.verticals,
        art=scale_to_points(threshold(contrast(grey), INK_CONTRAST) & ~ruling.mask, scale),
        to_display=compose(inverse(upright), shown),
    )


def _character(code: int) -> str:
    unprintable = code < 0x20 or 0xD800 <= code <= 0xDFFF or code > 0x10FFFF
    return _SPELLINGS.get(code) or (UNKNOWN if unprintable else chr(code))


def _is_picture(page: pdfium.PdfPage) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=1))
    return bool(sum((right - left) * (top - low) for left, low, right, top in bounds) > math.prod(page.get_size()) / 2)


def _is_hidden(layer: pdfium.PdfTextPage, index: int) -> bool:
    """Return whether a character is invisible, as a scanner's own OCR is.

    That does not say which digits were doubtful.
    """
    owner = raw.FPDFText_GetTextObject(layer.raw, index)
    return bool(owner) and raw.FPDFTextObj_GetTextRenderMode(owner) == raw.FPDF_TEXTRENDERMODE_INVISIBLE


def _is_white(layer: pdfium.PdfTextPage, index: int) -> bool:
    channels = [ctypes.c_uint() for _ in "rgba"]
    return raw.FPDFText_GetFillColor(layer.raw, index, *channels) and all(each.value == 255 for each in channels)


def _size_and_turns(layer: pdfium.PdfTextPage, index: int, frame: Affine) -> tuple[float, int | None]:
    """Return a character's font size and its quarter turns clockwise, or None for turns if it is slanted."""
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(layer.raw, index, matrix)
    size = raw.FPDFText_GetFontSize(layer.raw, index)
    (xx, xy), (yx, yy), _ = (frame * math.copysign(1, size)).tolist()
    turns = math.atan2(matrix.a * xy + matrix.b * yy, matrix.a * xx + matrix.b * yx) / (math.pi / 2)
    return abs(size) * math.hypot(matrix.c, matrix.d), round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None


def _runs(layer: pdfium.PdfTextPage, text: str, frame: Affine) -> Iterator[_CharacterRun]:
    places = [index for index, character in enumerate(text) if character != " "]
    if not places:
        return
    rectangles = (raw.FS_RECTF * len(places))()
    for index, rectangle in zip(places, rectangles, strict=True):
        raw.FPDFText_GetLooseCharBox(layer.raw, index, rectangle)
    corners = np.frombuffer(rectangles, np.float32).reshape(-1, 2, 2) @ frame[:2] + frame[2]
    (x0, top), (x1, bottom) = corners.min(axis=1).T, corners.max(axis=1).T
    height = (bottom - top)[1:]
    apart = (np.diff(places) > 1) | (x0[1:] - x1[:-1] > _WORD_GAP * height) | (np.diff(x0) < -0.3 * height)
    apart |= np.abs(np.diff(top)) + np.abs(np.diff(bottom)) > 0.1 * height
    starts = [0, *(np.flatnonzero(apart) + 1).tolist()]
    x, y = ctypes.c_double(), ctypes.c_double()
    for first, stop in zip(starts, [*starts[1:], len(places)], strict=True):
        start, end = places[first], places[stop - 1] + 1
        word = Word(float(x0[first]), float(top[first]), float(x1[stop - 1]), float(bottom[first]), text[start:end])
        size, turns = _size_and_turns(layer, start, frame)
        # Fonts claim any height they like, so the size is the better guide, unless it is plainly in other units.
        if turns == 0 and word.height / 4 < size < word.height * 4:
            raw.FPDFText_GetCharOrigin(layer.raw, start, x, y)
            baseline = float(x.value * frame[0, 1] + y.value * frame[1, 1] + frame[2, 1])
            word.top, word.bottom = baseline - _ASCENT * size, baseline + _DESCENT * size
        yield _CharacterRun(word, start, end, turns)


def _words(runs: Iterator[_CharacterRun]) -> list[Word]:
    joined: list[_CharacterRun] = []
    for run in runs:
        if run.turns is None:
            continue
        if joined and (word := _joined(joined[-1], run)):
            joined[-1] = joined[-1]._replace(word=word, stop=run.stop)
        else:
            joined.append(run)
    # Bold and shadows are sometimes made by printing a word twice.
    printed: dict[tuple[str, int, int], Word] = {}
    for word, _, _, turns in joined:
        if turns:
            # An upended label stands on its line like any other word.
            word.top = word.bottom - min(word.width, word.height)
        x, y = round(word.x0), round(word.top)
        if word.height > 1 and not any((word.text, x + i, y + j) in printed for i in (-1, 0, 1) for j in (-1, 0, 1)):
            word.sure = UNKNOWN not in word.text
            printed[word.text, x, y] = word
    return list(printed.values())


def _joined(before: _CharacterRun, after: _CharacterRun) -> Word | None:
    one, other = before.word, after.word
    if before.turns != after.turns:
        return None
    if after.turns:
        if one.x_overlap(other) < other.width / 2 or -one.y_overlap(other) > other.width:
            return None
        return Word(*bounding_box([one, other]).edges, one.text + " " * (after.start > before.stop) + other.text)
    size = max(one.height, other.height)
    if not -0.3 * size < other.x0 - one.x1 < 0.4 * size or one.y_overlap(other) <= 0:
        return None
    # A footnote's number must not become one more digit of the value that it stands beside.
    if _is_raised(other, one):
        return replace(one, x1=other.x1, text=one.text + other.text.translate(_RAISED))
    if _is_raised(one, other):
        return replace(other, x0=one.x0, text=one.text.translate(_RAISED) + other.text)
    if after.start > before.stop or other.x0 - one.x1 > _WORD_GAP * size:
        return None
    return replace(one, x1=other.x1, text=one.text + other.text)


def _is_raised(mark: Word, word: Word) -> bool:
    return (
        len(mark.text) <= 5
        and mark.height < _RAISED_SIZE * word.height
        and mark.bottom < word.bottom - _RAISED_BY * word.height
    )
