"""The six classes of lines that are not blank (section 2.2 of the paper)."""

from enum import StrEnum

from pytheas_core.model import Layout


class LineClass(StrEnum):
    """The part that a line plays in a file. OTHER is for skipped rows, such as a repeated header."""

    CONTEXT = "context"
    HEADER = "header"
    SUBHEADER = "subheader"
    DATA = "data"
    FOOTNOTE = "footnote"
    OTHER = "other"


def listed_classes(layout: Layout) -> dict[int, LineClass]:
    """Return the class of each row that a layout lists, by row number. The rest of its body is data."""
    parts = {
        LineClass.CONTEXT: layout.context,
        LineClass.HEADER: layout.header,
        LineClass.SUBHEADER: layout.subheaders,
        LineClass.FOOTNOTE: layout.footnotes,
        LineClass.OTHER: layout.skipped,
    }
    return {row: line_class for line_class, rows in parts.items() for row in rows}
