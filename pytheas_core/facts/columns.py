"""Summarise what is sure of every number in a column, for its CSVW and its comment in the warehouse.

This runs for every table that is loaded, so it reads a sample of the rows, and runs the model only where the text
states a scale or a unit.
"""

from collections.abc import Iterable, Sequence
from dataclasses import fields, replace
from itertools import islice
from typing import Any

from pytheas_core.facts.fact import Fact, FactPart, passage_facts
from pytheas_core.facts.features import PRICE_DECIMALS, CueSource, table_sources
from pytheas_core.facts.inference import find_currency, find_physical_unit, support_for_kind
from pytheas_core.facts.passage import Passage, PassageRow, Prose, prose_of
from pytheas_core.facts.reader import read_passages
from pytheas_core.facts.row_scales import row_scales
from pytheas_core.facts.text import TextCues, cues_of, unit_cues
from pytheas_core.model import DEFAULT_THRESHOLD, IN_FULL_NOTE, NUMERIC_TYPES, Column, Meaning, Reading, TableReading
from pytheas_core.tables import LEVEL_SEPARATOR, Interpretation, Table, TidyTable, read_rows
from pytheas_core.tables.conform import ConformedTable, LabelledTable

# Sample the first 200 rows, and score three for each group of rows whose labels have the same cues.
_SAMPLE_ROWS, _ROWS_PER_GROUP = 200, 3
# The labels at the end of a long table are checked too, since averages and percentages often stand there.
_TAIL_ROWS = 10
_UNIT_KEYWORDS = {"currency", "physical", "percent"}


def add_column_meanings(interpretation: Interpretation) -> Reading:
    """Return a file's reading, with `meaning` set on each column for which one was found."""
    reading = interpretation.reading
    return replace(reading, tables=tuple(_with_meanings(table, reading.tables) for table in interpretation.tables))


def _with_meanings(table: Table, tables: Sequence[TableReading]) -> TableReading:
    if isinstance(table, TidyTable | ConformedTable | LabelledTable):
        return _tidy_meanings(table.reading, _with_meanings(table.printed, tables))
    reading = table.reading
    numeric = [column for column in reading.columns if column.position and column.type in NUMERIC_TYPES]
    if not numeric:
        return reading
    prose = prose_of(table.body.grid, reading, tables)
    if _needs_model(table, prose, numeric):
        meanings = _meanings_from_model(table, prose, numeric)
    else:
        meanings = {column.position: _meaning_from_header(column) for column in numeric}
    for column in numeric:
        if IN_FULL_NOTE in column.notes and (meaning := meanings.get(column.position)):
            meanings[column.position] = replace(meaning, scale=None, stated_scale=None)
    if scales := row_scales(table):
        meanings[reading.columns[0].position] = Meaning(row_scales=scales)
    if not any(meanings.values()):
        return reading
    return replace(
        reading, columns=tuple(replace(column, meaning=meanings.get(column.position)) for column in reading.columns)
    )


def _tidy_meanings(tidy: TableReading, printed: TableReading) -> TableReading:
    """Return a tidy form in which each column has what is true of all the printed columns that it is made from."""
    meanings = {column.position: column.meaning or Meaning() for column in printed.columns if column.type}

    def meaning_of(column: Column) -> Meaning | None:
        sources = column.sources if column.role else (column.position,)
        own = [meanings[at] for at in sources if at and at in meanings and not column.name.startswith("_")]
        parts = {each.name: {getattr(meaning, each.name) for meaning in own} for each in fields(Meaning)}
        shared = Meaning(**{name: values.pop() for name, values in parts.items() if len(values) == 1})
        return None if shared == Meaning() or tidy.shape == "transposed" else shared

    return replace(tidy, columns=tuple(replace(column, meaning=meaning_of(column)) for column in tidy.columns))


def _needs_model(table: Table, prose: Prose, numeric: list[Column]) -> bool:
    """Return True if a header states a scale, or if the text that all columns share states a scale or a unit."""
    columns = table.reading.columns
    if any(cues_of(label).statements for column in columns for label in column.path):
        return True
    shared = [*prose.above, *prose.below, *prose.beyond, *_group_labels(table)]
    if columns[0] is not numeric[0]:
        shared += columns[0].path
    return any(cues.statements or cues.declared & _UNIT_KEYWORDS for cues in map(cues_of, shared))


def _meaning_from_header(column: Column) -> Meaning | None:
    """Return the meaning that a column's own header and sign give, as in `price_usd` or `weight (kg)`."""
    sources = [CueSource("cell", unit_cues(column.unit))] if column.unit else []
    sources += [CueSource("header", cues_of(label)) for label in reversed(column.path)]
    keywords = {keyword for _, cues in sources for keyword in cues.words}
    if not keywords & _UNIT_KEYWORDS:
        return None
    if quote := support_for_kind("percent", sources, votes=(), currency=None):
        return Meaning(scale="percent", kind="pure", quotes=(quote,))
    currency, physical = find_currency(sources, signs=()), find_physical_unit(sources)
    # `usd_rate` is an exchange rate, and not an amount of dollars.
    if currency and currency.unambiguous and (column.unit or not keywords & {"rate", "ratio"}):
        return Meaning(currency=currency.value, quotes=(currency.quote,), stated_currency=currency.value)
    if physical and physical.unambiguous and not currency:
        return Meaning(kind="other", physical_unit=physical.value, quotes=(physical.quote,))
    return None


def _meanings_from_model(table: Table, prose: Prose, numeric: list[Column]) -> dict[int | None, Meaning | None]:
    """Return the meaning of each numeric column by its position, from the facts of a sample of rows."""
    reading = table.reading
    sample = _sample_rows(next(read_passages(table.body.grid, reading, prose, _SAMPLE_ROWS)))
    facts_by_column: dict[int | None, list[Fact]] = {}
    if reading.layout.last - reading.layout.first < _SAMPLE_ROWS or not _later_rows_may_differ(table, sample):
        for fact in passage_facts(sample, reading.layout_confidence):
            facts_by_column.setdefault(fact.column, []).append(fact)
    stated = _stated_meanings(sample)
    meanings = {}
    for column in numeric:
        facts = facts_by_column.get(column.position, [])
        sure = {
            "scale": _common_sure_part(fact.scale for fact in facts),
            "kind": _common_sure_part(fact.unit for fact in facts),
            "currency": _common_sure_part(fact.currency for fact in facts),
            "physical_unit": _common_sure_part(fact.physical_unit for fact in facts),
        }
        quotes = tuple(dict.fromkeys(part.quote for part in sure.values() if part))
        values: dict[str, Any] = {name: part.value if part else None for name, part in sure.items()}
        meaning = replace(stated.get(column.position, Meaning()), **values, quotes=quotes)
        meanings[column.position] = None if meaning == Meaning() else meaning
    return meanings


def _sample_rows(passage: Passage) -> Passage:
    """Return the passage with only the first few of each group of rows that have the same cues and number formats."""
    groups: dict[object, list[PassageRow]] = {}
    for row in passage.rows:
        label_cues = tuple(_grouping_key(cues_of(label)) for label in (*row.labels, *row.headings[:1]))
        formats = tuple((cell.column, cell.sign, cell.header, cell.decimals == PRICE_DECIMALS) for cell in row.cells)
        groups.setdefault((label_cues, formats), []).append(row)
    rows = sorted((row for group in groups.values() for row in group[:_ROWS_PER_GROUP]), key=lambda row: row.number)
    return replace(passage, rows=tuple(rows))


def _grouping_key(cues: TextCues) -> object:
    return (
        tuple(cues.words),
        tuple(cues.statements),
        tuple(cues.currencies),
        tuple(cues.physical),
        frozenset(cues.declared),
    )


def _later_rows_may_differ(table: Table, sample: Passage) -> bool:
    """Return True if rows after the sample may have other units: a statement has exceptions, or rows give their own."""
    if any(cues.statements and cues.excepted for _, cues in table_sources(sample)):
        return True
    body = table.body
    tail = read_rows(body.grid, range(body.layout.last - _TAIL_ROWS, body.layout.last + 1), body.positions)
    labels = [label for row in sample.rows for label in (*row.labels, *row.headings)]
    labels += [*_group_labels(table), *(cells[0] for cells in tail.values())]
    return any(cues.statements or cues.declared & {*_UNIT_KEYWORDS, "average"} for cues in map(cues_of, labels))


def _common_sure_part(parts: Iterable[FactPart[str] | None]) -> FactPart[str] | None:
    """Return the first part if all are sure and have the same value, and otherwise None."""
    every = list(parts)
    sure = [part for part in every if part and part.probability >= DEFAULT_THRESHOLD]
    return sure[0] if len(sure) == len(every) and len({part.value for part in sure}) == 1 else None


def _stated_meanings(passage: Passage) -> dict[int | None, Meaning]:
    """Return the scale, currency and unit that the nearest text states for each column, even if some rows differ."""
    shared = [cues for _, cues in table_sources(passage)]
    stated: dict[int | None, Meaning] = {}
    for row in passage.rows:
        for cell in row.cells:
            if cell.column not in stated:
                texts = [*map(cues_of, (*reversed(cell.header), *row.headings)), *shared]
                statements = next((cues.statements for cues in texts if cues.statements), [])
                stated[cell.column] = Meaning(
                    stated_scale=" and ".join(dict.fromkeys(statement.scale for statement in statements)) or None,
                    stated_currency=next(
                        (code for cues in (*texts, unit_cues(cell.sign)) for code in cues.currencies), None
                    ),
                    stated_unit=next((name for cues in texts for name in cues.physical), None),
                )
    return stated


def _group_labels(table: Table) -> list[str]:
    return [LEVEL_SEPARATOR.join(path) for path in islice(table.tree.paths.values(), _SAMPLE_ROWS)]
