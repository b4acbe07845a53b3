"""Read delimited text into a grid.

`read.parse_text` runs the steps in order: `encoding` and `decoding` turn the bytes into UTF-8, `dialect` and
`delimiter` choose the delimiter, quote and escape, and `tokenizer/` cuts the text into cells. `wrapped.read_text` calls
it, and then undoes what spreadsheets do to CSV files. `fixed_width` cuts text that has no delimiter, and
`record_types` splits a file that mixes several kinds of record.
"""

from pytheas_core.reading.text.encoding import DecodedText
from pytheas_core.reading.text.record_types import split_by_record_type
from pytheas_core.reading.text.wrapped import read_text, split_single_column

__all__ = ["DecodedText", "read_text", "split_by_record_type", "split_single_column"]
