"""Find the rows that do not fit their table, and propose repairs.

`shape` works out the table's usual width, `profile` scores a cell against its column, and `alignment` searches for the
best ways to move a row's cells. `header` does the same for a header's names. `checker` uses those to decide which rows
are broken, and `doubts` words the questions.
"""

from pytheas_core.reading.damage.doubts import row_doubts

__all__ = ["row_doubts"]
