"""The content of a page, whether typeset or scanned. Lengths are in points, from the top left of upright text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
# Three rows of two: `[x, y, 1] @ affine` is the point in the other frame.
Affine = NDArray[np.float64]


@dataclass(slots=True, eq=False)
class Box:
    """A rectangle on a page."""

    x0: float
    top: float
    x1: float
    bottom: float

    @property
    def width(self) -> float:
        """The distance from the left edge to the right."""
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        """The distance from the top edge to the bottom."""
        return self.bottom - self.top

    @property
    def x(self) -> float:
        """The horizontal position of the centre."""
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        """The vertical position of the centre."""
        return (self.top + self.bottom) / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        """The left, top, right and bottom edges."""
        return self.x0, self.top, self.x1, self.bottom

    @property
    def pixels(self) -> tuple[slice, slice]:
        """The box as an index into an image that has one pixel per point."""
        x0, top, x1, bottom = (max(round(edge), 0) for edge in self.edges)
        return slice(top, bottom), slice(x0, x1)

    def x_overlap(self, other: "Box") -> float:
        """Return the width that the two boxes share. It is negative if there is a gap between them."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def y_overlap(self, other: "Box") -> float:
        """Return the height that the two boxes share. It is negative if there is a gap between them."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def overlap_share(self, other: "Box") -> float:
        """Return the share of this box's area that lies inside the other."""
        return max(self.x_overlap(other), 0) * max(self.y_overlap(other), 0) / max(self.width * self.height, 1e-6)

    def contains_centre(self, other: "Box") -> bool:
        """Return whether the centre of the other box is inside this one."""
        return self.x0 <= other.x <= self.x1 and self.top <= other.y <= self.bottom

    def padded(self, x: float, y: float) -> "Box":
        """Return the box grown by `x` on the left and right, and by `y` above and below."""
        return Box(self.x0 - x, self.top - y, self.x1 + x, self.bottom + y)

    def transformed(self, affine: Affine) -> "Box":
        """Return the bounding box of this box after an affine transform."""
        corners = np.array([[x, y, 1] for x in (self.x0, self.x1) for y in (self.top, self.bottom)]) @ affine
        return Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())


@dataclass(slots=True, eq=False)
class Word(Box):
    """A word and its box, whose height is about the font size. A scanned word has no text until OCR has read it."""

    text: str = ""
    # False where a character may have been misread, or is still to be read.
    sure: bool = True


@dataclass(frozen=True, kw_only=True, eq=False)
class PageContent:
    """The words, ruling lines and graphics of one page."""

    number: int
    width: float
    height: float
    words: list[Word]
    # Drawn lines, and the edges of shaded areas.
    horizontals: list[Box]
    verticals: list[Box]
    # How much of each square point is ink that is neither text nor a rule, from 0 to 255: curves, hatching, photos.
    art: Image
    # The transform to the page as a viewer displays it, on which the text may be rotated or skewed.
    to_display: Affine
    # In a scan: isolated marks that are too small to be read.
    marks: Sequence[Box] = ()
    # On a page of text: its pictures as a scan, if they seem to hold a table.
    pasted: "PageContent | None" = None

    def words_in(self, box: Box) -> list[Word]:
        """Return the words whose centres are inside the box."""
        return [word for word in self.words if box.contains_centre(word)]


def bounding_box(boxes: Iterable[Box]) -> Box:
    """Return the smallest box that contains all the boxes."""
    x0, top, x1, bottom = zip(*(box.edges for box in boxes), strict=True)
    return Box(min(x0), min(top), max(x1), max(bottom))


def compose(first: Affine, second: Affine) -> Affine:
    """Return the transform that applies `first` and then `second`."""
    return np.asarray(np.column_stack([first, [0, 0, 1]]) @ second)


def inverse(affine: Affine) -> Affine:
    """Return the transform that undoes `affine`."""
    return np.linalg.inv(np.column_stack([affine, [0, 0, 1]]))[:, :2].astype(np.float64)
