"""Tell what a file is from its first bytes, since its name often lies."""

import re
from typing import Literal

from pytheas_core.errors import Refused

Format = Literal["text", "zip", "gzip", "bzip2", "xz", "tar", "xls", "pdf"]
HEAD_BYTES = 512

_SIGNATURES: dict[Format, bytes] = {
    "zip": rb"PK(?:\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P)",
    "xz": rb"\xfd7zXZ\0",
    "tar": rb"(?s:.{257})ustar(?:\x0000|  \0)",
    "xls": rb"\xd0\xcf\x11\xe0",
    "pdf": rb"\s*%PDF-\d",
}
_OTHER_TEXT = {
    "html": (
        rb"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?"
        rb"<(?:!doctype html|html|head|body|table|meta|script|style|div)[\s>]",
        "is a web page (HTML), perhaps an error page saved by a download. Fetch it again, or export its table as CSV.",
    ),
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


def format_of(head: bytes) -> Format:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head)), "text")


def require_delimited(text: bytes) -> None:
    start = text[:65_536].lstrip()
    for cause, (opening, message) in _OTHER_TEXT.items():
        if re.match(opening, start):
            raise Refused(cause, message)
