"""Find the boxes of the words in a page's image, before any of them is read."""

import cv2
import numpy as np

from pytheas_core.reading.pdf.imaging import component_boxes, contrast, kernel
from pytheas_core.reading.pdf.page import Affine, Box, Image, Word

# The contrast, in levels of grey, that makes the edge of a faint letter and of a black one.
_FAINT, _BLACK = 32, 60
# In points: the tallest letter. The rest of the ink is art.
_TALLEST = 30
_MAX_SKEW_DEGREES = 5.0
# The height of a capital or a digit, as a share of the type's size.
_CAPITAL = 0.72
# As a share of the font size: letters and marks that are closer than this are read together.
_LETTER_GAP = 0.42
# As a share of the font size: anything lower is a dot, an accent or a dash.
_MIN_LETTER_HEIGHT = 0.5


def smoothed(grey: Image) -> Image:
    """Return the image with its noise blurred away."""
    return cv2.GaussianBlur(grey, (3, 3), 0)


def ink_mask(grey: Image) -> Image:
    """Return a mask of the ink. It goes by edges and not darkness, so white on black is found like black on grey."""
    edges = contrast(grey)
    return cv2.compare(edges, (cv2.dilate(edges, kernel(7, 7)) // 3).clip(_FAINT, _BLACK), cv2.CMP_GT)


def deskew_transform(ink: Image) -> Affine:
    """Return the rotation that makes the lines of text level, which is where their row profile is sharpest."""
    ys, xs = np.nonzero(ink[::2, ::2])
    every = 1 + len(xs) // 40_000
    ys, xs = ys[::every], xs[::every]

    def sharpness(degrees: float) -> float:
        heights = ys - xs * np.tan(np.radians(degrees))
        return float(np.square(np.bincount((heights - heights.min(initial=0)).astype(int))).sum())

    best = 0.0
    for reach in (_MAX_SKEW_DEGREES, 0.25):
        best = max(best + np.linspace(-reach, reach, 41), key=sharpness) if len(xs) else 0.0
    return cv2.getRotationMatrix2D((ink.shape[1] / 2, ink.shape[0] / 2), best, 1).T.astype(np.float64)


def find_text(ink: Image, scale: float) -> tuple[dict[Word, Box], list[Box], Image]:
    """Return the unread words with the boxes of their ink, the isolated marks in points, and a mask of graphics."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    width, height = stats[:, cv2.CC_STAT_WIDTH] / scale, stats[:, cv2.CC_STAT_HEIGHT] / scale
    is_art = height > _TALLEST
    is_art[0] = False
    is_letter = ~is_art & (np.maximum(width, height) > 1)
    is_letter[0] = False
    art, letters = (
        (255 * chosen).astype(np.uint8).take(np.asarray(labels, np.int32)) for chosen in (is_art, is_letter)
    )
    tall = height[is_letter & (height > 3)]
    if not len(tall):
        return {}, [], art
    size = (float(np.percentile(tall, 70)) - 2 / scale) / _CAPITAL
    smeared = cv2.morphologyEx(letters, cv2.MORPH_CLOSE, kernel(_LETTER_GAP * size * scale, 1))
    boxes = [line for component in component_boxes(smeared, 1) for line in _lines(letters, component, size * scale)]
    # A bar that is taller than the type is a stub of a rule.
    boxes = [box for box in boxes if box.height < 1.1 * size * scale or box.width > 0.25 * box.height]
    texts, marks = _with_marks(boxes, letters, size * scale)
    return _sized(texts, letters, size, scale), [mark.transformed(np.eye(3, 2) / scale) for mark in marks], art


def _lines(letters: Image, component: Box, size: float) -> list[Box]:
    """Return the boxes of a component, cut where the descenders of one line touch the ascenders of the next."""
    patch = letters[component.pixels]
    rows, columns = np.flatnonzero(patch.any(axis=1)), np.flatnonzero(patch.any(axis=0))
    if not len(rows):
        return []
    box = Box(
        component.x0 + columns[0], component.top + rows[0], component.x0 + columns[-1] + 1, component.top + rows[-1] + 1
    )
    profile, margin = np.count_nonzero(letters[box.pixels], axis=1), int(0.55 * size) + 1
    if box.height > max(1.45 * size, 2 * margin):
        cut = margin + int(profile[margin:-margin].argmin())
        if profile[cut] < 0.3 * min(profile[:cut].max(), profile[cut:].max()):
            halves = Box(box.x0, box.top, box.x1, box.top + cut), Box(box.x0, box.top + cut + 1, box.x1, box.bottom)
            return [line for half in halves for line in _lines(letters, half, size)]
    return [box]


def _with_marks(boxes: list[Box], letters: Image, size: float) -> tuple[list[Box], list[Box]]:
    """Attach dots, accents and signs to the text beside them. Return the text boxes, and the marks that stand alone."""
    texts = [box for box in boxes if box.height >= _MIN_LETTER_HEIGHT * size]
    if not texts:
        return [], []
    edges = np.array([box.edges for box in texts])
    dashes, alone = [], []
    for mark in (box for box in boxes if box.height < _MIN_LETTER_HEIGHT * size):
        across = np.maximum(edges[:, 0] - mark.x1, mark.x0 - edges[:, 2])
        down = np.maximum(edges[:, 1] - mark.y, mark.y - edges[:, 3])
        near = np.flatnonzero((across < _LETTER_GAP * size) & (down < 0.2 * size) & (mark.width < 2 * size))
        if len(near):
            text = texts[near[down[near].argmin()]]
            text.x0, text.x1, text.top = min(text.x0, mark.x0), max(text.x1, mark.x1), min(text.top, mark.top)
        elif mark.width < 1.5 * size and _is_dash(letters[mark.pixels]):
            dashes.append(mark)
        elif mark.width > 0.35 * size and mark.height > 0.15 * size:
            alone.append(mark)
    return texts + dashes, alone


def _is_dash(ink: Image) -> bool:
    """Return whether a mark is longer than it is thick, without its blur, and is unbroken, unlike a row of dots."""
    thickness, length = (side - 3 for side in ink.shape)
    profile = np.count_nonzero(ink, axis=0)[2:-2]
    return bool(length > 1.4 * max(thickness, 1.5) and profile.min() > 0.6 * profile.max())


def _sized(boxes: list[Box], letters: Image, size: float, scale: float) -> dict[Word, Box]:
    """Return words as tall as their font. One with no capital or digit takes its size from a neighbour that has one."""
    if not boxes:
        return {}
    x, y, top = np.array([(box.x, box.y, box.top + 1) for box in boxes]).T
    profiles = (np.count_nonzero(letters[box.pixels], axis=1) for box in boxes)
    base = top - 1 + [np.flatnonzero(profile >= 0.45 * profile.max())[-1] for profile in profiles]
    capital = base - top
    words = {}
    for index, box in enumerate(boxes):
        level = (top < y[index]) & (y[index] < base) & (capital > 0.4 * size * scale)
        taller = np.flatnonzero(level & (capital > 1.2 * capital[index]) & (capital < 1.3 * size * scale))
        model = taller[np.abs(x[taller] - x[index]).argmin()] if len(taller) else index
        own = max(float(capital[model]) / scale / _CAPITAL, 0.75 * size)
        baseline = float(base[model]) / scale
        word = Word(float(box.x0 + 1) / scale, baseline - 0.85 * own, float(box.x1 - 1) / scale, baseline + 0.15 * own)
        word.sure = False
        words[word] = box
    return words
