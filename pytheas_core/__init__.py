"""Find the tables in messy files, and load them with every row accounted for."""

from typing import TYPE_CHECKING, Any

from pytheas_core.errors import BadHint, Held, PytheasError, Refused
from pytheas_core.hints import ColumnHint, Hints
from pytheas_core.layout import Layout

if TYPE_CHECKING:
    from pytheas_core.tables.interpret import interpret, read_tables
    from pytheas_core.tables.table import Table
else:

    def __getattr__(name: str) -> Any:
        """Arrow and numpy are imported on first use, which keeps `pytheas --help` instant."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from pytheas_core.tables import interpret

        return getattr(interpret, name)


__all__ = [
    "BadHint",
    "ColumnHint",
    "Held",
    "Hints",
    "Layout",
    "PytheasError",
    "Refused",
    "Table",
    "interpret",
    "read_tables",
]
