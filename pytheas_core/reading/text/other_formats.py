"""Recognise text that is not delimited, such as XML or JSON, so that it is refused with a clear message."""

import re

from pytheas_core.errors import Refused

_HEAD_BYTES = 65_536
# For each cause of refusal: how such a file starts, and the message.
_OTHER_TEXT = {
    "xml": (
        rb"<\?xml|<!--|<!DOCTYPE|<([A-Za-z][\w:.-]*+)(?:\s[^<>]*+)?>\s*<[A-Za-z!/]",
        "is XML, not delimited text. Export it as CSV or as a workbook.",
    ),
    "json": (
        rb'\{\s*(?:"[^"\n]*"\s*:|\}\s*\Z)|\[\s*+(?:\{\s*["}]|\[\s*["\d\[{-]|"[^"\n]*"\s*[,\]]|[-\d.,\s]*\]\s*\Z)',
        "is JSON, not delimited text. Export it as CSV.",
    ),
    "rtf": (rb"\{\\rtf\d", "is rich text (RTF). Save it as plain text."),
}


def require_delimited(text: bytes) -> None:
    """Raise `Refused` if the text starts like XML, JSON or RTF."""
    start = text[:_HEAD_BYTES].lstrip()
    for cause, (opening, message) in _OTHER_TEXT.items():
        if re.match(opening, start):
            raise Refused(cause, message)
