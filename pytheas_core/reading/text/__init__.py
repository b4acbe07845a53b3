"""Read delimited text into a grid.

`read.parse_text` runs the steps in order: `encoding` and `decoding` turn the bytes into UTF-8, `dialect` and
`delimiter` choose the delimiter, quote and escape, and `tokenizer/` cuts the text into cells. `wrapped.read_text` calls
it, and then undoes what spreadsheets do to CSV files.
"""

from pytheas_core.reading.text.wrapped import read_text, split_single_column

__all__ = ["read_text", "split_single_column"]
