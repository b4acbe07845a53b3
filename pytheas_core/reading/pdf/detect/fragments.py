"""The table locator of Macdonald and Pether.

It cuts the page into horizontal bands, called fragments, by k-means on its characters' vertical positions. The network
keeps or drops each fragment, and those that touch are merged.
"""

from collections.abc import Sequence

import numpy as np

from pytheas_core.reading.pdf.detect.network import table_probability
from pytheas_core.reading.pdf.page import Box, Image, PageContent, Word, bounding_box

_MAX_CLUSTERS = 8
_ROUNDS = 20


def find_fragments(words: Sequence[Word]) -> list[list[Word]]:
    """Return the words of each fragment, from the top of the page."""
    if not words:
        return []
    heights, height_of = np.unique([round(word.y / 2) * 2.0 for word in words], return_inverse=True)
    # A character is about half as wide as its type is tall.
    characters = np.bincount(height_of, [max(2 * word.width / word.height, 1) for word in words])
    choices = [_k_means(heights, characters, k) for k in range(2, min(_MAX_CLUSTERS, len(heights) - 1) + 1)]
    best = max(choices, key=lambda labels: _silhouette(heights, characters, labels), default=np.zeros(len(heights)))
    labels = best[height_of].tolist()
    return [[word for word, own in zip(words, labels, strict=True) if own == label] for label in sorted(set(labels))]


def merged_fragments(page: PageContent, words: Sequence[Word], least: float = 0.5) -> list[Box]:
    """Return the box of each run of fragments whose probability of being a table is over `least`."""
    boxes = [bounding_box(fragment) for fragment in find_fragments(words)]
    merged: list[Box] = []
    previous = False
    for box, probability in zip(boxes, table_probability(page, boxes), strict=True):
        if probability > least:
            touches = previous and box.top - merged[-1].bottom < 2 * words[0].height
            merged.append(bounding_box([merged.pop(), box]) if touches else box)
        previous = probability > least
    return merged


def _k_means(points: Image, weights: Image, k: int) -> Image:
    """Return each point's cluster, by Lloyd's method. It starts from the widest gaps, so it needs no random seed."""
    cuts = np.sort(np.argsort(-np.diff(points), kind="stable")[: k - 1])
    labels = np.searchsorted(cuts, np.arange(len(points)))
    for _ in range(_ROUNDS):
        centres = np.bincount(labels, weights * points) / np.bincount(labels, weights)
        moved = np.unique(np.searchsorted((centres[1:] + centres[:-1]) / 2, points), return_inverse=True)[1]
        if (moved == labels).all():
            break
        labels = moved
    return labels


def _silhouette(points: Image, weights: Image, labels: Image) -> float:
    members = (labels[:, None] == np.arange(labels.max() + 1)) * weights[:, None]
    sums, sizes = np.abs(points[:, None] - points) @ members, members.sum(axis=0)
    # The characters of one line count as one point, so a cluster of one line scores nothing.
    others = sizes[labels] - weights
    within = sums[np.arange(len(points)), labels] / np.maximum(others, 1)
    nearest = np.where(members > 0, np.inf, sums / sizes).min(axis=1)
    return float(np.average((others > 0) * (nearest - within) / np.maximum(nearest, within), weights=weights))
