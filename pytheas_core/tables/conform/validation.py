"""Check every row of a conformed table against the declaration, and say what is wrong."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from pytheas_core.arrays import to_arrow
from pytheas_core.model import Column, ColumnHint, Doubt, Hints, Option
from pytheas_core.reading import quote_cell
from pytheas_core.tables.body import BodyBatch
from pytheas_core.tables.conform.casting import casts_exactly, flags
from pytheas_core.tables.conform.fields import IS_MISSING, with_texts
from pytheas_core.tables.conform.rows import ConformedTable, DeclaredRows, Fault
from pytheas_core.tables.table import ROW_COLUMN
from pytheas_core.tables.values import MAX_DOUBT_ROWS, join_marks

# The columns of the table beside a feed that has its rejected rows: the row's cells as JSON, and what is wrong.
REJECT_COLUMNS = tuple(Column(name=name, key=name, type="text") for name in ("cells", "reason"))
# So many words may be offered as a column's spellings of "no value".
_MAX_MISSING_WORDS = 10


@dataclass
class Findings:
    """What a pass over a table's rows found. `row_count` includes the invalid rows."""

    row_count: int = 0
    invalid_rows: int = 0
    invalid_source_rows: int = 0
    # By declared column: its invalid values, and its nulls.
    invalid: Counter[str] = field(default_factory=Counter)
    nulls: Counter[str] = field(default_factory=Counter)
    # By declared column and fault: the first rows of the file that have it, each with its text.
    examples: dict[tuple[str, str], dict[int, str | None]] = field(default_factory=dict)

    def add(self, other: "Findings") -> None:
        """Take in those of the next batch."""
        self.row_count += other.row_count
        self.invalid_rows += other.invalid_rows
        self.invalid_source_rows += other.invalid_source_rows
        self.invalid += other.invalid
        self.nulls += other.nulls
        for fault, rows in other.examples.items():
            if len(known := self.examples.setdefault(fault, {})) < MAX_DOUBT_ROWS:
                known |= rows


def needs_validation(table: ConformedTable) -> bool:
    """False if the types that were inferred show that each row gives one row, and that it is valid."""
    return any(
        column.has_rules
        or column.source in ("cells", "group")
        or bool((plan := table.matched.get(column.name)) and (plan.has_marks or not casts_exactly(plan.column, column)))
        for column in table.declaration.columns
    )


def validate(table: ConformedTable) -> Findings:
    """Count the table's rows, and find the invalid ones."""
    findings = Findings()
    for each in table.declared_rows(_findings):
        findings.add(each)
    return findings


def invalid_doubt(table: ConformedTable, findings: Findings, hints: Hints) -> Doubt | None:
    """The question about a table's invalid values, unless the declaration or a decision says what becomes of them."""
    declaration, faults = table.declaration, findings.examples
    if table.on_invalid == "null":
        # Null is no remedy for a value that must not be null.
        faults = {fault: rows for fault, rows in faults.items() if fault[1] == IS_MISSING}
    is_within_limit = findings.invalid_rows <= declaration.max_rejected * findings.row_count
    if not faults or hints.on_invalid or (table.on_invalid == "reject" and is_within_limit):
        return None
    (name, what), rows = next(iter(faults.items()))
    row, text = next(iter(rows.items()))
    count = f"{findings.invalid_rows:,} of {findings.row_count:,} rows break the rules of {declaration.name}"
    limit = f", and at most {declaration.max_rejected:.0%} may be set aside" if table.on_invalid == "reject" else ""
    options = [Option("Load those values as null, and keep their text in _marks", Hints(on_invalid="null"))]
    if table.on_invalid == "reject":
        options.insert(0, Option("Set those rows aside all the same", Hints(on_invalid="reject")))
    elif words := _missing_words(table, findings):
        options.insert(0, Option("These words mean that there is no value, here and in later files", words))
    return Doubt(
        kind="invalid",
        message=f"{count}{limit}. In row {row}, {_sentence(name, what, text)}.",
        rows=tuple(sorted({row for rows in faults.values() for row in rows})[:MAX_DOUBT_ROWS]),
        column=plan.position if (plan := table.matched.get(name)) else None,
        options=tuple(options),
    )


def rejected_rows(table: ConformedTable) -> Iterator[pa.RecordBatch]:
    """The rows that the table sets aside, with the `REJECT_COLUMNS` and `_row`."""

    def of_batch(batch: BodyBatch, rows: DeclaredRows) -> pa.RecordBatch:
        reasons: dict[int, list[str]] = {}
        for fault in rows.faults():
            for place, text in _texts(fault, None).items():
                reasons.setdefault(place, []).append(_sentence(fault.field.column.name, fault.what, text))
        places = sorted(reasons)
        origins = to_arrow(rows.origins[places])
        texts = {plan.column.key: batch[plan.position].text(batch[plan.position].filled) for plan in table.plans}
        members = [with_texts(None, key, each, flags(each.is_valid())).take(origins) for key, each in texts.items()]
        said = pa.array(["; ".join(reasons[place]) for place in places], pa.string())
        names = [each.name for each in (*REJECT_COLUMNS, ROW_COLUMN)]
        return pa.RecordBatch.from_arrays([join_marks(members), said, to_arrow(batch.rows).take(origins)], names)

    return filter(len, table.declared_rows(of_batch)) if table.on_invalid == "reject" else iter(())


def _findings(batch: BodyBatch, rows: DeclaredRows) -> Findings:
    invalid = rows.origins[rows.invalid()]
    found = Findings(len(rows.origins), len(invalid), len(np.unique(invalid)))
    found.nulls.update({each.column.name: each.by_row(each.values).null_count for each in rows.fields})
    for fault in rows.faults():
        name, texts = fault.field.column.name, _texts(fault, MAX_DOUBT_ROWS)
        found.invalid[name] += int(fault.rows.sum())
        found.examples[name, fault.what] = {int(batch.rows[rows.origins[place]]): text for place, text in texts.items()}
    return found


def _texts(fault: Fault, limit: int | None) -> dict[int, str | None]:
    """By its place in the batch: the text of each value that has the fault."""
    places = np.flatnonzero(fault.rows)[:limit]
    return dict(zip(places.tolist(), fault.field.take(places).by_row(fault.field.texts).to_pylist(), strict=True))


def _sentence(name: str, what: str, text: str | None) -> str:
    return f"{name} {quote_cell(text)} {what}" if text else f"{name} {what}"


def _missing_words(table: ConformedTable, findings: Findings) -> Hints | None:
    """Hints that make every invalid text a spelling of "no value", if they are a few words with no digit in them."""
    if findings.invalid_rows > MAX_DOUBT_ROWS:
        return None
    columns: dict[str, ColumnHint] = {}
    for (name, what), rows in findings.examples.items():
        words = tuple(dict.fromkeys(text or "" for text in rows.values()))
        is_of_type = any(column.name == name and column.type == "text" for column in table.declaration.columns)
        if (
            is_of_type
            or what == IS_MISSING
            or len(words) > _MAX_MISSING_WORDS
            or any(sign.isdigit() for sign in "".join(words))
        ):
            return None
        plans = [table.matched[name]] if name in table.matched else table.unpivoted
        columns |= {plan.column.key: ColumnHint(missing=(*plan.format.missing, *words)) for plan in plans}
    return Hints(columns=columns) if columns else None
