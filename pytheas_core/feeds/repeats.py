"""Rows that a feed already has: a second download, a year-to-date file or a snapshot?"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pytheas_core.doubts import Doubt, Option
from pytheas_core.feeds.fingerprints import Fingerprints
from pytheas_core.feeds.history import Member
from pytheas_core.feeds.row_index import RowIndex
from pytheas_core.feeds.schema import own_columns
from pytheas_core.hints import Hints
from pytheas_core.tables.reading import Column
from pytheas_core.tables.types import DATES

_STAMP = re.compile(r"(?:^|_)(?:export|extract|generat|download|print|retriev|run_|report_(?:date|time|run))")
_ROW_NUMBER = re.compile(r"column_1|unnamed_0|index|n[or]|number|(?:row|line|s[lr]?|lfd)(?:_?(?:n[or]?|num|number))?")
_LABELS = {
    "skip": "It is a second download: load none of its rows",
    "replace": "It is a year-to-date or corrected file: it takes the place of what it repeats",
    "new_rows": "It is a rolling window: load only the rows that are new",
    "keep": "It is a snapshot, or the repeats are real: load every row",
}


@dataclass(frozen=True)
class Repeats:
    """What to do about the repeats, or the doubt that must be answered first."""

    kind: str
    doubt: Doubt | None = None
    omitted: NDArray[np.bool_] | None = None
    covers: tuple[int, ...] = ()


@dataclass(frozen=True)
class Matches:
    """Where a table's rows occur in a feed."""

    rows: Fingerprints
    row_count: int
    places: NDArray[np.int64]
    owners: NDArray[np.int64]
    # For each table that has some: how many, and whether that is a count or an estimate.
    shared: dict[int, int]
    is_exact: bool

    @classmethod
    def find(cls, rows: Fingerprints, row_count: int, index: RowIndex) -> "Matches":
        places, owners = index.find(rows.hashes)
        tables, counts = (each.tolist() for each in np.unique(owners, return_counts=True))
        thinning = {table: max(rows.thinning, index.thinning.get(table, 0)) for table in tables}
        shared = {table: count << thinning[table] for table, count in zip(tables, counts, strict=True)}
        return cls(rows, row_count, places, owners, shared, not any(thinning.values()))

    def rows_in(self, members: list[Member]) -> NDArray[np.bool_]:
        found = np.zeros(len(self.rows.hashes), bool)
        found[self.places[np.isin(self.owners, [member.id for member in members])]] = True
        return found


def judge_repeats(matches: Matches, members: list[Member], feed: str, answers: Mapping[str, str]) -> Repeats | None:
    """`members` are the tables with matches that would stand beside this one. A few repeats are no question."""
    if not members:
        return None
    known, row_count = matches.rows_in(members), matches.row_count
    shared = min(row_count, max(int(known.sum()) << matches.rows.thinning, *(matches.shared[m.id] for m in members)))
    repeated = [member for member in members if 2 * matches.shared[member.id] > member.row_count]
    if 2 * shared <= row_count and not repeated:
        return None

    kind, offered = "duplicate", ["skip", "keep"]
    if not known.all():
        kind, offered = "overlap", ["new_rows", "keep"] if matches.is_exact else ["keep"]
        # Replacing must not lose a longer file to a shorter one, nor double rows that other files have.
        if sum(member.row_count for member in repeated) <= row_count and (matches.rows_in(repeated) == known).all():
            rolled = is_one_end(~known) and any(matches.shared[member.id] < member.row_count for member in repeated)
            offered.insert(len(offered) - 1 if rolled else 0, "replace")

    answer = answers.get(kind)
    if answer not in offered:
        amount = "All" if kind == "duplicate" else f"{'' if matches.is_exact else 'About '}{shared:,} of"
        options = tuple(Option(_LABELS[each], Hints(answers={kind: each})) for each in offered)
        return Repeats(
            kind, Doubt(kind=kind, message=f"{amount} its {row_count:,} rows are in {feed} already.", options=options)
        )
    if answer == "replace":
        return Repeats(kind, covers=tuple(id for member in repeated for id in (member.id, *member.covers)))
    return Repeats(kind, omitted={"skip": np.ones(row_count, bool), "new_rows": known}.get(answer))


def of_the_export(columns: Sequence[Column]) -> set[str]:
    """The columns that differ between two downloads of the same rows: the rows' numbers, and when they were fetched."""
    own = own_columns(columns)
    stamps = {each.name for each in own if each.type in (*DATES, "time") and _STAMP.search(each.name)}
    return stamps | {each.name for each in own[:1] if each.type == "integer" and _ROW_NUMBER.fullmatch(each.name)}


def is_one_end(flags: NDArray[np.bool_]) -> bool:
    """Whether the flagged rows are the first few, or the last few."""
    return bool(np.count_nonzero(flags[1:] != flags[:-1]) == 1)
