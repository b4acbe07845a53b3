"""A table that stands on a page of text as a picture, or as the outlines of its letters."""

from dataclasses import replace

import cv2
import numpy as np
import pypdfium2 as pdfium

from pytheas_core.reading.pdf.extract.document import render
from pytheas_core.reading.pdf.extract.scan import read_pasted
from pytheas_core.reading.pdf.imaging import component_boxes, contrast, kernel, threshold
from pytheas_core.reading.pdf.page import Image, PageContent

_PIXELS_TO_THE_POINT = 2.0
_FEWEST_WORDS = 5
# In points: the height of a word, and how much ink a page has beside its text and rules if it has a few words more.
_LOWEST, _TALLEST, _LEAST_ART = 4, 24, 20


def with_pasted(page: PageContent, textless: pdfium.PdfPage) -> PageContent:
    """`textless` is the page once its text is taken off. Any lettering that is left is read as a scan."""
    if np.count_nonzero(page.art) < _LEAST_ART:
        return page
    grey, scale = render(textless, _PIXELS_TO_THE_POINT)
    edges = threshold(contrast(grey), 40)
    level, upended = _words_in_line(edges, scale), _words_in_line(cv2.transpose(edges), scale)
    if max(level, upended) < _FEWEST_WORDS:
        return page
    return replace(page, pasted=read_pasted(textless, page.number, upended > level))


def _words_in_line(edges: Image, scale: float) -> int:
    """How many blots with the shape of words stand level with another, if they make two lines or more."""
    rules = cv2.morphologyEx(edges, cv2.MORPH_OPEN, kernel(1, _TALLEST * scale))
    smeared = cv2.morphologyEx(cv2.subtract(edges, rules), cv2.MORPH_CLOSE, kernel(2 * scale, 1))
    words = [box for box in component_boxes(smeared, scale) if _LOWEST <= box.height <= min(_TALLEST, box.width / 1.3)]
    heights = np.array([box.y for box in words[:2_000]])
    level = heights[(np.abs(heights[:, None] - heights) <= 2).sum(axis=1) > 1]
    return len(level) if len(level) and np.ptp(level) > _LOWEST else 0
