"""Recognise the characters in an image of one line of text, with the PP-OCR model that RapidOCR ships."""

from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from typing import Any

import cv2
import numpy as np

from pytheas_core.reading.pdf.page import Image

_MODEL = "rapidocr/models/PP-OCRv6_rec_small.onnx"
_HEIGHT, _NARROWEST, _WIDEST = 48, 48, 3200
_BLANK = 0


@dataclass(frozen=True)
class OcrCharacter:
    """One recognised character."""

    text: str
    # Its place along the strip, from 0 to 1.
    at: float
    # The probability that it is right, and that nothing beside it was missed.
    probability: float


def recognise(strip: Image) -> list[OcrCharacter]:
    """Return the characters in a grey image of one line of text, from left to right."""
    session, alphabet = _recogniser()
    width = min(max(round(strip.shape[1] * _HEIGHT / strip.shape[0]), 8), _WIDEST)
    scaled = cv2.resize(strip, (width, _HEIGHT), interpolation=cv2.INTER_CUBIC)
    padded = np.zeros((1, 3, _HEIGHT, max(width, _NARROWEST)), np.float32)
    padded[..., :width] = scaled / 127.5 - 1
    [[frames]] = session.run(None, {"x": padded})
    return _decoded(frames, alphabet, padded.shape[-1] / width)


def _decoded(frames: Image, alphabet: list[str], stretch: float) -> list[OcrCharacter]:
    """Decode the model's output, in which each frame has a probability for every character and for a blank.

    A run of frames that agree is one character.
    """
    best = frames.argmax(axis=1)
    space = len(alphabet) - 1
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    runs = [
        (start, stop) for start, stop in zip(starts, [*starts[1:], len(best)], strict=True) if best[start] != _BLANK
    ]
    characters = []
    for index, (start, stop) in enumerate(runs):
        before, after = runs[max(index - 1, 0)], runs[min(index + 1, len(runs) - 1)]
        # In the frames on either side, anything but a blank or a neighbour is a character that was nearly read.
        around = frames[before[1] if index else 0 : after[0] if after[0] > start else len(best)]
        expected = list({_BLANK, space, best[start], best[before[0]], best[after[0]]})
        probability = min(frames[start:stop, best[start]].max(), around[:, expected].sum(axis=1).min())
        characters.append(
            OcrCharacter(alphabet[best[start]], stretch * (start + stop) / 2 / len(best), float(probability))
        )
    return characters


@cache
def _recogniser() -> tuple[Any, list[str]]:
    """Return the ONNX session and its alphabet. Only scans need the runtime, so it is imported here."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # One line is too small to be worth several threads. Files are read in parallel instead.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(str(distribution("rapidocr").locate_file(_MODEL)), options)
    return session, ["", *session.get_modelmeta().custom_metadata_map["character"].strip("\n").split("\n"), " "]
