"""A small labelled corpus, for the tests of training and of the experiments."""

import csv
import json
from random import Random

from pytheas_core.learning.synthetic.lines import assemble
from pytheas_core.learning.synthetic.table_kinds import records
from pytheas_core.learning.synthetic.values import ValueGenerator


def write_corpus(folder):
    """Write ten labelled files from two sources, and return the folder."""
    for number in range(10):
        grid, [layout] = assemble([records(ValueGenerator(Random(number)))])
        path = folder / ("north" if number < 5 else "south") / f"{number}.csv"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(grid.rows())
        table = {"header": layout.header, "body": {"first": layout.first, "last": layout.last}}
        path.with_suffix(".json").write_text(json.dumps({"tables": [table]}))
    return folder
