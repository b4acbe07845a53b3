"""The program that opens workbooks in a child process, and the constants of its protocol.

It runs as the top-level package `worker`, and imports nothing else from Pytheas. Importing `pytheas_core.reading` would
load Arrow and NumPy, which are slow to start and reserve much of the address space that the child is allowed.

Each workbook arrives on standard input as marshalled bytes, with the names of the sheets whose formulas really give 0.
For each sheet the program answers with a dict, then a list of columns for each batch of rows, then None.
A further None ends the workbook.
"""

# Exit statuses.
LOCKED, UNREADABLE = 3, 4
# This byte follows each cell of a column. No UTF-8 text contains it.
CELL_END = b"\xff"

__all__ = ["CELL_END", "LOCKED", "UNREADABLE"]
