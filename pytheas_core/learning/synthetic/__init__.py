"""Make labelled files to train on.

`augment` makes a variant of real tables, which `labelled_tables` takes from a grid. `generate_file` makes tables from
nothing. `assemble` turns either into a grid with its true layouts.
"""

from pytheas_core.learning.synthetic.files import augment, generate_file
from pytheas_core.learning.synthetic.lines import TableLines, assemble, labelled_tables, lines_of

__all__ = ["TableLines", "assemble", "augment", "generate_file", "labelled_tables", "lines_of"]
