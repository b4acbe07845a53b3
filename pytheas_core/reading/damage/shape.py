"""What is usual in the body of one table: how many fields its rows have, and what its columns hold."""

from collections import Counter
from collections.abc import Container, Iterator
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pytheas_core.arrays import decode_batch, to_arrow
from pytheas_core.layout import Layout
from pytheas_core.parallel import on_threads
from pytheas_core.reading.damage.measures import field_counts, last_filled, row_patterns
from pytheas_core.reading.damage.profile import ColumnProfiles
from pytheas_core.reading.grid import Grid, RowBatch, batch_to_rows

_PROFILE_ROWS = 300
_PROFILE_CELLS = 30_000
# With more odd rows than this, one that is found sound vouches for the others of its pattern.
_FEW = 100
# How many delimiters a slip adds or loses.
MAX_SLIP = 2


class TableShape:
    """`usual` is how many fields most rows have, and `width` how many columns may hold a value.

    They differ where rows end in a delimiter, or leave off their empty fields.
    """

    def __init__(self, grid: Grid, layout: Layout) -> None:
        self.grid = grid
        self.layout = layout
        self._set_aside = np.array([*layout.subheaders, *layout.skipped], int)
        named = max((len(self.row(row)) for row in layout.header), default=0)
        shapes = self._shapes()
        widths: Counter[int] = Counter()
        for (fields, _), count in shapes.items():
            widths[fields] += count
        self._size, self._widths = widths.total(), widths
        self.usual = max(widths, key=lambda fields: (widths[fields], fields == named, fields), default=named)
        unnamed = sum(count for (fields, filled), count in shapes.items() if fields == self.usual and filled > named)
        mostly_unnamed = bool(named) and 2 * unnamed > widths[self.usual]
        # Rows that agree on more fields than the header has are taken to be right. Rows that disagree are not.
        self.header_is_short = mostly_unnamed and widths[self.usual] >= 0.9 * self._size
        if mostly_unnamed and not self.header_is_short:
            self.usual = self.width = named
        elif named:
            self.width = max(named, self.usual) if unnamed else named
        else:
            self.width = self.usual
        self.overfull = sum(count for (_, filled), count in shapes.items() if filled > self.width)
        short = sum(count for fields, count in widths.items() if fields < self.width)
        self.often_short = short >= max(2, 0.02 * self._size)
        self._odd = self._size - widths[self.usual]

    def likely_full_widths(self, fields: int) -> list[int]:
        """The widths that rows of a rare width are just short of, and that far more rows have."""
        count = self._widths[fields]
        near = range(fields + 1, min(fields + MAX_SLIP, self.width) + 1) if count <= max(3, self._size // 50) else ()
        return [each for each in near if self._widths[each] >= max(3 * count, self._size // 20)]

    def row(self, number: int) -> list[str]:
        return next(iter(self.grid.rows(number, number)), []) if number > 0 else []

    @cached_property
    def profile(self) -> ColumnProfiles:
        return ColumnProfiles(list(self._sample.values()))

    def others(self, row: int, column: int) -> list[str]:
        """A column's cells (from 0) in the sample, but for those of `row`."""
        return [
            cells[column].strip() for number, cells in self._sample.items() if number != row and column < len(cells)
        ]

    def odd_rows(self, skip: Container[int]) -> Iterator[tuple[int, list[str], int | None]]:
        """Each data row of an unusual width, and its pattern if it can vouch for others. `skip` may grow meanwhile."""
        for batch in self.grid.batches(self.layout.first, self.layout.last) if self._odd else ():
            fields, filled = self._measure(batch)
            places = np.flatnonzero((fields != self.usual) & (filled > 0))
            cells = decode_batch(batch.encoded.take(to_arrow(places)))
            if self._odd <= _FEW:
                yield from zip((batch.first + places).tolist(), batch_to_rows(cells), repeat(None))
                continue
            # No row can vouch for one that overflows the table.
            kinds = np.where(filled[places] > self.width, np.uint64(0), row_patterns(cells))
            known = [kind for kind in np.unique(kinds).tolist() if kind in skip]
            for index in np.flatnonzero(~np.isin(kinds, np.array(known, np.uint64))).tolist():
                if (kind := int(kinds[index])) not in skip:
                    yield batch.first + int(places[index]), batch_to_rows(cells.slice(index, 1))[0], kind or None

    def _measure(self, batch: RowBatch) -> tuple[NDArray[Any], NDArray[Any]]:
        """Each row's number of fields, and its last filled column, which is 0 for a row that is not data."""
        filled = last_filled(batch.encoded)
        filled[self._set_aside[(self._set_aside >= batch.first) & (self._set_aside <= batch.last)] - batch.first] = 0
        return field_counts(batch.encoded), filled

    def _shapes(self) -> Counter[tuple[int, int]]:
        """How many data rows there are of each measure."""
        shapes: Counter[tuple[int, int]] = Counter()
        for fields, filled in on_threads(self._measure, self.grid.batches(self.layout.first, self.layout.last)):
            keys, counts = np.unique((fields << 32 | filled)[filled > 0], return_counts=True)
            shapes.update({divmod(key, 1 << 32): n for key, n in zip(keys.tolist(), counts.tolist(), strict=True)})
        return shapes

    @cached_property
    def _sample(self) -> dict[int, list[str]]:
        """Rows from all over the body that are likely to be sound, by number."""
        wanted = max(20, min(_PROFILE_ROWS, _PROFILE_CELLS // max(1, self.width)))
        step = (self.layout.last - self.layout.first) // wanted + 1
        short = (each for each in self._widths if self.often_short and each <= self.width)
        sound = [self.usual, *(each for each in short if not self.likely_full_widths(each))]
        sample: dict[int, list[str]] = {}
        for batch in self.grid.batches(self.layout.first, self.layout.last):
            fields, filled = self._measure(batch)
            places = np.flatnonzero(np.isin(fields, sound) & (filled > 0))[::step]
            sample |= zip(
                (batch.first + places).tolist(), batch_to_rows(batch.encoded.take(to_arrow(places))), strict=True
            )
        return sample
