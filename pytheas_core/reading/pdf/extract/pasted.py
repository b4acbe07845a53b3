"""Read a table that is on a page of text as a picture, or as the outlines of its letters."""

from dataclasses import replace

import cv2
import numpy as np
import pypdfium2 as pdfium

from pytheas_core.reading.pdf.extract.document import render
from pytheas_core.reading.pdf.extract.scan import read_pasted
from pytheas_core.reading.pdf.imaging import INK_CONTRAST, component_boxes, contrast, kernel, threshold
from pytheas_core.reading.pdf.page import Image, PageContent

_PIXELS_PER_POINT = 2.0
_MIN_WORDS = 5
# In points: the least and greatest height of a word, and the least area of graphics that could hold a few words.
_LOWEST, _TALLEST, _LEAST_ART = 4, 24, 20


def with_pasted(page: PageContent, textless: pdfium.PdfPage) -> PageContent:
    """Return the page with any lettering in its pictures read as a scan.

    `textless` is the page with its text hidden.
    """
    if np.count_nonzero(page.art) < _LEAST_ART:
        return page
    grey, scale = render(textless, _PIXELS_PER_POINT)
    edges = threshold(contrast(grey), INK_CONTRAST)
    level, upended = _words_in_line(edges, scale), _words_in_line(cv2.transpose(edges), scale)
    if max(level, upended) < _MIN_WORDS:
        return page
    return replace(page, pasted=read_pasted(textless, page.number, upended > level))


def _words_in_line(edges: Image, scale: float) -> int:
    """Count the word-shaped components that are level with another, if they make at least two lines."""
    rules = cv2.morphologyEx(edges, cv2.MORPH_OPEN, kernel(1, _TALLEST * scale))
    smeared = cv2.morphologyEx(cv2.subtract(edges, rules), cv2.MORPH_CLOSE, kernel(2 * scale, 1))
    words = [box for box in component_boxes(smeared, scale) if _LOWEST <= box.height <= min(_TALLEST, box.width / 1.3)]
    heights = np.array([box.y for box in words[:2_000]])
    level = heights[(np.abs(heights[:, None] - heights) <= 2).sum(axis=1) > 1]
    return len(level) if len(level) and np.ptp(level) > _LOWEST else 0
