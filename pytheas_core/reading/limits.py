"""Limits on what a file may hold. Each is far above what people send, and a file that exceeds one is refused."""

MIB = 1 << 20
GIB = 1 << 30

MAX_FILE_BYTES = 64 * GIB
MAX_ROW_BYTES = 16 * MIB
# As many as a spreadsheet has.
MAX_COLUMNS = 16_384
MAX_TABLES = 1_000
MAX_BROKEN_ROWS = 20_000

MAX_MEMBERS = 10_000
MAX_NESTING = 4
# An archive may unpack to this many times its size, and any archive to `ALWAYS_UNPACKED_BYTES`.
MAX_EXPANSION = 500
ALWAYS_UNPACKED_BYTES = 128 * MIB
# A sheet is held whole while it is read, at about 32 bytes for each cell of its rectangle.
MAX_WORKBOOK_MEMORY = 4 * GIB
# As many as a spreadsheet has rows, and as calamine allows cells.
MAX_SHEET_ROWS, MAX_SHEET_CELLS = 1_048_576, 100_000_000
# A sheet with more merged ranges, or more changes of look from one row to the next, is read without them.
MAX_FORMATTING = 100_000

MAX_PDF_BYTES = 256 * MIB
MAX_PDF_PAGES = 2_000
MAX_PAGE_INCHES = 100
# A dense page of A4 has about 10,000.
MAX_PAGE_CHARACTERS = 200_000
