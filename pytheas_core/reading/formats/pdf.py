"""PDF documents, which need the `pdf` extra. Each table gives a grid."""

from dataclasses import replace
from importlib.util import find_spec
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat, signature

_PDF_EXTRA = ("cv2", "onnxruntime", "PIL", "pypdfium2", "rapidocr")


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    if not all(map(find_spec, _PDF_EXTRA)):
        raise Refused("pdf", 'is a PDF. To read it, install the extra: pip install "pytheas-dagster[pdf]".')
    from pytheas_core.reading.pdf import read_pdf

    grids = read_pdf(file, lambda name: context.hints.for_part(context.path_to(name)).repairs)
    return [replace(grid, part=context.new_part(grid.part)) for grid in grids]


FORMAT = FileFormat(matches=signature(rb"\s*%PDF-\d"), read=_read)
