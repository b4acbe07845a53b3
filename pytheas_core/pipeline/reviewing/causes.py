"""What reviewers call the causes of a hold or a refusal. The lists show these labels, and search them."""

CAUSE_LABELS = {
    # How the file reads.
    "layout": "Unsure of the rows",
    "no_table": "No table found",
    "encoding": "Unsure of the letters",
    "delimiter": "Unsure of the columns",
    "unclosed_quote": "Quote left open",
    "extra_field": "Row too long",
    "missing_field": "Row too short",
    "short_header": "Header too short",
    "cut_off": "Last row cut off",
    "empty_formula": "Formula with no result",
    "misread": "Unsure of the PDF's text",
    "unclear_cells": "Unsure of the PDF's cells",
    "unclear_table": "May not be a table",
    "lost_delimiters": "Record in one cell",
    "spans": "Unsure of the headings",
    "shape": "Unsure of the tidy form",
    "aggregate": "May be a subtotal",
    "total": "May be a total",
    "incomplete": "May be incomplete",
    # What its values are.
    "misfit": "Values of another kind",
    "date_order": "Day or month first",
    "swapped_dates": "Day and month swapped",
    "mixed_date_orders": "Dates in two orders",
    "credit_sign": "Debit or credit negative",
    "decimal_mark": "Decimal point or comma",
    # How it fits its feed.
    "rename": "Renamed column",
    "alias": "Column under two names",
    "type_change": "Changed type",
    "unit_change": "Changed unit",
    "scale_change": "Changed scale",
    "currency_change": "Changed currency",
    "duplicate": "Already loaded",
    "overlap": "Partly loaded",
    "shortened": "File cut short",
    "overwritten": "File overwritten",
    "missing_rows": "Rows missing",
    "release": "New release",
    "merge_key": "Key missing or repeated",
    "reused_ids": "Ids used again",
    "unverified": "Cannot be compared",
    # How it fits a declared table.
    "match": "Unsure of a column",
    "months": "Month with no day",
    "label": "Label not found",
    "invalid": "Breaks a rule",
    "declaration": "Declaration changed",
    # Why a file is refused.
    "html": "Web page",
    "binary": "Not text",
    "too_broken": "Too many broken rows",
}


def cause_label(cause: str | None) -> str:
    """Return the label for a cause. One that is not listed goes by the words of its name."""
    return CAUSE_LABELS.get(cause or "", (cause or "").replace("_", " ").capitalize())
