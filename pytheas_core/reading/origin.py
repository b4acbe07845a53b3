"""How a grid was written or printed. The catalog stores these, so they need neither Arrow nor NumPy."""

from dataclasses import dataclass

# The delimiter that stands for any run of spaces.
SPACES = " +"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    encoding: str
    # Empty in a file of one column.
    delimiter: str
    quote: str = '"'
    escape: str = ""


@dataclass(frozen=True, kw_only=True)
class Region:
    """Where rows `first` to `last` of a grid are printed in a PDF."""

    page: int
    # x0, top, x1, bottom, in points from the top left of the page as shown.
    bbox: tuple[float, float, float, float]
    first: int
    last: int
