"""Build one `Table` from its placement: name the columns, infer their types, and find the totals and doubts."""

from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import PurePosixPath

import numpy as np

from pytheas_core.errors import BadHint
from pytheas_core.model import DATE_TYPES, Column, ColumnHint, Doubt, Hints, TableReading, safe_name, unique_names
from pytheas_core.reading import PdfContext
from pytheas_core.tables.aggregates import Aggregates, find_aggregates
from pytheas_core.tables.body import TableBody, read_rows
from pytheas_core.tables.labels import LEVEL_SEPARATOR, line_of, read_header, read_outline, row_tree
from pytheas_core.tables.periods import Period, months_in_name, orders_in, periods_in
from pytheas_core.tables.structure import Placement, trailer_doubts
from pytheas_core.tables.table import GROUP_COLUMN, MARKS_COLUMN, TOTAL_COLUMN, Table
from pytheas_core.tables.values import (
    DATE_SUBJECTS,
    ConventionContext,
    ConventionEvidence,
    InferredColumn,
    ProfiledColumn,
    check_fit,
    convention_doubts,
    legend_of,
    profile_columns,
    subject_of,
)

_NO_HINT = ColumnHint()
# A period is stated near the top, so only this many title lines are searched for one.
_MAX_PERIOD_LINES = 20


class TableBuilder:
    """Builds a table in two steps, so that tables can share what they show of date order and decimal mark.

    The constructor profiles the columns, which gives `evidence`. `finish` then takes the evidence of all the tables.
    """

    def __init__(self, place: Placement, number: int, hints: Hints, name: str) -> None:
        grid, layout = place.grid, place.finding.layout
        in_body = range(layout.first, layout.last + 1)
        if left_out := {row for row, cells in grid.repairs.items() if cells is None and row in in_body}:
            subheaders = tuple(row for row in layout.subheaders if row not in left_out)
            layout = replace(layout, subheaders=subheaders, skipped=tuple(sorted({*layout.skipped, *left_out})))
        self._place = place
        self._number = number
        self._hints = hints
        self._name = name
        self._body = TableBody(grid, layout)

        positions = self._body.positions
        rows = read_rows(grid, {*layout.context, *layout.footnotes}, positions)
        self._context, self._footnotes = (
            tuple(filter(None, (line_of(rows[row]) for row in each))) for each in (layout.context, layout.footnotes)
        )
        self._legend = legend_of(self._context + self._footnotes)
        self._header = read_header(self._body, hints.spans)
        self._columns = _name_columns(self._header.paths, positions, hints)
        self._profile()

    def _profile(self) -> None:
        """Profile the body's columns, leaving out those with neither a header nor a value."""
        hints = {at: self._hints.columns.get(column.key, _NO_HINT) for at, column in self._columns.items()}
        legends = {
            at: self._legend._replace(
                holds_dates=hints[at].type in DATE_TYPES or subject_of(column.path) in DATE_SUBJECTS,
                months=bool(hints[at].months),
            )
            for at, column in self._columns.items()
        }
        profiles, self._row_count = profile_columns(self._body, hints, legends)
        kept = [at for at, column in self._columns.items() if column.title or profiles[at].patterns]
        stored = self._body.grid.numeric_columns or ()
        self._profiled = [
            ProfiledColumn(at, self._columns[at], profiles[at], hints[at], legends[at], at == kept[0], at in stored)
            for at in kept
        ]
        self._evidence = reduce(or_, (each.evidence() for each in self._profiled), ConventionEvidence())

    @property
    def evidence(self) -> ConventionEvidence:
        """The date orders and decimal marks that this table's values and titles show."""
        return self._evidence | ConventionEvidence({order for line in self._context for order in orders_in(line)})

    def finish(self, part_evidence: ConventionEvidence, *, keeps_totals: bool = False) -> Table:
        """Return the finished table. `part_evidence` is the combined evidence of the tables in its part.

        With `keeps_totals`, closing totals are flagged as others are, and none raises a doubt.
        """
        periods = self._periods()
        inferred_columns, doubts = self._infer(part_evidence, periods)
        profiles = {each.position: each.profile for each in self._profiled}
        plans = tuple(each.plan for each in inferred_columns)
        outline = read_outline(self._body, self._row_count, plans)
        totals = find_aggregates(self._body, self._row_count, plans, profiles, outline, self._hints)
        if keeps_totals:
            totals = Aggregates(
                flagged=np.union1d(totals.flagged, np.array([each.row for each in totals.closing], np.int64))
            )
        tree = row_tree(
            self._body, outline, {*totals.flagged.tolist(), *(each.row for each in totals.closing)}, totals.spans
        )
        if totals.closing:
            # Profile again, so that a total's label, currency sign and digits do not affect the column types.
            self._body = self._body.without([total.row for total in totals.closing])
            self._profile()
            inferred_columns, doubts = self._infer(part_evidence, periods)

        body = self._body
        doubts += (*totals.doubts, *trailer_doubts(body, self._row_count, self._hints.totals))
        plans = tuple(each.plan for each in inferred_columns)
        added = {
            GROUP_COLUMN: tree.has_groups,
            MARKS_COLUMN: any(plan.has_marks for plan in plans),
            TOTAL_COLUMN: len(totals.flagged),
        }
        printed = body.grid.pdf or PdfContext()
        reading = TableReading(
            number=self._number,
            part=body.grid.part,
            layout=body.layout,
            layout_confidence=self._place.finding.confidence,
            rivals=self._place.finding.rivals,
            doubts=(*self._place.doubts, *self._header.doubts, *convention_doubts(body, inferred_columns), *doubts),
            columns=(*(plan.column for plan in plans), *(column for column, needed in added.items() if needed)),
            row_count=self._row_count,
            title=self._context[0] if self._context else "",
            context=self._context,
            footnotes=self._footnotes,
            period=periods[0].text if periods else None,
            totals=totals.closing,
            regions=printed.regions,
            prose=printed.prose,
            prose_after=printed.prose_after,
        )
        table = Table(
            reading=reading,
            place=self._place,
            body=body,
            plans=plans,
            tree=tree,
            subtotals=totals.flagged,
            spans=totals.spans,
            hints=self._hints,
        )
        return table.tidy(self._hints.shape).accept() if self._hints.shape else table

    def _infer(
        self, part_evidence: ConventionEvidence, periods: list[Period]
    ) -> tuple[list[InferredColumn], list[Doubt]]:
        """Return the plan inferred for each column, and the doubts about cells that do not fit."""
        periods = periods + months_in_name(PurePosixPath(self._name).name)
        conventions = ConventionContext(self._evidence, part_evidence, periods, self._body.grid, self._hints)
        inferred_columns, doubts = [], []
        for profiled in self._profiled:
            inferred, misfits = check_fit(self._body, profiled, conventions)
            inferred_columns.append(inferred)
            doubts += misfits
            if inferred.other_orders:
                conventions = replace(conventions, likely_order=conventions.likely_order or inferred.plan.format.order)
            if inferred.other_decimals:
                conventions = replace(conventions, likely_decimal=inferred.plan.format.decimal)
        return inferred_columns, doubts

    def _periods(self) -> list[Period]:
        """Return the periods that the titles, the sheet's name and the file's name give, best first.

        If the first is a whole year, a period within that year goes before it.
        """
        lines = (*self._context[:_MAX_PERIOD_LINES], self._body.grid.part, PurePosixPath(self._name).name, self._name)
        periods = [period for line in dict.fromkeys(lines) for period in periods_in(line)]
        if periods and len(periods[0].text) == len("2024"):
            year = periods[0].text
            periods.sort(key=lambda period: not period.text.startswith(f"{year}-"))
        return periods


def _name_columns(paths: list[tuple[str, ...]], positions: range, hints: Hints) -> dict[int, Column]:
    """Return an untyped column for each position, named from its header or by a hint."""
    titles = [LEVEL_SEPARATOR.join(path) for path in paths]
    keys = unique_names([safe_name(title) or f"column_{index}" for index, title in enumerate(titles, 1)])
    renamed = {key: name for key in keys if (name := hints.columns.get(key, _NO_HINT).name) is not None}
    for key, name in renamed.items():
        if not safe_name(name):
            raise BadHint(f'Column "{key}" cannot be renamed to "{name}". A name needs a letter or a digit.')
    new_names = unique_names([*map(safe_name, renamed.values())], taken=set(keys) - renamed.keys())
    names = dict(zip(renamed, new_names, strict=True))
    return {
        position: Column(name=names.get(key, key), key=key, title=title, path=path, position=position)
        for position, key, title, path in zip(positions, keys, titles, paths, strict=True)
    }
