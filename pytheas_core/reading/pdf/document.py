"""Open a PDF within limits, or say why it cannot be."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import IO

import pypdfium2 as pdfium

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import MAX_PDF_BYTES, MAX_PDF_PAGES, MIB

# PDFium may be used by only one thread of a process at a time, even for different documents.
_PDFIUM = threading.RLock()
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


@contextmanager
def open_pdf(file: IO[bytes]) -> Iterator[pdfium.PdfDocument]:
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
