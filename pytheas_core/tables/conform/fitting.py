"""Fit one table of a file to a declaration."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from pytheas_core.model import (
    DEFAULT_THRESHOLD,
    NUMERIC_TYPES,
    Column,
    ColumnHint,
    ColumnType,
    Conformance,
    Declaration,
    DeclaredColumn,
    Doubt,
    Hints,
    match_key,
)
from pytheas_core.tables.aggregates import aggregate_columns
from pytheas_core.tables.conform.casting import column_of
from pytheas_core.tables.conform.labels import label_doubts, picked
from pytheas_core.tables.conform.layouts import is_layout_borne_out, rival_placements
from pytheas_core.tables.conform.matching import MOST, match_columns
from pytheas_core.tables.conform.questions import cells_doubt, match_doubts, months_doubts
from pytheas_core.tables.conform.rows import EXTRA_COLUMN, ConformedTable, with_repeats
from pytheas_core.tables.conform.sources import Source, header_digest, is_same_family, sources_of
from pytheas_core.tables.conform.validation import Findings, invalid_doubt, needs_validation, validate
from pytheas_core.tables.structure import Placement
from pytheas_core.tables.table import GROUP_COLUMN, MARKS_COLUMN, TOTAL_COLUMN, Table, fields_of
from pytheas_core.tables.tidy.columns import SOURCE_COLUMN
from pytheas_core.tables.values import ColumnPlan

# Builds the tables of one part.
Build = Callable[[Sequence[Placement], Hints], list[Table]]
# Builds one table again, with further hints for its columns.
Rebuild = Callable[[Mapping[str, ColumnHint]], Table]

# The confidence in a layout that the declaration bears out.
_BORNE_OUT = 0.99
# A column is read as the widest type of its family, so that a value which the declared type cannot hold is found.
_READ_AS: dict[ColumnType, ColumnType] = {"integer": "decimal", "date": "timestamp"}


class TableFit:
    """One table beside a declaration. Making one matches their columns, and `conformed` then gives the rows."""

    def __init__(self, table: Table, hints: Hints, path: str, rebuild: Rebuild) -> None:
        assert hints.declaration
        self.table, self._hints, self._path, self._rebuild = table, hints, path, rebuild
        self._declaration: Declaration = hints.declaration
        self._sources, self._digest = sources_of(table), header_digest(table)
        self._matches = match_columns(self._sources, self._declaration, hints)
        self._cells = next((each for each in self._declaration.columns if each.source == "cells"), None)

    @property
    def is_set_apart(self) -> bool | None:
        """Whether a person has said that tables with this header are not the declared one."""
        return self._hints.apart.get(self._digest)

    @property
    def is_declared_table(self) -> bool:
        """Whether it has a source for each required column, and for some column."""
        found = [match for match in self._matches if match.source]
        return bool(found or self._cells) and all(match.source for match in self._matches if match.column.required)

    @property
    def is_plainly_another(self) -> bool:
        """Whether it has a header of its own, and lacks a required column and most of the others."""
        found = sum(bool(match.source) for match in self._matches)
        return (
            bool(self.table.reading.layout.header) and not self.is_declared_table and found < MOST * len(self._matches)
        )

    def conformed(self) -> ConformedTable:
        """The table with the declared columns, and with a doubt for whatever does not surely fit them."""
        unpivoted, doubts = self._unpivoted()
        takers = {match.source: match.column for match in self._matches if match.source}
        takers |= dict.fromkeys(unpivoted, self._cells) if self._cells else {}
        table = self._retyped(takers)
        own = {plan.column.key: plan for plan in table.plans}
        plans = {
            source: _plan_for(column, own[source.key], self._missing(source, column))
            for source, column in takers.items()
        }
        unwanted = [own[source.key] for source in self._sources if source not in takers and source.key in own]
        fitted = ConformedTable(
            **fields_of(table),
            printed=table,
            declaration=self._declaration,
            path=self._path,
            on_invalid=self._hints.on_invalid or self._declaration.on_invalid,
            matched={match.column.name: plans[match.source] for match in self._matches if match.source},
            unpivoted=tuple(plans[source] for source in unpivoted),
            extra=tuple(plan for plan in unwanted if plan.column.type),
        )
        fitted = with_repeats(fitted)
        is_unsure = table.reading.layout_confidence < _BORNE_OUT
        findings = validate(fitted) if is_unsure or needs_validation(fitted) else Findings(table.reading.row_count)

        doubts = [*match_doubts(self._matches, self._declaration, self._digest), *doubts]
        is_borne_out = is_unsure and not doubts and is_layout_borne_out(fitted, findings)
        doubts += months_doubts(takers, self._hints)
        if not doubts:
            # Which values are invalid is known only once the columns are.
            doubts += filter(None, [invalid_doubt(fitted, findings, self._hints)])
        doubts += _doubts_about(table, {source.key for source, column in takers.items() if column.type != "text"})
        doubts += label_doubts(self._declaration.columns, table.reading, self._path, self._hints)
        rejected = findings.invalid_rows if fitted.on_invalid == "reject" else 0
        reading = replace(
            table.reading,
            columns=_columns(fitted),
            printed_columns=table.reading.columns,
            row_count=findings.row_count - rejected,
            layout_confidence=_BORNE_OUT if is_borne_out else table.reading.layout_confidence,
            doubts=tuple(doubts),
            conformance=Conformance(
                header_digest=self._digest,
                sources=tuple(each.described(takers[each].name if each in takers else None) for each in self._sources),
                confidences=tuple((match.column.name, round(match.confidence, 3)) for match in self._matches),
                invalid=tuple(findings.invalid.items()),
                rejected_rows=rejected,
                rejected_source_rows=findings.invalid_source_rows if rejected else 0,
            ),
        )
        return replace(fitted, reading=reading)

    def _unpivoted(self) -> tuple[list[Source], list[Doubt]]:
        """The unmatched columns that hold values of the `cells` column, and a doubt for each that may or may not."""
        if not (cells := self._cells):
            return [], []
        headers = [each for each in self._declaration.columns if each.source == "header"]
        taken = {match.source for match in self._matches}
        answers = {
            source: self._hints.usual_matches.get(match_key(source.spelling, cells.name))
            for source in self._sources
            if source not in taken and source.samples
        }
        sources, doubts = [], []
        for source, said in answers.items():
            share = source.share_of_type(cells.type)
            is_named = all(picked(each, source.title) for each in headers)
            is_likely = is_named and (share is None or share >= MOST)
            if said == "same" or (is_likely and said != "different"):
                sources.append(source)
            # A header that a pattern passes over is no mistake, but figures with no header may be.
            elif share and not said and (is_named or not source.title):
                doubts.append(cells_doubt(source, cells))
        # A total of the others would count their values twice.
        labels = [(source.title,) for source in sources]
        totals = aggregate_columns(self.table.body, [source.plan for source in sources], labels) if sources else []
        sources = [source for at, source in enumerate(sources) if at not in totals or answers[source] == "same"]
        if not sources:
            # The table would give no row, and so have no `_extra` to keep these columns in.
            doubts = [cells_doubt(source, cells) for source, said in answers.items() if not said]
        return sources, doubts

    def _retyped(self, takers: Mapping[Source, DeclaredColumn]) -> Table:
        """The table, built again if a column was not cleanly read as its declared type."""
        misread = {key for doubt in self.table.doubts if doubt.kind == "misfit" for key in _keys_of(doubt)}
        hints = {}
        for source, column in takers.items():
            own, missing = source.plan.column.type, self._missing(source, column)
            has_type = is_same_family(own, column.type) or not source.samples
            if column.type != "text" and (column.missing or not has_type or source.key in misread):
                type = (
                    "float"
                    if own == "float" and column.type in NUMERIC_TYPES
                    else _READ_AS.get(column.type, column.type)
                )
                hints[source.key] = ColumnHint(type=type, missing=missing or None, lenient=True)
        return self._rebuild(hints) if hints else self.table

    def _missing(self, source: Source, column: DeclaredColumn) -> tuple[str, ...]:
        """The words for "no value" that a person gave. The source's plan may have more, from a doubt's first option."""
        return (*(self._hints.columns.get(source.key, ColumnHint()).missing or ()), *column.missing)


def conform_tables(
    places: Sequence[Placement], hints: Hints, path: str, first_number: int, build: Build
) -> list[Table]:
    """The tables of one part, conformed. One that is plainly another table, beside the declared one, stays as it is."""

    def fits_of(places: Sequence[Placement], hints: Hints) -> list[TableFit]:
        def rebuild(number: int, columns: Mapping[str, ColumnHint]) -> Table:
            return build(places, hints | Hints(tables={number: Hints(columns=dict(columns))}))[number - first_number]

        numbered = enumerate(build(places, hints), first_number)
        return [TableFit(table, hints.for_table(at), path, partial(rebuild, at)) for at, table in numbered]

    # Which tables there are, and which feed each goes to, is settled before the hints for each table are known.
    plain = replace(hints, tables={})
    if hints.layouts is None and any(place.finding.confidence < DEFAULT_THRESHOLD for place in places):
        readings = chain([places], rival_placements(places, plain))
        places = next((each for each in readings if all(fit.is_declared_table for fit in fits_of(each, plain))), places)
    fits = fits_of(places, hints)
    unhinted = fits_of(places, plain) if fits[1:] and hints.tables else fits
    has_declared_table = any(fit.is_declared_table for fit in unhinted)
    return [
        fit.table if fit.is_set_apart or (has_declared_table and bare.is_plainly_another) else fit.conformed()
        for fit, bare in zip(fits, unhinted, strict=True)
    ]


def _plan_for(column: DeclaredColumn, plan: ColumnPlan, missing: tuple[str, ...]) -> ColumnPlan:
    """The plan under the declared name. Text is taken as it is written, whatever it looks like."""
    if column.type != "text":
        return replace(plan, column=replace(plan.column, name=column.name))
    as_text = Column(name=column.name, key=plan.column.key, title=plan.column.title, path=plan.column.path, type="text")
    as_text = replace(as_text, position=plan.position)
    return ColumnPlan(plan.position, as_text, replace(plan.format, type="text", missing=missing), bool(missing))


def _columns(table: ConformedTable) -> tuple[Column, ...]:
    """The declared columns, each with what its source shows of units and spellings, and then the added ones."""
    columns, sources = [], tuple(plan.position for plan in table.unpivoted)
    for declared in table.declaration.columns:
        column = column_of(declared)
        if plan := table.matched.get(declared.name):
            typing = {name: getattr(column, name) for name in ("type", "digits", "decimals")}
            column = replace(plan.column, **typing, notes=(*column.notes, *plan.column.notes))
        elif declared.source == "cells":
            units = {plan.column.unit for plan in table.unpivoted if plan.column.type}
            column = replace(column, role="value", sources=sources, unit=None if len(units) != 1 else units.pop())
        columns.append(column)
    if any(each.role for each in columns):
        columns.append(replace(SOURCE_COLUMN, sources=sources))
    own = {column.name: column for column in table.reading.columns}
    optional = (own[each.name] for each in (GROUP_COLUMN, TOTAL_COLUMN) if each.name in own)
    extra = replace(EXTRA_COLUMN, path=tuple(plan.column.key for plan in table.extra))
    return (*columns, MARKS_COLUMN, extra, *optional)


def _doubts_about(table: Table, typed_keys: set[str]) -> Iterator[Doubt]:
    """The table's own doubts, less those about the values of columns that are kept as they are written."""
    for doubt in table.doubts:
        if not (keys := _keys_of(doubt)) or keys & typed_keys:
            yield doubt


def _keys_of(doubt: Doubt) -> set[str]:
    return {key for option in doubt.options for key in option.hints.columns}
