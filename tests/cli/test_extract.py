from pathlib import Path

import pytest

from tests.site import sales


@pytest.mark.parametrize("typed", ["\t", r"\t", "TAB"])
def test_a_tab_may_be_typed_as_a_shell_allows(run, typed):
    Path("sales.txt").write_text(sales(range(8)).replace(",", "\t"))
    run("extract", "sales.txt", "--out", "clean", "--delimiter", typed)
    assert Path("clean/sales.csv").read_text().startswith("order,date,item,amount,")
