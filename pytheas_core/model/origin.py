"""Where a grid came from: the dialect of a text file, or the region of a PDF's page."""

from dataclasses import dataclass

# The delimiter that stands for any run of spaces.
SPACES = " +"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """The encoding and punctuation with which a delimited text file was written."""

    encoding: str
    # Empty in a file of one column.
    delimiter: str
    quote: str = '"'
    escape: str = ""
    # The widths at which text with no delimiter was cut. What lies past them is one more column.
    widths: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Region:
    """The box on a PDF's page in which rows `first` to `last` of a grid are printed."""

    page: int
    # x0, top, x1, bottom, in points from the top left of the page as shown.
    bbox: tuple[float, float, float, float]
    first: int
    last: int
