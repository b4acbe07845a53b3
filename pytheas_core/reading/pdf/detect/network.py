"""A network of three convolutions that tells part of a table from prose, lists and charts.

It sees a sketch of a box, with a layer each for words, horizontal rules, vertical rules and other ink. A sketch shows
no font or language, and is the same for a scan as for a typeset page.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pytheas_core.reading.pdf.page import Box, Image, PageContent

WEIGHTS = Path(__file__).with_name("network.npz")
HEIGHT, WIDTH, LAYERS = 47, 63, 4
CONVOLUTIONS = ("first", "second", "third")
# In points: the frame around a table's text is part of its look.
_MARGIN = 8

Network = Mapping[str, Image]


def table_probability(page: PageContent, boxes: Sequence[Box]) -> list[float]:
    """Return for each box the probability that what it holds is all or part of a table."""
    if not boxes:
        return []
    scores = score(_shipped(), sketches(page, boxes))
    return list((0.5 + 0.5 * np.tanh(scores / 2)).tolist())


def sketches(page: PageContent, boxes: Sequence[Box]) -> Image:
    """Return the network's input for each box: an image of `HEIGHT` by `WIDTH` pixels with `LAYERS` channels."""
    layers = [np.zeros_like(page.art) for _ in range(LAYERS - 1)]
    words = [word.padded(word.height / 5, -word.height / 5) for word in page.words]
    rules = (
        [Box(rule.x0, rule.y - 1, rule.x1, rule.y + 1) for rule in page.horizontals],
        [Box(rule.x - 2, rule.top, rule.x + 2, rule.bottom) for rule in page.verticals],
    )
    for layer, marks in zip(layers, (words, *rules), strict=True):
        for mark in marks:
            layer[mark.pixels] = 255
    drawing = cv2.merge([*layers, cv2.dilate(page.art, np.ones((3, 3), np.uint8))])
    crops = (drawing[box.padded(_MARGIN, _MARGIN).pixels] for box in boxes)
    return np.stack([cv2.resize(crop, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for crop in crops])


def score(network: Network, pictures: Image, tape: list[Image] | None = None) -> Image:
    """Return the log odds that each picture is a table. For training, `tape` collects each layer's input and output."""
    hidden = pictures.astype(np.float32) / 255
    for name in CONVOLUTIONS:
        windows = sliding_window_view(hidden, (3, 3), axis=(1, 2))[:, ::2, ::2].transpose(0, 1, 2, 4, 5, 3)
        patches = windows.reshape(-1, len(network[name]))
        hidden = np.maximum(patches @ network[name] + network[f"{name}_bias"], 0).reshape(*windows.shape[:3], -1)
        if tape is not None:
            tape += [patches, hidden]
    pooled = np.hstack([hidden.mean(axis=(1, 2)), hidden.max(axis=(1, 2))])
    if tape is not None:
        tape.append(pooled)
    scores: Image = pooled @ network["output"] + network["output_bias"]
    return scores


@cache
def _shipped() -> Network:
    with np.load(WEIGHTS) as file:
        return dict(file)
