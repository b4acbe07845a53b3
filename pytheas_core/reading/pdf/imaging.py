"""Image operations that the steps share.

Ruling lines are found in an image, so it does not matter how they were drawn.
"""

from typing import NamedTuple

import cv2
import numpy as np

from pytheas_core.reading.pdf.page import Box, Image

# Shading fainter than this many levels of grey is not seen as an edge.
_FAINTEST = 14
# Pieces of one line may be this many points apart, as where another line crosses it.
_BREAK = 3.0
# In points. Anything thicker is a bar or a shaded area, and not a line.
_MAX_THICKNESS = 6
# In points: the shortest rule. In an image that has text, a rule must be longer than the strokes of its letters.
_SHORTEST, _SHORTEST_AMONG_TEXT = 6, 15
# An edge of this many levels of grey is ink, and not noise or faint shading.
INK_CONTRAST = 40


class RulingLines(NamedTuple):
    """The horizontal and vertical lines of a page."""

    horizontals: list[Box]
    verticals: list[Box]
    # The pixels that they cover.
    mask: Image


def kernel(width: float, height: float) -> Image:
    """Return a rectangular kernel. Its sides are odd, so that it does not shift the image."""
    return np.ones((int(height) | 1, int(width) | 1), np.uint8)


def contrast(grey: Image, width: int = 3, height: int = 3) -> Image:
    """Return the difference between the lightest and darkest pixel around each pixel."""
    return cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, kernel(width, height))


def find_rules(grey: Image, scale: float, *, has_text: bool) -> RulingLines:
    """Return the ruling lines in an image of `scale` pixels per point.

    If it `has_text`, only long and even edges count.
    """
    shortest, dotting = (_SHORTEST_AMONG_TEXT * scale, 1) if has_text else (_SHORTEST * scale, 2 * scale)
    along = _edges(_closed(contrast(grey, 1, 3), dotting, 1), kernel(shortest, 1), has_text)
    upright = contrast(grey, 3, 1)
    # An upright rule has no edge where a level one crosses it.
    crossings = _closed(upright, 1, 6 * scale) & cv2.dilate(along, kernel(1, 3))
    down = _edges(np.maximum(_closed(upright, 1, 2 * scale), crossings), kernel(1, shortest), has_text)
    along, down = _closed(along, _BREAK * scale, 1), _closed(down, 1, _BREAK * scale)
    return RulingLines(
        [box for box in component_boxes(along, scale) if box.height < _MAX_THICKNESS],
        [box for box in component_boxes(down, scale) if box.width < _MAX_THICKNESS],
        cv2.dilate(cv2.bitwise_or(along, down), kernel(3, 3)),
    )


def component_boxes(mask: Image, scale: float) -> list[Box]:
    """Return the box of each connected component of a mask, in points."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outer = (cv2.boundingRect(contour) for index, contour in enumerate(contours) if nesting[0, index, 3] < 0)
    return [Box(x / scale, y / scale, (x + width) / scale, (y + height) / scale) for x, y, width, height in outer]


def scale_to_points(mask: Image, scale: float) -> Image:
    """Return the mask resized to one pixel per point."""
    size = (max(round(mask.shape[1] / scale), 1), max(round(mask.shape[0] / scale), 1))
    return cv2.resize(mask, size, interpolation=cv2.INTER_AREA)


def threshold(image: Image, level: float) -> Image:
    """Return a mask that is 255 where the image is above `level`, and 0 elsewhere."""
    return cv2.threshold(image, level, 255, cv2.THRESH_BINARY)[1]


def _closed(image: Image, width: float, height: float) -> Image:
    return cv2.morphologyEx(image, cv2.MORPH_CLOSE, kernel(width, height))


def _edges(strength: Image, run: Image, even: bool) -> Image:
    weakest = cv2.erode(strength, run)
    centres = threshold(weakest, _FAINTEST)
    if even:
        centres[weakest < cv2.dilate(strength, run) // 2] = 0
    return cv2.dilate(centres, run)
