"""Give values the declared type, and find those that break a declared column's rules."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pytheas_core.arrays import Mask, to_arrow, to_mask
from pytheas_core.model import DECIMAL_DIGITS, INTEGER_DIGITS, Column, DeclaredColumn
from pytheas_core.tables.arrow_types import arrow_type

# A spreadsheet keeps 15 digits, so 0.30000000000000004 is 0.3.
_FLOAT_NOISE = 1e-15
# It holds every decimal of a file, with room to round.
_WIDEST_DECIMAL = pa.decimal256(2 * DECIMAL_DIGITS, DECIMAL_DIGITS - 1)


def column_of(declared: DeclaredColumn) -> Column:
    """The column that a declared one is in every table."""
    decimals = declared.decimals if declared.type == "decimal" else 0
    digits = {"decimal": DECIMAL_DIGITS - decimals, "integer": INTEGER_DIGITS}.get(declared.type, 0)
    name, notes = declared.name, (declared.description,) if declared.description else ()
    return Column(name=name, key=name, title=name, type=declared.type, digits=digits, decimals=decimals, notes=notes)


def arrow_type_of(declared: DeclaredColumn) -> pa.DataType:
    """The Arrow type of a declared column."""
    return arrow_type(column_of(declared))


def casts_exactly(own: Column, declared: DeclaredColumn) -> bool:
    """Whether every value of a file's column is a value of the declared type."""
    wanted = column_of(declared)
    if own.type in ("integer", "decimal") and wanted.type in ("integer", "decimal"):
        return own.decimals <= wanted.decimals and own.digits <= wanted.digits
    return own.type in (None, wanted.type) or wanted.type == "float" or (own.type, wanted.type) == ("date", "timestamp")


def cast(values: pa.Array, own: Column, declared: DeclaredColumn) -> tuple[pa.Array, Mask]:
    """The values in the declared type, and a mask of those that it would change, such as 2.5 as a whole number."""
    wanted, kept = arrow_type_of(declared), np.zeros(len(values), bool)
    if values.null_count == len(values):
        return pa.nulls(len(values), wanted), kept
    if values.type == wanted:
        return values, kept
    if declared.type == "float":
        return _as_floats(values), kept
    if declared.type in ("date", "timestamp"):
        days = values.cast(wanted, safe=False)
        return days, flags(pc.not_equal(days.cast(values.type), values))
    if casts_exactly(own, declared):
        return values.cast(pa.decimal128(DECIMAL_DIGITS, own.decimals)).cast(wanted), kept
    return _rounded(values, column_of(declared))


def broken_rules(values: pa.Array, column: DeclaredColumn) -> dict[str, Mask]:
    """For each of the column's rules on single values: what is said of a value that breaks it, and a mask of those."""
    broken = {}
    for limit, is_past, words in ((column.min, pc.less, "is under"), (column.max, pc.greater, "is over")):
        if limit is not None:
            broken[f"{words} {limit}"] = flags(is_past(values, pa.scalar(limit).cast(values.type)))
    if column.values:
        is_allowed = pc.is_in(values, pa.array(column.values).cast(values.type))
        broken["is not one of the allowed values"] = flags(values.is_valid()) & ~flags(is_allowed)
    if column.pattern and not column.is_label:
        broken["does not match the pattern"] = flags(
            pc.invert(pc.match_substring_regex(values, f"^(?:{column.pattern})$"))
        )
    return broken


def flags(booleans: pa.Array) -> Mask:
    """The booleans as a mask, in which null is false."""
    return to_mask(pc.and_kleene(booleans, booleans.is_valid()))


def without(values: pa.Array, unwanted: Mask) -> pa.Array:
    """The values, with null where the mask is set."""
    return values.take(to_arrow(np.arange(len(values)), ~unwanted)) if unwanted.any() else values


def _rounded(values: pa.Array, column: Column) -> tuple[pa.Array, Mask]:
    floats = _as_floats(values)
    too_large = flags(pc.greater_equal(pc.abs(floats), 10.0**column.digits))
    exact = without(values, too_large).cast(_WIDEST_DECIMAL, safe=False)
    rounded = pc.round(exact, column.decimals).cast(pa.decimal256(_WIDEST_DECIMAL.precision, column.decimals))
    is_changed = pc.greater(pc.abs(pc.subtract(_as_floats(rounded), floats)), pc.multiply(pc.abs(floats), _FLOAT_NOISE))
    return rounded.cast(arrow_type(column)), too_large | flags(is_changed)


def _as_floats(values: pa.Array) -> pa.Array:
    """Arrow's own cast from a decimal can miss the nearest float."""
    return values if values.type == pa.float64() else values.cast(pa.string()).cast(pa.float64())
