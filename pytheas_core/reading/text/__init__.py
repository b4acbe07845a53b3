"""X."""

from pytheas_core.reading.text.wrapped import read_text, split_single_column

__all__ = ["read_text", "split_single_column"]
