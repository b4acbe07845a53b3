"""Pick out the rows of a long table that look like totals, so that the others need only be added up."""

from collections.abc import Iterator, Sequence

import numpy as np

from pytheas_core.arrays import Bytes, Integers, decode_column, to_arrow, to_numpy
from pytheas_core.tables.aggregates.words import Wording, wording_of
from pytheas_core.tables.body import BodyBatch
from pytheas_core.tables.distinct import DistinctCells

# The usual words for a total hold one of these. Bytes are searched for them first, which is far quicker than for words.
# Stems that share their first and third letters share a pass: those of sum, gesamt, somme, zusammen and ensemble.
_STEMS = (b"tota", b"verall", b"sum", b"samt", b"somme", b"sammen", b"semble")
_MAX_STEM_BYTES = max(map(len, _STEMS))
# Small enough to stay in the processor's cache.
_SEARCH_BYTES = 1 << 20
# Below this size, a plain search rules a stem out sooner than array operations do.
_SHORT_TEXT_BYTES = 20_000
# Setting this bit puts an ASCII letter in lower case.
_LOWER_CASE = np.uint8(0x20)
# A text that repeats in a batch more often than both of these is a name, as "Total Gas" is, unless it is the only text
# in its row.
_MAX_REPEATS, _MAX_REPEATED_SHARE = 200, 0.02
# Subtotals are at most every third row. If more rows look like totals, they are ordinary records.
_MAX_CANDIDATE_SHARE = 0.35


def find_candidates(batch: BodyBatch, labelled: Sequence[int], describing: Sequence[int]) -> tuple[Integers, Integers]:
    """Return the rows that say just "Total", and those that have such a word among others or have only numbers.

    Labels are sought at the positions `labelled`. An ordinary record has something at `describing`.
    """
    possible = batch.empty_in(describing)
    certain = np.zeros(len(batch.rows), bool)
    most_repeats = max(_MAX_REPEATS, _MAX_REPEATED_SHARE * len(batch.rows))
    for position in labelled:
        column = batch.distinct(position)
        if not len(places := _rows_with_stems(column)):
            continue
        encoded = decode_column(column.to_rows(column.cells.text()).take(to_arrow(places))).dictionary_encode()
        ids = to_numpy(encoded.indices, np.int32)
        wordings = np.array([wording_of(text) for text in encoded.dictionary.to_pylist()])[ids]
        certain[places[wordings == Wording.TOTAL]] = True
        unusual = (np.bincount(ids) <= most_repeats)[ids]
        if not unusual.all():
            unusual |= _described(batch, describing)[places] <= 1
        possible[places[(wordings >= Wording.TOTAL_WORD) & unusual]] = True
    possible &= ~certain
    if np.count_nonzero(possible) > max(_MAX_REPEATS, _MAX_CANDIDATE_SHARE * len(batch.rows)):
        possible[:] = False
    return batch.rows[certain], batch.rows[possible]


def _described(batch: BodyBatch, describing: Sequence[int]) -> Integers:
    """Return, for each row, how many of the `describing` columns it fills."""
    counts: Integers = np.sum([each.by_row(each.cells.filled) for each in map(batch.distinct, describing)], axis=0)
    return counts


def _rows_with_stems(column: DistinctCells) -> Integers:
    """Return the indexes of the rows whose cell contains one of the stems."""
    offsets, data = column.cells.offsets, column.cells.data
    blocks = (
        (start, data[start : start + _SEARCH_BYTES + _MAX_STEM_BYTES]) for start in range(0, len(data), _SEARCH_BYTES)
    )
    if not (hits := [start + places for start, text in blocks for places in _stems_in(text)]):
        return np.empty(0, np.intp)
    has_stem = np.zeros(len(column.cells), bool)
    has_stem[offsets.searchsorted(np.concatenate(hits), "right") - 1] = True
    return np.flatnonzero(column.by_row(has_stem))


def _stems_in(text: Bytes) -> Iterator[Integers]:
    """Yield the byte offsets at which each stem occurs, in any letter case."""
    lowered = text | _LOWER_CASE
    stems = _STEMS if len(text) > _SHORT_TEXT_BYTES else list(filter(lowered.tobytes().__contains__, _STEMS))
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
