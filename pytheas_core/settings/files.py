"""Read a settings file, and say where in it a bad setting is."""

import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytheas_core.errors import PytheasError

SETTINGS_FILE = "pytheas.toml"
_FAULTS = {
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "there is no such setting"),
    "tuple_type": 'give a list, as in ["a", "b"], or under [[double brackets]]',
    "missing": "it must be given",
}


def read_settings(file: Path) -> dict[str, Any]:
    """The settings in a file, or none if there is no such file. A table's `schema` is a path from the file's folder."""
    try:
        found = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
    except OSError as error:
        raise PytheasError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PytheasError(f"{file} is not in UTF-8, as TOML must be. Save it again in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise PytheasError(f"{file} is not valid TOML: {error}") from None
    for table in tables.values() if isinstance(tables := found.get("tables"), dict) else ():
        if isinstance(table, dict) and isinstance(table.get("schema"), str):
            table["schema"] = str(file.parent / Path(table["schema"]).expanduser())
    return found


def fault_in_words(error: Mapping[str, Any], files: Sequence[Path]) -> str:
    """One of pydantic's errors, with its line. Pydantic's own message quotes the values, which may hold a password."""
    steps = [step for step in error["loc"] if step != "[key]"]
    place = " ".join(str(step + 1 if isinstance(step, int) else step) for step in steps) or "routes"
    lines = (f" (line {line} of {file})" for file in files if (line := _line_of(file, steps)))
    return f"{place}: {_FAULTS.get(error['type'], error['msg'].removeprefix('Value error, '))}{next(lines, '')}"


def _line_of(file: Path, steps: Sequence[str | int]) -> int | None:
    """The line by which a file has gone as far along a path of keys as it ever does. TOML parsers keep no lines."""
    lines = file.read_text("utf-8-sig").splitlines() if file.is_file() else []
    best, found = 0, None
    for count in range(1, len(lines) + 1):
        with suppress(tomllib.TOMLDecodeError):
            if (depth := _depth(tomllib.loads("\n".join(lines[:count])), steps)) > best:
                best, found = depth, count
    return found


def _depth(value: Any, steps: Sequence[str | int]) -> int:
    try:
        return 1 + _depth(value[steps[0]], steps[1:])
    except (LookupError, TypeError):
        return 0
