"""Open a PDF within the limits, and render its pages."""

import ctypes
import math
import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO

import numpy as np
import pypdfium2 as pdfium

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import MAX_PAGE_INCHES, MAX_PDF_BYTES, MAX_PDF_PAGES, MIB
from pytheas_core.reading.pdf.page import Affine, Image

# PDFium may be used by only one thread of a process at a time, even for different documents.
_PDFIUM = threading.RLock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
# A larger page is drawn at a smaller scale.
_MAX_PIXELS = 25_000_000


@contextmanager
def open_pdf(file: IO[bytes]) -> Iterator[pdfium.PdfDocument]:
    """Yield the opened document. Raises `Refused` if it is too large, locked or damaged."""
    if file.seek(0, os.SEEK_END) > MAX_PDF_BYTES:
        raise Refused("too_large", f"is a PDF of over {MAX_PDF_BYTES // MIB} MiB, which is the limit. Split it.")
    file.seek(0)
    with _PDFIUM:
        try:
            with closing(pdfium.PdfDocument(file.read())) as document:
                if (pages := len(document)) > MAX_PDF_PAGES:
                    raise Refused("too_large", f"has {pages:,} pages, and the limit is {MAX_PDF_PAGES:,}. Split it.")
                yield document
        except pdfium.PdfiumError as error:
            if error.err_code in _LOCKED:
                raise Refused("encrypted", "is a PDF locked with a password. Save it again without one.") from error
            raise Refused("damaged", "is a damaged or incomplete PDF. Fetch it or export it again.") from error


def render(page: pdfium.PdfPage, scale: float, turns: int = 0) -> tuple[Image, float]:
    """Return the page in grey, after `turns` quarter turns clockwise, and its scale in pixels per point."""
    if max(page.get_size()) > MAX_PAGE_INCHES * 72:
        raise Refused("too_large", f"has a page over {MAX_PAGE_INCHES} inches long, which is the limit. Scale it down.")
    scale = min(scale, math.sqrt(_MAX_PIXELS) / max(page.get_size()))
    with closing(page.render(scale, rotation=turns % 4 * 90, grayscale=True, draw_annots=False)) as bitmap:
        return bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy(), scale


def display_transform(page: pdfium.PdfPage, turns: int) -> Affine:
    """Return the transform from PDF coordinates to the page as displayed, after `turns` quarter turns clockwise."""
    fine, reach = 100, 1000
    width, height = (round(fine * side) for side in page.get_size()[:: -1 if turns % 2 else 1])
    x, y = ctypes.c_int(), ctypes.c_int()
    images = []
    for point in ((reach, 0), (0, reach), (0, 0)):
        pdfium.raw.FPDF_PageToDevice(page.raw, 0, 0, width, height, turns % 4, *point, x, y)
        images.append((x.value / fine, y.value / fine))
    affine = np.array(images)
    affine[:2] = (affine[:2] - affine[2]) / reach
    return affine
