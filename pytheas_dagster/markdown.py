"""Markdown for Dagster's UI, written so that text from users' files is never rendered as markup."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import dagster as dg

from pytheas_core.phrases import rounded_down
from pytheas_core.pipeline.reports import HeldTables, TableStatus

Metadata = dict[str, Any]

# Metadata is stored with every event, so a table shows only this much.
MAX_ROWS = 50
_MAX_CHARACTERS = 300
_PLAIN = re.compile(r"(?!.*www\.)(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[ ,.;'“”%/()+-])*", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    """A cell of `table` that is a link."""

    label: str
    url: str


def code(text: str) -> str:
    """Return the text as a code span. Escaping it would not be enough, because addresses would still become links."""
    words = _shortened(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    return words and f"{fence} {words} {fence}"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]], total: int = 0) -> dg.MetadataValue[str]:
    """Return a Markdown table of the first `MAX_ROWS` rows, with a count of the rest, or of the rest of `total`."""
    remaining = iter(rows)
    lines = [_line(headers), "|" + "---|" * len(headers), *map(_line, islice(remaining, MAX_ROWS))]
    more = max(sum(1 for _ in remaining), total - MAX_ROWS)
    return dg.MetadataValue.md("\n".join(lines) + (f"\n\nand {more:,} more" if more else ""))


def review_link(table: TableStatus, review_url: str, label: str | None = None) -> Link:
    """Return the link to a table's page in the review app. It keeps any query that the app's address has."""
    app, mark, query = review_url.partition("?")
    return Link(label or f"Table {table.id}", f"{app.rstrip('/')}/tables/{table.id}{mark}{query}")


def held_table(held: HeldTables, review_url: str) -> dg.MetadataValue[str]:
    """Return a Markdown table of held tables, each linked to the review app."""
    rows = (
        (review_link(each, review_url), each.place(path), rounded_down(each.confidence), each.reason)
        for path, each in held
    )
    return table(("Review", "File", "Confidence", "Reason"), rows)


def _line(cells: Sequence[object]) -> str:
    return f"| {' | '.join(map(_cell, cells))} |"


def _cell(value: object) -> str:
    if isinstance(value, Link):
        return f"[{value.label}](<{value.url}>)"
    text = _shortened("" if value is None else str(value))
    if _PLAIN.fullmatch(text):
        return text
    # A row is split at each bar that follows an even number of backslashes, even in a code span.
    return re.sub(r"(\\*)\|", lambda bar: bar[1] * 2 + r"\|", code(text))


def _shortened(text: str) -> str:
    cut = text if len(text) <= _MAX_CHARACTERS else f"{text[: _MAX_CHARACTERS - 1]}…"
    return " ".join(cut.split())
