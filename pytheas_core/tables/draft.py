"""One table on its way from a layout to a reading. It is surveyed first, and finished once the whole file has been."""

from dataclasses import replace
from functools import reduce
from operator import or_
from pathlib import PurePosixPath

from pytheas_core.doubts import Doubt
from pytheas_core.errors import BadHint
from pytheas_core.hints import ColumnHint, Hints
from pytheas_core.reading.grid import Printed
from pytheas_core.tables.body import Body, read_rows
from pytheas_core.tables.headings import LEVEL_GAP, group_labels, header_paths, line_of
from pytheas_core.tables.names import safe_name, unique_names
from pytheas_core.tables.period import Period, months_in_name, orders_in, periods_in
from pytheas_core.tables.placing import Place
from pytheas_core.tables.reading import Column, TableReading
from pytheas_core.tables.table import GROUP, MARKS, TOTAL, Table
from pytheas_core.tables.totals import Adder
from pytheas_core.tables.trailers import trailer_doubts
from pytheas_core.tables.types import DATES
from pytheas_core.tables.values.columns import Decision, Surveyed
from pytheas_core.tables.values.conventions import Evidence, Surroundings
from pytheas_core.tables.values.questions import check_fit, spelling_doubts
from pytheas_core.tables.values.spellings import legend_of
from pytheas_core.tables.values.subjects import DATED, subject_of
from pytheas_core.tables.values.survey import survey

_NO_HINT = ColumnHint()


class Draft:
    def __init__(self, place: Place, number: int, hints: Hints, name: str) -> None:
        grid, layout = place.grid, place.finding.layout
        in_body = range(layout.first, layout.last + 1)
        if left_out := {row for row, cells in grid.repairs.items() if cells is None and row in in_body}:
            subheaders = tuple(row for row in layout.subheaders if row not in left_out)
            layout = replace(layout, subheaders=subheaders, skipped=tuple(sorted({*layout.skipped, *left_out})))
        self._place = place
        self._number = number
        self._hints = hints
        self._name = name
        self._body = Body(grid, layout)

        positions = self._body.positions
        rows = read_rows(grid, {*layout.context, *layout.header, *layout.footnotes}, positions)
        self._context, self._footnotes = (
            tuple(filter(None, (line_of(rows[row]) for row in each))) for each in (layout.context, layout.footnotes)
        )
        self._legend = legend_of(self._context + self._footnotes)
        paths = header_paths([rows[row] for row in layout.header], len(positions))
        self._columns = _name_columns(paths, positions, hints)
        self._survey()

    def _survey(self) -> None:
        hints = {at: self._hints.columns.get(column.key, _NO_HINT) for at, column in self._columns.items()}
        legends = {
            at: self._legend._replace(
                holds_dates=hints[at].type in DATES or subject_of(column.path) in DATED, months=bool(hints[at].months)
            )
            for at, column in self._columns.items()
        }
        tallies, self._row_count = survey(self._body, hints, legends)
        kept = [at for at, column in self._columns.items() if column.title or tallies[at].spellings]
        stored = self._body.grid.stored or ()
        self._surveyed = [
            Surveyed(at, self._columns[at], tallies[at], hints[at], legends[at], at == kept[0], at in stored)
            for at in kept
        ]
        self._evidence = reduce(or_, (each.evidence() for each in self._surveyed), Evidence())

    @property
    def evidence(self) -> Evidence:
        """What this table can tell the others in its file."""
        return self._evidence | Evidence({order for line in self._context for order in orders_in(line)})

    def finish(self, in_file: Evidence) -> Table:
        periods = self._periods()
        decisions, doubts = self._decide(in_file, periods)
        tallies = {each.position: each.tally for each in self._surveyed}
        totals = Adder(self._body, [each.plan for each in decisions], tallies, self._hints.totals).find()
        if totals.closing:
            # The total's own label, sign and digits have no say in the columns.
            self._body = self._body.without([total.row for total in totals.closing])
            self._survey()
            decisions, doubts = self._decide(in_file, periods)

        body, groups = self._body, self._groups()
        doubts += (*totals.doubts, *trailer_doubts(body, self._row_count, self._hints.totals))
        plans = tuple(each.plan for each in decisions)
        added = {GROUP: bool(groups), MARKS: any(plan.has_marks for plan in plans), TOTAL: len(totals.subtotals)}
        printed = body.grid.printed or Printed()
        reading = TableReading(
            number=self._number,
            part=body.grid.part,
            layout=body.layout,
            layout_confidence=self._place.finding.confidence,
            rivals=self._place.finding.rivals,
            doubts=(*self._place.doubts, *spelling_doubts(body, decisions), *doubts),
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
        return Table(
            reading=reading, place=self._place, body=body, plans=plans, groups=groups, subtotals=totals.subtotals
        )

    def _decide(self, in_file: Evidence, periods: list[Period]) -> tuple[list[Decision], list[Doubt]]:
        periods = periods + months_in_name(PurePosixPath(self._name).name)
        around = Surroundings(self._evidence, in_file, periods, self._body.grid, self._hints)
        decisions, doubts = [], []
        for surveyed in self._surveyed:
            decision, misfits = check_fit(self._body, surveyed, around)
            decisions.append(decision)
            doubts += misfits
            if decision.rival_orders:
                around = replace(around, likely_order=around.likely_order or decision.plan.format.order)
            if decision.rival_decimals:
                around = replace(around, likely_decimal=decision.plan.format.decimal)
        return decisions, doubts

    def _periods(self) -> list[Period]:
        """Those of the title, the sheet and the file's name. One that lies within the first is the more exact."""
        lines = (*self._context[:20], self._body.grid.part, PurePosixPath(self._name).name, self._name)
        periods = [period for line in dict.fromkeys(lines) for period in periods_in(line)]
        if periods and len(periods[0].text) == len("2024"):
            year = periods[0].text
            periods.sort(key=lambda period: not period.text.startswith(f"{year}-"))
        return periods

    def _groups(self) -> dict[int, str]:
        body = self._body
        subheaders = set(body.layout.subheaders)
        # Blank rows may lie between the levels of a group.
        between = {row - gap for row in subheaders for gap in (1, 2) if {row - 2, row - 3} & subheaders}
        rows = read_rows(body.grid, subheaders | between, body.positions)
        lines = {row: line_of(cells) for row, cells in rows.items()}
        texts = {row: text for row, text in lines.items() if row in subheaders}
        return dict(zip(texts, group_labels(texts, {row for row, text in lines.items() if not text}), strict=True))


def _name_columns(paths: list[tuple[str, ...]], positions: range, hints: Hints) -> dict[int, Column]:
    titles = [LEVEL_GAP.join(path) for path in paths]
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
