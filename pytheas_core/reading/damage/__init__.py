"""X."""

from pytheas_core.reading.damage.doubts import row_doubts

__all__ = ["row_doubts"]
