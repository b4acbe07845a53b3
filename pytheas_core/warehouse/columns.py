"""Which column types can hold which, without changing a value."""

from dataclasses import replace

from pytheas_core.model import Column

MAX_PRECISION = 38
# PostgreSQL's text cannot hold the NUL character, so its picture stands in for it.
VISIBLE_NUL = "␀"
# A float gives back any number of this many digits as it was written.
FLOAT_DIGITS = 15

LINEAGE = (
    Column(name="_file", key="_file", type="text", title="The file that the row came from"),
    Column(name="_row", key="_row", type="integer", title="The row's number in that file"),
    Column(name="_load", key="_load", type="text", title="The row's entry in _pytheas.loads"),
)


def widen(old: Column, new: Column) -> Column | None:
    """`old` with a type that holds the values of both, or None if only text would."""
    if old.type == new.type and old.digits >= new.digits and old.decimals >= new.decimals:
        return old
    types = {old.type, new.type} - {None}
    digits, decimals = max(old.digits, new.digits), max(old.decimals, new.decimals)
    if len(types) <= 1:
        wide = old.type or new.type
    elif types == {"date", "timestamp"}:
        wide = "timestamp"
    elif types == {"integer", "decimal"}:
        wide = "decimal"
    elif types < {"integer", "decimal", "float"} and digits + decimals <= FLOAT_DIGITS:
        wide = "float"
    else:
        return None
    if wide == "decimal" and digits + decimals > MAX_PRECISION:
        return None
    return replace(old, type=wide, digits=digits, decimals=decimals)


def converts_in_place(old: Column, new: Column) -> bool:
    """Whether a database's own cast gives what loading the rows again would."""
    wide = widen(old, new)
    if wide is None:
        return new.type == "text" and old.type in ("integer", "date")
    return wide.type == new.type and (
        new.type != "decimal" or (wide.digits, wide.decimals) == (new.digits, new.decimals)
    )


def keeps_values(old: Column, new: Column) -> bool:
    """Whether a column's values are cast to its new type. Otherwise it has none, or its rows are loaded again."""
    return old.type is not None and converts_in_place(old, new)
