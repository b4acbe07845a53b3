"""Find the scales that rows state for themselves, as "Revenue (£m)" does, so that a feed can notice a change."""

import re

from pytheas_core.facts.text import ScaleStatement, cues_of, is_unit_column, is_unit_word, may_state_scale, tokens_of
from pytheas_core.tables import Table

# A longer table is a list of records, and not a report.
_MAX_ROWS = 100
_OPEN_BRACKET = re.compile(r"[(\[][^)\]]*$")


def row_scales(table: Table) -> tuple[tuple[str, str], ...]:
    """Return a pair for each row: its label without units and numbers, and its scale or "".

    The result is empty if no row states a scale.
    """
    layout, (first, *others) = table.reading.layout, table.plans
    if first.column.type != "text" or layout.last - layout.first >= _MAX_ROWS:
        return ()
    positions = [first.position, *(plan.position for plan in others if is_unit_column(plan.column.title))][:2]
    texts = table.body.map(lambda batch: [batch[position].text().to_pylist() for position in positions])
    rows = [row for columns in texts for row in zip(*columns, strict=True)]
    # Reading cues is slow, and few tables have any.
    if not may_state_scale("\n".join(map("\n".join, rows))):
        return ()
    scales = [(_without_units(label), _stated_scale(label, *(f"({unit})" for unit in units))) for label, *units in rows]
    return tuple(dict.fromkeys(scales)) if any(scale for _, scale in scales) else ()


def _stated_scale(*labels: str) -> str:
    stated = (each.scale for label in labels for each in cues_of(label).statements if _is_written_as_unit(each, label))
    return next(stated, "")


def _is_written_as_unit(statement: ScaleStatement, label: str) -> bool:
    """Return True if a statement is in brackets, ends the label after a comma, or comes with "in" or a unit.

    That rules out names such as "Thousand Oaks".
    """
    before, _, after = (text.strip() for text in label.partition(statement.quote))
    introduced = statement.quote.casefold().startswith(("in ", "en "))
    ends_label = before.endswith(",") and not after
    return bool(statement.kinds or introduced or ends_label or _OPEN_BRACKET.search(before))


def _without_units(label: str) -> str:
    words = (token.text for token in tokens_of(label) if token.group not in ("scale", "currency"))
    return " ".join(
        word for word in words if word.isalpha() and not is_unit_word(word) and word not in ("in", "en", "of")
    )
