"""X."""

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
