"""The rows that could be totals, by their look alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from pytheas_core.discovery.words import TOTAL, fold, has_total_word
from pytheas_core.reading.arrays import Bytes, Integers, to_arrow, to_numpy
from pytheas_core.reading.coding import plain
from pytheas_core.tables.body import Batch
from pytheas_core.tables.distinct import Distinct

# It says just "Total"; it has such a word among others; it has numbers alone; or it comes last, as "England" might.
Sign = Literal["label", "word", "bare", "last"]

# Each word for a total holds one of these. Bytes are searched for them first, which is far quicker than for words.
# Stems that share their first and third letters share a pass: those of sum, gesamt, somme, zusammen and ensemble.
_STEMS = (b"tota", b"verall", b"sum", b"samt", b"somme", b"sammen", b"semble")
_LONGEST_STEM = max(map(len, _STEMS))
# Small enough to stay in the processor's cache.
_STRETCH = 1 << 20
_LOWER_CASE = np.uint8(0x20)
_LONGEST_LABEL = 100
# A text on more rows of a batch than both of these is a name or a category, as "Total Gas" is, unless it is all that
# describes its row.
_MOST_REPEATS, _MOST_REPEATED_SHARE = 200, 0.02
# Subtotals are at most every third row. A look that more rows share is that of a record.
_LARGEST_SHARE = 0.35


@dataclass(frozen=True)
class Candidate:
    row: int
    sign: Sign
    label: str = ""
    # How many of the cells that describe a record it fills.
    described: int = 0


def total_signs(
    batch: Batch, labelled: Sequence[int], describing: Sequence[int], key: int, closing: int
) -> tuple[Integers, list[Candidate]]:
    """The rows above `closing` that say just "Total", which need no further proof, and the candidates.

    Labels may stand at the positions `labelled`. A record has text or dates at `describing`, and something at `key`.
    """
    bare = np.flatnonzero(batch.empty_in([key, *describing]))
    found: dict[int, tuple[Sign, str]] = dict.fromkeys(bare.tolist(), ("bare", ""))
    certain = np.zeros(len(batch.rows), bool)
    most_repeats = max(_MOST_REPEATS, _MOST_REPEATED_SHARE * len(batch.rows))
    for position in reversed(labelled):
        column = batch.distinct(position)
        if not len(places := _rows_with_stems(column)):
            continue
        encoded = plain(column.coded(column.cells.text()).take(to_arrow(places))).dictionary_encode()
        texts, ids = encoded.dictionary.to_pylist(), to_numpy(encoded.indices, np.int32)
        signs = [_sign_of(text) if len(text) <= _LONGEST_LABEL else None for text in texts]
        labels, words = (np.array([each == sign for each in signs]) for sign in ("label", "word"))
        settled = labels[ids] & (batch.rows[places] < closing)
        certain[places[settled]] = True
        unusual = (np.bincount(ids) <= most_repeats)[ids]
        if not unusual.all():
            unusual |= _described(batch, describing)[places] <= 1
        open_ = (labels[ids] | (words[ids] & unusual)) & ~settled
        for place, index in zip(places[open_].tolist(), ids[open_].tolist(), strict=True):
            found[place] = ("label" if labels[index] else "word", texts[index])
    if len(found) > max(_MOST_REPEATS, _LARGEST_SHARE * len(batch.rows)):
        found = {place: each for place, each in found.items() if batch.rows[place] >= closing}
    described = _described(batch, describing) if found else bare
    return batch.rows[certain], [
        Candidate(int(batch.rows[place]), sign, label, int(described[place]))
        for place, (sign, label) in sorted(found.items())
        if not certain[place]
    ]


def _described(batch: Batch, describing: Sequence[int]) -> Integers:
    counts: Integers = np.sum([each.by_row(each.cells.filled) for each in map(batch.distinct, describing)], axis=0)
    return counts


@lru_cache(maxsize=1 << 12)
def _sign_of(text: str) -> Sign | None:
    return "label" if fold(text).strip(" :*.") in TOTAL else "word" if has_total_word(text) else None


def _rows_with_stems(column: Distinct) -> Integers:
    offsets, data = column.cells.offsets, column.cells.data
    stretches = ((start, data[start : start + _STRETCH + _LONGEST_STEM]) for start in range(0, len(data), _STRETCH))
    if not (hits := [start + places for start, text in stretches for places in _stems_in(text)]):
        return np.empty(0, np.intp)
    has_stem = np.zeros(len(column.cells), bool)
    has_stem[offsets.searchsorted(np.concatenate(hits), "right") - 1] = True
    return np.flatnonzero(column.by_row(has_stem))


def _stems_in(text: Bytes) -> Iterator[Integers]:
    lowered = text | _LOWER_CASE
    # In a few bytes, a plain search rules a stem out sooner than arrays do.
    stems = _STEMS if len(text) > 20_000 else list(filter(lowered.tobytes().__contains__, _STEMS))
    for first, third in {(stem[0], stem[2]) for stem in stems}:
        likely = lowered[:-2] == first
        likely &= lowered[2:] == third
        starts = np.flatnonzero(likely)
        for stem in (each for each in stems if len(starts) and (each[0], each[2]) == (first, third)):
            found = starts
            for place, letter in enumerate(stem):
                found = found[lowered.take(found + place, mode="clip") == letter]
            if len(found):
                yield found
