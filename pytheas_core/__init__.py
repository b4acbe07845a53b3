"""Find the tables in messy files, and load them with every row accounted for.

This package exports the library's interface: `read_tables` and `interpret`, the hints that they take, the `Table` that
they return, and their errors.
"""

from typing import TYPE_CHECKING, Any

from pytheas_core.errors import BadHint, Held, PytheasError, Refused
from pytheas_core.model import ColumnHint, Hints, Layout

if TYPE_CHECKING:
    from pytheas_core.tables.interpret import interpret, read_tables
    from pytheas_core.tables.table import Table
else:

    def __getattr__(name: str) -> Any:
        """Import Arrow and NumPy only on first use, so that `pytheas --help` stays quick."""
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
