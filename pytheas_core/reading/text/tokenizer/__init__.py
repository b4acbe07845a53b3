"""X."""

from pytheas_core.reading.text.tokenizer.parse import parse_block
from pytheas_core.reading.text.tokenizer.records import RecordBlock, RecordStream

__all__ = ["RecordBlock", "RecordStream", "parse_block"]
