"""Web pages with tables. The whole page gives one grid."""

import re
from dataclasses import replace
from typing import IO

from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat, opening_text

_OPENING = re.compile(
    rb"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?"
    rb"<(?:!doctype html|html|head|body|table|meta|script|style|div|title|link|center|form|h[1-6])[\s>]"
)


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    from pytheas_core.reading.markup import read_html

    return [replace(read_html(file, context.hints.for_part(context.part), context.spill), part=context.part)]


FORMAT = FileFormat(matches=lambda file: bool(_OPENING.match(opening_text(file))), read=_read)
