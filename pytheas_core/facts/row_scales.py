"""The scales that a table's rows state for themselves, as "Revenue (£m)" does, so that a feed can notice a change."""

import re

from pytheas_core.facts.cues import Statement, cues_of, names_units
from pytheas_core.facts.labels import is_unit
from pytheas_core.facts.lexicon import may_state_scale, tokens_of
from pytheas_core.tables.table import Table

# A longer table is a list of records, and not a report.
_MOST_ROWS = 100
_OPEN_BRACKET = re.compile(r"[(\[][^)\]]*$")


def row_scales(table: Table) -> tuple[tuple[str, str], ...]:
    """Each row's label less its units and numbers, and its scale or "". Nothing, if no row has a scale."""
    layout, (first, *others) = table.reading.layout, table.plans
    if first.column.type != "text" or layout.last - layout.first >= _MOST_ROWS:
        return ()
    positions = [first.position, *(plan.position for plan in others if names_units(plan.column.title))][:2]
    # Reading cues is slow, and few tables have any.
    texts = table.body.map(lambda batch: [batch[position].text().to_pylist() for position in positions])
    rows = [row for columns in texts for row in zip(*columns, strict=True)]
    if not may_state_scale("\n".join(map("\n".join, rows))):
        return ()
    scales = [(_plain(label), _scale(label, *(f"({unit})" for unit in units))) for label, *units in rows]
    return tuple(dict.fromkeys(scales)) if any(scale for _, scale in scales) else ()


def _scale(*labels: str) -> str:
    stated = (each.scale for label in labels for each in cues_of(label).statements if _is_set_off(each, label))
    return next(stated, "")


def _is_set_off(statement: Statement, label: str) -> bool:
    """In brackets, at the end after a comma, or with "in" or a currency. Not so "Thousand Oaks"."""
    before, _, after = (text.strip() for text in label.partition(statement.quote))
    led = statement.quote.casefold().startswith(("in ", "en "))
    return (
        bool(statement.kinds) or led or _OPEN_BRACKET.search(before) is not None or (before[-1:] == "," and not after)
    )


def _plain(label: str) -> str:
    words = (token.text for token in tokens_of(label) if token.group not in ("scale", "currency"))
    return " ".join(word for word in words if word.isalpha() and not is_unit(word) and word not in ("in", "en", "of"))
