"""Split tables that stand side by side, with an empty column between them or none.

Many single tables have an empty column too, as a spacer. So a table is split only if the block of columns on the right
can stand alone. `column_blocks` judges that, and `split` searches each block for its own tables.
"""

from pytheas_core.discovery.side_by_side.split import split_side_by_side

__all__ = ["split_side_by_side"]
