"""Fit the network to sketches of generated pages."""

import io
from collections.abc import Iterator
from random import Random

import numpy as np
import pypdfium2 as pdfium

from pytheas_core.reading.pdf import (
    CONVOLUTIONS,
    LAYERS,
    PIXELS_PER_POINT,
    Image,
    Network,
    PageContent,
    ScannedPage,
    Word,
    bounding_box,
    find_fragments,
    open_pdf,
    read_text_layer,
    render,
    score,
    sketches,
)
from research.pdf.generate import generate_page

_CHANNELS = (LAYERS, 12, 24, 32)
_BATCH, _RATE, _DECAY = 32, 0.006, 0.05
# A box is labelled a table if at least the first share of its words are in tables, and not a table if at most the
# second share are. Boxes in between are ambiguous, and are left out.
_TABLE, _NOT_TABLE = 0.7, 0.2
# The share of pages that are read as scans.
_SCANNED = 0.25


def generate_examples(pages: int, seed: int) -> tuple[Image, Image]:
    """Return a sketch of each box that the locator might ask about on generated pages, and whether it is a table."""
    random = Random(seed)
    pictures, labels = zip(*(each for _ in range(pages) for each in _examples_of_a_page(random)), strict=True)
    return np.stack(pictures), np.array(labels, np.float32)


def fit(pictures: Image, labels: Image, epochs: int, seed: int) -> dict[str, Image]:
    """Return a network trained by AdamW on the log loss, with a learning rate that falls to zero."""
    random = np.random.default_rng(seed)
    network = new_network(random)
    mean, square = ({name: np.zeros_like(weights) for name, weights in network.items()} for _ in range(2))
    count = -(-len(labels) // _BATCH)
    batches = [batch for _ in range(epochs) for batch in np.array_split(random.permutation(len(labels)), count)]
    for step, batch in enumerate(batches, 1):
        learning_rate = _RATE * min(step / 50, 1 - step / (len(batches) + 1))
        for name, gradient in gradients(network, _with_noise(pictures[batch], random), labels[batch]).items():
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.01 * (gradient * gradient - square[name])
            network[name] -= learning_rate * (mean[name] / (np.sqrt(square[name]) + 1e-6) + _DECAY * network[name])
    return network


def new_network(random: np.random.Generator) -> dict[str, Image]:
    """Return a network with random weights."""
    network = {"output": random.normal(0, 0.1, 2 * _CHANNELS[-1]), "output_bias": np.zeros(1)}
    for name, inputs, outputs in zip(CONVOLUTIONS, _CHANNELS, _CHANNELS[1:], strict=False):
        network[name] = random.normal(0, np.sqrt(2 / (9 * inputs)), (9 * inputs, outputs))
        network[f"{name}_bias"] = np.zeros(outputs)
    return {name: weights.astype(np.float32) for name, weights in network.items()}


def gradients(network: Network, pictures: Image, labels: Image) -> dict[str, Image]:
    """Return the gradient of the mean log loss for each weight."""
    tape: list[Image] = []
    error = (0.5 + 0.5 * np.tanh(score(network, pictures, tape) / 2) - labels) / len(labels)
    found = {"output": error @ tape.pop(), "output_bias": error.sum(keepdims=True)}
    by_mean, by_peak = np.split(np.outer(error, network["output"])[:, None, None], 2, axis=-1)
    peaks = (tape[-1] == tape[-1].max(axis=(1, 2), keepdims=True)).astype(np.float32)
    back = by_mean / peaks[0, ..., 0].size + by_peak * peaks / peaks.sum(axis=(1, 2), keepdims=True)
    for name in reversed(CONVOLUTIONS):
        hidden, patches = tape.pop(), tape.pop()
        flat = (back * (hidden > 0)).reshape(len(patches), -1)
        found[name], found[f"{name}_bias"] = patches.T @ flat, flat.sum(axis=0)
        if tape:
            _, height, width, _ = hidden.shape
            spread = (flat @ network[name].T).reshape(*hidden.shape[:3], 3, 3, -1)
            back = np.zeros_like(tape[-1])
            for down, across in np.ndindex(3, 3):
                back[:, down : down + 2 * height : 2, across : across + 2 * width : 2] += spread[:, :, :, down, across]
    return found


def _examples_of_a_page(random: Random) -> Iterator[tuple[Image, bool]]:
    generated = generate_page(random)
    with open_pdf(io.BytesIO(generated.pdf)) as document:
        page = _scanned(document[0], random) if random.random() < _SCANNED else read_text_layer(document[0], 1)
    if page is None:
        return
    blocks = [page.words_in(box) for box in (*generated.tables, *generated.others)]
    in_tables = {word for words in blocks[: len(generated.tables)] for word in words}
    found = (*blocks, *find_fragments(page.words), *(_part(words, random) for words in blocks if words))
    boxes = list({bounding_box(words).edges: bounding_box(words) for words in found if len(words) > 3}.values())
    for box, picture in zip(boxes, sketches(page, boxes) if boxes else (), strict=True):
        share = np.mean([word in in_tables for word in page.words_in(box)])
        if not _NOT_TABLE < share < _TABLE:
            yield picture, bool(share >= _TABLE)


def _scanned(page: pdfium.PdfPage, random: Random) -> PageContent:
    grey, _ = render(page, PIXELS_PER_POINT)
    noise = np.random.default_rng(random.getrandbits(32)).integers(0, 30, grey.shape, np.uint8)
    return ScannedPage(page, 1, np.maximum(grey, noise) - noise, 0).page


def _part(words: list[Word], random: Random) -> list[Word]:
    """Return some lines of a block, as a search by ruled lines or by alignment might cut them out."""
    box = bounding_box(words)
    top, bottom = sorted(random.choice(words).y for _ in range(2))
    left = box.x0 + random.choice([0, 0, 0.1]) * box.width
    return [word for word in words if top - 15 < word.y < bottom + 15 and word.x > left]


def _with_noise(pictures: Image, random: np.random.Generator) -> Image:
    """Return the sketches with specks, and with fainter or bolder words and lines, as scans have."""
    noisy = pictures * random.uniform(0.7, 1.2, (len(pictures), 1, 1, LAYERS)).astype(np.float32)
    specks = random.random(pictures.shape[:3], np.float32) < random.choice([0, 0.003, 0.02], (len(pictures), 1, 1))
    noisy[..., -1] += 90 * specks
    return noisy
