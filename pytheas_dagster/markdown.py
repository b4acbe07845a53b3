"""Markdown for Dagster's UI, in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import dagster as dg

from pytheas_core.pipeline.status import TableStatus

# Metadata is stored with every event, so a table shows only this much.
MOST_ROWS = 50
_MOST_CHARACTERS = 300
_PLAIN = re.compile(r"(?!.*www\.)(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[ ,.;'“”%/()+-])*", re.IGNORECASE)


@dataclass(frozen=True)
class Link:
    label: str
    url: str


def text(value: object) -> str:
    """Anything but plain words goes in a code span. Escapes would not do: addresses still become links."""
    words = " ".join(("" if value is None else str(value)).split())
    words = words if len(words) <= _MOST_CHARACTERS else f"{words[:_MOST_CHARACTERS]}…"
    if _PLAIN.fullmatch(words):
        return words
    fence = "`" * (1 + max(map(len, re.findall("`+", words)), default=0))
    # A table's row is split at each bar that follows an even number of backslashes, even in a code span.
    words = re.sub(r"(\\*)\|", lambda bar: bar[1] * 2 + r"\|", words)
    return f"{fence} {words} {fence}"


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> dg.MetadataValue[str]:
    remaining = iter(rows)
    lines = [_line(headers), "|" + "---|" * len(headers), *map(_line, islice(remaining, MOST_ROWS))]
    more = sum(1 for _ in remaining)
    return dg.MetadataValue.md("\n".join(lines) + (f"\n\nand {more:,} more" if more else ""))


def held_table(held: Iterable[tuple[str, TableStatus]], review_url: str) -> dg.MetadataValue[str]:
    rows = (
        (Link(f"Review {each.id}", f"{review_url}/tables/{each.id}"), path, f"{each.confidence:.2f}", each.reason)
        for path, each in held
    )
    return table(("Table", "File", "Confidence", "Reason"), rows)


def _line(cells: Sequence[object]) -> str:
    shown = (f"[{cell.label}](<{cell.url}>)" if isinstance(cell, Link) else text(cell) for cell in cells)
    return f"| {' | '.join(shown)} |"
