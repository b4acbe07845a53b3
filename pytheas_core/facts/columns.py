"""What is sure of every number in a column, for its CSVW and its comment. The cost does not grow with the rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from pytheas_core.doubts import GATE
from pytheas_core.facts import grounds
from pytheas_core.facts.cues import Cues, cues_of
from pytheas_core.facts.evidence import shared_sources
from pytheas_core.facts.fact import Fact, Part, facts_in
from pytheas_core.facts.passage import Passage, Prose, Row, prose_of
from pytheas_core.facts.reader import passages
from pytheas_core.facts.row_scales import row_scales
from pytheas_core.facts.scales import Source
from pytheas_core.tables.body import read_rows
from pytheas_core.tables.interpret import Interpretation
from pytheas_core.tables.reading import Column, Meaning, Reading, TableReading
from pytheas_core.tables.table import Table
from pytheas_core.tables.types import NUMBERS

# So many rows are looked at, and of those whose labels say the same, so many are weighed.
SAMPLE, ALIKE = 200, 3
_LAST_ROWS = 10
_MEASURED = {"currency", "physical", "percent"}


def explained(found: Interpretation) -> Reading:
    """The reading, with the meaning of each column that has one."""
    return replace(found.reading, tables=tuple(_explained(table, found.reading.tables) for table in found.tables))


def _explained(table: Table, tables: Sequence[TableReading]) -> TableReading:
    reading, grid = table.reading, table.body.grid
    numeric = [column for column in reading.columns if column.position and column.type in NUMBERS]
    if not numeric:
        return reading
    prose = prose_of(grid, reading, tables)
    around = [*map(cues_of, (*prose.above, *prose.below, *prose.beyond, *islice(table.groups.values(), SAMPLE)))]
    if reading.columns[0] is not numeric[0]:
        around += map(cues_of, reading.columns[0].path)
    scaled = any(cues_of(label).statements for column in reading.columns for label in column.path)
    if scaled or any(cues.statements or cues.declared & _MEASURED for cues in around):
        meanings = _weighed(table, prose, numeric)
    else:
        meanings = {column.position: _of_own_words(column) for column in numeric}
    if scales := row_scales(table):
        meanings[reading.columns[0].position] = Meaning(row_scales=scales)
    if not any(meanings.values()):
        return reading
    return replace(
        reading, columns=tuple(replace(each, meaning=meanings.get(each.position)) for each in reading.columns)
    )


def _of_own_words(column: Column) -> Meaning | None:
    """For a column with nothing but its own sign and header to go by, as `price_usd` or `weight (kg)`."""
    sources = [Source("header", cues_of(label)) for label in reversed(column.path)]
    sources = [Source("cell", cues_of(f"({column.unit})"))] * bool(column.unit) + sources
    if not any(cues.words.keys() & _MEASURED for _, cues in sources):
        return None
    if quote := grounds.kind("percent", sources, (), None):
        return Meaning(scale="percent", kind="pure", quotes=(quote,))
    money, physical = grounds.currency(sources, ()), grounds.physical(sources)
    if money and money.plain and (column.unit or not any(cues.words.keys() & {"rate", "ratio"} for _, cues in sources)):
        return Meaning(currency=money.value, quotes=(money.quote,), stated_currency=money.value)
    if physical and physical.plain and not money:
        return Meaning(kind="other", physical_unit=physical.value, quotes=(physical.quote,))
    return None


def _weighed(table: Table, prose: Prose, numeric: list[Column]) -> dict[int | None, Meaning | None]:
    reading = table.reading
    passage = next(passages(table.body.grid, reading, prose, SAMPLE))
    alike: dict[object, list[Row]] = {}
    for row in passage.rows:
        said = tuple(map(_gist, map(cues_of, (*row.labels, *row.headings[:1]))))
        looks = tuple((cell.column, cell.sign, cell.header, cell.decimals == 2) for cell in row.cells)
        alike.setdefault((said, looks), []).append(row)
    rows = sorted((row for each in alike.values() for row in each[:ALIKE]), key=lambda row: row.number)
    sample = replace(passage, rows=tuple(rows))

    facts: dict[int | None, list[Fact]] = {}
    if reading.layout.last - reading.layout.first < SAMPLE or not _may_vary(table, sample):
        for fact in facts_in(sample, reading.layout_confidence):
            facts.setdefault(fact.column, []).append(fact)
    stated = _stated(sample)
    meanings = {}
    for column in numeric:
        mine = facts.get(column.position, [])
        sure = {
            "scale": _sure(fact.scale for fact in mine),
            "kind": _sure(fact.unit for fact in mine),
            "currency": _sure(fact.currency for fact in mine),
            "physical_unit": _sure(fact.physical_unit for fact in mine),
        }
        quotes = tuple(dict.fromkeys(part.quote for part in sure.values() if part))
        values: dict[str, Any] = {name: part.value if part else None for name, part in sure.items()}
        meaning = replace(stated.get(column.position, Meaning()), **values, quotes=quotes)
        meanings[column.position] = None if meaning == Meaning() else meaning
    return meanings


def _may_vary(table: Table, sample: Passage) -> bool:
    """Whether a long table's unseen rows may have other units: a statement has exceptions, or rows give their own."""
    if any(cues.statements and cues.excepted for _, cues in shared_sources(sample)):
        return True
    body = table.body
    ends = read_rows(body.grid, range(body.layout.last - _LAST_ROWS, body.layout.last + 1), body.positions)
    labels = [label for row in sample.rows for label in (*row.labels, *row.headings)]
    labels += [*islice(table.groups.values(), SAMPLE), *(cells[0] for cells in ends.values())]
    return any(cues.statements or cues.declared & {*_MEASURED, "average"} for cues in map(cues_of, labels))


def _gist(cues: Cues) -> object:
    return (
        tuple(cues.words),
        tuple(cues.statements),
        tuple(cues.currencies),
        tuple(cues.physical),
        frozenset(cues.declared),
    )


def _sure(parts: Iterable[Part[str] | None]) -> Part[str] | None:
    every = list(parts)
    sure = [part for part in every if part and part.probability >= GATE]
    return sure[0] if len(sure) == len(every) and len({part.value for part in sure}) == 1 else None


def _stated(passage: Passage) -> dict[int | None, Meaning]:
    """The scale, currency and unit that the nearest words state for each column, whether or not all its rows follow."""
    shared = [cues for _, cues in shared_sources(passage)]
    stated: dict[int | None, Meaning] = {}
    for row in passage.rows:
        for cell in row.cells:
            if cell.column not in stated:
                texts = [*map(cues_of, (*reversed(cell.header), *row.headings)), *shared]
                scales = next(([each.scale for each in cues.statements] for cues in texts if cues.statements), [])
                signed = [*texts, cues_of(f"({cell.sign})")]
                currency = next((code for cues in signed for code in cues.currencies), None)
                unit = next((name for cues in texts for name in cues.physical), None)
                scale = " and ".join(dict.fromkeys(scales)) or None
                stated[cell.column] = Meaning(stated_scale=scale, stated_currency=currency, stated_unit=unit)
    return stated
