"""Checks on the fields of hints, with messages that say what to give instead.

The catalog's stored hints pass through these when they are parsed, so a check may be no stricter than its field's type.
Whether a hint suits a file, as an encoding or a row number must, is checked when that file is read.
"""

import reprlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, get_args

from pytheas_core.errors import BadHint


class FieldCheck(NamedTuple):
    """A test of a field's value, and the words that complete "Give ..." if the test fails."""

    accepts: Callable[[Any], bool]
    wanted: str


def check_fields(instance: object, checks: Mapping[str, FieldCheck]) -> None:
    """Raise `BadHint` for the first field of `instance` that fails its check."""
    for name, (accepts, wanted) in checks.items():
        if not accepts(value := getattr(instance, name)):
            raise BadHint(f"{type(instance).__name__}.{name} cannot be {reprlib.repr(value)}. Give {wanted}.")


def optional(kind: type, wanted: str) -> FieldCheck:
    """Return a check that accepts None or an instance of `kind`."""
    return FieldCheck(lambda value: value is None or isinstance(value, kind), wanted)


def optional_choice(literal: object) -> FieldCheck:
    """Return a check that accepts None or one of the strings of a `Literal` type."""
    *others, last = choices = get_args(literal)
    wanted = f"{', '.join(map(repr, others))} or {last!r}"
    return FieldCheck(lambda value: value is None or (isinstance(value, str) and value in choices), wanted)


def dict_of(is_key: Callable[[Any], bool], is_value: Callable[[Any], bool], wanted: str) -> FieldCheck:
    """Return a check that accepts a dict whose keys and values all pass their tests."""

    def accepts(value: object) -> bool:
        return isinstance(value, dict) and (
            not value or (all(map(is_key, value)) and all(map(is_value, value.values())))
        )

    return FieldCheck(accepts, wanted)


def is_sequence_of(value: object, is_item: Callable[[Any], bool]) -> bool:
    """Return whether `value` is a tuple, list or range whose items all pass the test. A string is not one."""
    return isinstance(value, tuple | list | range) and all(map(is_item, value))


def is_text(value: object) -> bool:
    """Return whether `value` is a string."""
    return isinstance(value, str)


def is_integer(value: object) -> bool:
    """Return whether `value` is an integer of Python's or of NumPy's."""
    return hasattr(value, "__index__")
