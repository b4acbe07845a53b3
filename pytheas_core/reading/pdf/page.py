"""What a page holds, whether it was typeset or scanned. Lengths are in points, from the top left of upright text."""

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
    x0: float
    top: float
    x1: float
    bottom: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def edges(self) -> tuple[float, float, float, float]:
        return self.x0, self.top, self.x1, self.bottom

    @property
    def pixels(self) -> tuple[slice, slice]:
        """The box as an index into an image that has a pixel to the point."""
        x0, top, x1, bottom = (max(round(edge), 0) for edge in self.edges)
        return slice(top, bottom), slice(x0, x1)

    def x_overlap(self, other: "Box") -> float:
        """The width that the two share. A gap is negative."""
        return min(self.x1, other.x1) - max(self.x0, other.x0)

    def y_overlap(self, other: "Box") -> float:
        """The height that the two share. A gap is negative."""
        return min(self.bottom, other.bottom) - max(self.top, other.top)

    def overlap_share(self, other: "Box") -> float:
        return max(self.x_overlap(other), 0) * max(self.y_overlap(other), 0) / max(self.width * self.height, 1e-6)

    def contains_centre(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.x0 <= other.x <= self.x1 and self.top <= other.y <= self.bottom

    def padded(self, x: float, y: float) -> "Box":
        return Box(self.x0 - x, self.top - y, self.x1 + x, self.bottom + y)

    def transformed(self, affine: Affine) -> "Box":
        corners = np.array([[x, y, 1] for x in (self.x0, self.x1) for y in (self.top, self.bottom)]) @ affine
        return Box(*corners.min(axis=0).tolist(), *corners.max(axis=0).tolist())


@dataclass(slots=True, eq=False)
class Word(Box):
    """Its height is about the size of its type. A scan's word has no text until it has been read."""

    text: str = ""
    # False where a character may have been misread, or is still to be read.
    sure: bool = True


@dataclass(frozen=True, kw_only=True, eq=False)
class PageContent:
    number: int
    width: float
    height: float
    words: list[Word]
    # Drawn lines, and the edges of shaded areas.
    horizontals: list[Box]
    verticals: list[Box]
    # How much of each square point is ink that is neither text nor a rule, from 0 to 255: curves, hatching, photos.
    art: Image
    # To the page as a viewer shows it, on which the text may be turned or skewed.
    to_display: Affine
    # In a scan: ink by itself that is too small to be read.
    marks: Sequence[Box] = ()
    # On a page of text: its pictures as a scan, if they seem to hold a table.
    pasted: "PageContent | None" = None

    def words_in(self, box: Box) -> list[Word]:
        return [word for word in self.words if box.contains_centre(word)]


def bounding_box(boxes: Iterable[Box]) -> Box:
    x0, top, x1, bottom = zip(*(box.edges for box in boxes), strict=True)
    return Box(min(x0), min(top), max(x1), max(bottom))


def compose(first: Affine, second: Affine) -> Affine:
    return np.asarray(np.column_stack([first, [0, 0, 1]]) @ second)


def inverse(affine: Affine) -> Affine:
    return np.linalg.inv(np.column_stack([affine, [0, 0, 1]]))[:, :2].astype(np.float64)
