"""Get the words and ruling lines of a PDF's pages.

`text_layer` reads a page that has text. `scan` reads one that is a picture, with `contours` to find its words and `ocr`
to recognise them. `pasted` reads pictures of tables on a page of text.
"""

from pytheas_core.reading.pdf.extract.document import open_pdf, render
from pytheas_core.reading.pdf.extract.pasted import with_pasted
from pytheas_core.reading.pdf.extract.scan import PIXELS_PER_POINT, ScannedPage, read_scan
from pytheas_core.reading.pdf.extract.text_layer import read_text_layer

__all__ = ["PIXELS_PER_POINT", "ScannedPage", "open_pdf", "read_scan", "read_text_layer", "render", "with_pasted"]
