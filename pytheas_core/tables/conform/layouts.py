"""A declaration is evidence about a table's layout: it says what the header and the records must look like."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytheas_core.arrays import string_array
from pytheas_core.model import DEFAULT_THRESHOLD, Hints
from pytheas_core.tables.body import read_rows
from pytheas_core.tables.cells import ColumnCells
from pytheas_core.tables.conform.rows import ConformedTable
from pytheas_core.tables.conform.validation import Findings
from pytheas_core.tables.structure import Placement, place_tables
from pytheas_core.tables.values import parse_shape

_MAX_RIVALS = 3


def rival_placements(places: Sequence[Placement], hints: Hints) -> Iterator[list[Placement]]:
    """The tables of each of the likeliest other ways to read a grid whose layout is in doubt."""
    unsure = (place for place in places if place.finding.confidence < DEFAULT_THRESHOLD)
    rivals = {rival.layouts: rival.probability for place in unsure for rival in place.finding.rivals if rival.layouts}
    for layouts in sorted(rivals, key=rivals.__getitem__, reverse=True)[:_MAX_RIVALS]:
        found = place_tables(places[0].source, hints | Hints(layouts=layouts), None)
        yield [replace(each, finding=replace(each.finding, confidence=rivals[layouts])) for each in found]


def is_layout_borne_out(table: ConformedTable, findings: Findings) -> bool:
    """Whether the body is exactly the rows that have the required dates and numbers, under a header that matches.

    Every record has a value in each required column, and no title, header, group row or footnote has one.
    """
    layout = table.reading.layout
    required = [column for column in table.declaration.columns if column.required and column.name in table.matched]
    typed = [table.matched[column.name] for column in required if column.type != "text"]
    # The declaration cannot say which of several header rows are the labels of the columns that become rows.
    has_sure_header = len(layout.header) == 1 or bool(layout.header and not table.unpivoted)
    if not (typed and has_sure_header and findings.row_count) or any(findings.nulls[each.name] for each in required):
        return False
    around = {*layout.context, *layout.header, *layout.subheaders, *layout.footnotes, *layout.skipped}
    rows = read_rows(table.body.grid, around, table.body.positions).values()
    for plan in typed:
        cells = ColumnCells(string_array([row[plan.position - table.body.positions.start] for row in rows]))
        if any(plan.format.fits(parse_shape(shape, plan.format.legend)) for shape in cells.normalized().shapes):
            return False
    return True
