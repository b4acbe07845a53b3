"""Headers that differ only in spelling, as "Transaction No" and "transaction_number" do, name one column."""

import re
from collections.abc import Mapping, Sequence

from pytheas_core.feeds.rows import period_of_header, without_status
from pytheas_core.model import Column, safe_name
from pytheas_core.warehouse import widen

_IN_FULL = {"no": "number", "nr": "number", "num": "number", "amt": "amount", "desc": "description", "ref": "reference"}


def respellings(own: Sequence[Column], known: Mapping[str, Column]) -> dict[str, str]:
    """By key: the feed's name for each new column that is one of its missing ones, spelled another way."""
    if not (come := [column for column in own if column.name == column.key not in known]):
        return {}
    present = {column.name for column in own}
    sides: dict[str, tuple[list[Column], list[Column]]] = {}
    for side, columns in enumerate((come, (column for name, column in known.items() if name not in present))):
        for column in columns:
            if column.title:
                sides.setdefault(_spelling(column.name), ([], []))[side].append(column)
    pairs = ((new[0], old[0]) for new, old in sides.values() if len(new) == len(old) == 1)
    return {new.key: old.name for new, old in pairs if _holds_the_same(new, old)}


def period_names(own: Sequence[Column], known: Mapping[str, Column]) -> dict[str, str]:
    """By key: the one name of each period in a feed of releases, however a header spells or marks it."""
    periods = {column.key: period for column in own if (period := period_of_header(column.title))}
    if len(set(periods.values())) < len(periods):
        return {}
    names = {period_of_header(column.title): name for name, column in reversed(list(known.items()))}
    plain = {each.key: safe_name(without_status(each.title)) for each in own if each.key in periods}
    return {key: names.get(period, plain[key]) for key, period in periods.items()}


def _holds_the_same(new: Column, old: Column) -> bool:
    """References may be numbers in one file and text in another. But a number under a plural is a count."""
    return bool(widen(old, new)) or (old.type == "text" and not _is_plural_of(new.name, old.name))


def _is_plural_of(one: str, other: str) -> bool:
    return one.endswith("s") != other.endswith("s")


def _spelling(name: str) -> str:
    """Without gaps, plurals and abbreviations. "Date of payment" is "payment date", but "no of items" is no number."""
    head, of, tail = name.partition("_of_")
    words = (f"{tail}_{head}" if of and head == "date" else name).split("_")
    # "No" that opens a header may be a denial. Gaps between digits tell 1_10 from 11_0.
    words = [_IN_FULL.get(word, word) if at or word != "no" else word for at, word in enumerate(words)]
    return "".join(re.sub(r"(?<=[a-z]{3}[^s])s$", "", word) + "_" * word[-1:].isdigit() for word in words)
