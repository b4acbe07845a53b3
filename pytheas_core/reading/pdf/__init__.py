"""Find the tables in a PDF, and read each into a grid. This package needs the `pdf` extra.

`read_pdf` takes each page through three steps. `extract/` gets its words and ruling lines, from the text layer or by
OCR. `detect/` finds which words make tables. `structure/` divides a table into columns, header and rows. `pieces` then
joins the tables that continue across pages. `page`, `lines`, `patterns` and `imaging` hold what the steps share.

`page_png` draws a page for the review app. The other exports are for training and benchmarking the detector.
"""

from pytheas_core.reading.pdf.detect import (
    CONVOLUTIONS,
    HEIGHT,
    LAYERS,
    WIDTH,
    Network,
    find_fragments,
    merged_fragments,
    score,
    sketches,
)
from pytheas_core.reading.pdf.extract import PIXELS_PER_POINT, ScannedPage, open_pdf, read_text_layer, render
from pytheas_core.reading.pdf.page import Box, Image, PageContent, Word, bounding_box
from pytheas_core.reading.pdf.picture import page_png
from pytheas_core.reading.pdf.read import read_pages, read_pdf

__all__ = [
    "CONVOLUTIONS",
    "HEIGHT",
    "LAYERS",
    "PIXELS_PER_POINT",
    "WIDTH",
    "Box",
    "Image",
    "Network",
    "PageContent",
    "ScannedPage",
    "Word",
    "bounding_box",
    "find_fragments",
    "merged_fragments",
    "open_pdf",
    "page_png",
    "read_pages",
    "read_pdf",
    "read_text_layer",
    "render",
    "score",
    "sketches",
]
