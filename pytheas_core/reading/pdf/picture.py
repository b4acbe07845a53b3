"""Draw a page as a picture for a reviewer."""

import io
from contextlib import closing
from pathlib import Path

from PIL import ImageDraw

from pytheas_core.errors import Refused
from pytheas_core.model import Region
from pytheas_core.reading.pdf.extract import open_pdf

_LONG_SIDE = 2000
_BOX_COLOUR = (214, 69, 22)
_BOX_MARGIN = 4
# A close-up has room for a caption above the table and a note below it.
_BESIDE, _ABOVE_AND_BELOW = 14, 44


def page_png(path: Path, region: Region, *, close_up: bool = False) -> bytes:
    """Return a PNG of the region's page, with a box around the table.

    Raises `Refused` if `path` is not a PDF that has the page.
    """
    with path.open("rb") as file, open_pdf(file) as document:
        if not 1 <= region.page <= len(document):
            raise Refused("no_page", f"has no page {region.page}.")
        with closing(document[region.page - 1]) as page:
            scale = _LONG_SIDE / max(page.get_size())
            with closing(page.render(scale)) as bitmap:
                image = bitmap.to_pil().convert("RGB")
    x0, top, x1, bottom = region.bbox
    box = (x0 - _BOX_MARGIN, top - _BOX_MARGIN, x1 + _BOX_MARGIN, bottom + _BOX_MARGIN)
    ImageDraw.Draw(image).rectangle([scale * edge for edge in box], outline=_BOX_COLOUR, width=3)
    if close_up:
        near = (x0 - _BESIDE, top - _ABOVE_AND_BELOW, x1 + _BESIDE, bottom + _ABOVE_AND_BELOW)
        left, upper, right, lower = (max(0, scale * edge) for edge in near)
        image = image.crop((left, upper, min(right, image.width), min(lower, image.height)))
    png = io.BytesIO()
    image.save(png, "PNG")
    return png.getvalue()
