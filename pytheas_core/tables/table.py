"""A table: what was concluded about it, and its typed rows."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from pytheas_core.doubts import Doubt
from pytheas_core.errors import Held
from pytheas_core.reading.arrays import Integers, strings, to_arrow
from pytheas_core.reading.coding import decoded, plain
from pytheas_core.tables.body import Batch, Body, Result, read_rows
from pytheas_core.tables.placing import Place
from pytheas_core.tables.reading import Column, TableReading
from pytheas_core.tables.types import arrow_type
from pytheas_core.tables.values.convert import Converted, Plan, join_marks

if TYPE_CHECKING:
    import pandas as pd

GROUP = Column(name="_group", key="_group", type="text")
MARKS = Column(name="_marks", key="_marks", type="text")
TOTAL = Column(name="_total", key="_total", type="boolean")
ROW = Column(name="_row", key="_row", type="integer")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Table:
    reading: TableReading
    # Under the gate, so that it gives no rows until it is accepted. Only `read_tables` sets this.
    held: bool = False

    place: Place
    body: Body
    plans: tuple[Plan, ...]
    # The group that each subheader opens, by row.
    groups: dict[int, str]
    subtotals: Integers

    @property
    def confidence(self) -> float:
        return self.reading.confidence

    @property
    def doubts(self) -> tuple[Doubt, ...]:
        return self.reading.doubts

    @property
    def reasons(self) -> list[str]:
        """Why a person should look at the table, in sentences."""
        reading = self.reading
        rival = f": {reading.rivals[0].reason.rstrip('.')}" if reading.rivals else ""
        layout = f"Its rows are classed with a confidence of {reading.layout_confidence:.2f}{rival}."
        return [doubt.message for doubt in self.doubts] or [layout]

    def accept(self) -> "Table":
        """The table in its likeliest reading, which takes the first option of each doubt."""
        return replace(self, held=False)

    @cached_property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, arrow_type(column)) for column in (*self.reading.columns, ROW)])

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The typed rows, a bounded number at a time."""
        return self.map(decoded)

    def map(self, work: Callable[[pa.RecordBatch], Result]) -> Iterator[Result]:
        """The result of `work` on each coded batch of typed rows, in order. It runs on the thread that typed them."""
        if self.held:
            raise Held(
                f"Table {self.reading.number} is in doubt. {' '.join(self.reasons)} "
                "Pass hints that settle this, or call accept() on the table to take its likeliest reading."
            )
        return self.body.map(lambda batch: work(self._typed(batch)))

    def to_arrow(self) -> pa.Table:
        return pa.Table.from_batches(self.batches(), self.schema)

    def to_pandas(self) -> "pd.DataFrame":
        """A frame on Arrow's types, in which decimals stay exact and whole numbers stay whole beside nulls."""
        import pandas as pd

        frame: pd.DataFrame = self.to_arrow().to_pandas(types_mapper=pd.ArrowDtype)
        return frame

    def cells(self) -> list[list[str]]:
        """The source text: the header's rows joined into one, then each data row, with any closing total."""
        body = Body(self.place.source, self.place.finding.layout)
        width = self.plans[-1].position - body.positions.start + 1 if self.plans else 0
        if not body.layout.header and (batch := body.last_batch()):
            # With no header to say how wide the table is, a field that every row has counts, even if it is empty.
            width = max(width, sum(not batch.untrimmed(position).null_count for position in body.positions))

        def trimmed(row: Iterable[str | None]) -> list[str]:
            cells = [cell or "" for cell in row]
            while len(cells) > width and not cells[-1].strip():
                cells.pop()
            return cells + [""] * (width - len(cells))

        def texts(batch: Batch) -> list[list[str]]:
            return list(map(trimmed, zip(*(batch.untrimmed(each).to_pylist() for each in body.positions), strict=True)))

        levels = read_rows(body.grid, body.layout.header, body.positions).values()
        header = trimmed(" ".join(filter(None, map(str.strip, labels))) for labels in zip(*levels, strict=True))
        return [header] * bool(levels) + [row for rows in body.map(texts) for row in rows]

    def __repr__(self) -> str:
        reading = self.reading
        title = f" {reading.title!r}" if reading.title else ""
        state = f", held: {' '.join(self.reasons)}" if self.held else ""
        size = f"{reading.row_count} rows, {len(self.plans)} columns"
        return f"<Table {reading.number}{title}: {size}, confidence {self.confidence:.2f}{state}>"

    @cached_property
    def _group_lookup(self) -> tuple[Integers, pa.Array]:
        return np.array(list(self.groups)), strings(list(self.groups.values()))

    def _typed(self, batch: Batch) -> pa.RecordBatch:
        arrays, marks = [], []
        for plan in self.plans:
            texts = batch.distinct(plan.position)
            converted = Converted(texts.cells, plan)
            arrays.append(texts.coded(converted.values) if plan.format.type else pa.nulls(len(batch.rows)))
            if plan.has_marks:
                marks.append(plain(texts.coded(converted.marks())))
        if self.groups:
            starts, labels = self._group_lookup
            places = starts.searchsorted(batch.rows) - 1
            arrays.append(labels.take(to_arrow(places, places >= 0)))
        if marks:
            arrays.append(join_marks(marks))
        if len(self.subtotals):
            arrays.append(to_arrow(batch.holds(self.subtotals)))
        return pa.RecordBatch.from_arrays([*arrays, to_arrow(batch.rows)], self.schema.names)
