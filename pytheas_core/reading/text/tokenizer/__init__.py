"""Cut UTF-8 text of a known dialect into Arrow columns. Nothing outside this package needs to know how.

Arrow's own CSV reader accepts any quoting, so one unclosed quote swallows the rows below it, and it calls Python for
each row of another width. This tokenizer checks the quoting and cuts the cells from one index of the text:

`structure` finds the quotes, delimiters and line ends, as `bitsets`. `validation` picks out the records whose quoting
is faulty, and `splitter` splits those in Python. `records.RecordStream` joins these steps and yields blocks of
well-formed records, which `parse.parse_block` turns into batches.
"""

from pytheas_core.reading.text.tokenizer.parse import parse_block
from pytheas_core.reading.text.tokenizer.records import RecordBlock, RecordStream

__all__ = ["RecordBlock", "RecordStream", "parse_block"]
