import re
from pathlib import Path

from tests.site import query


def test_a_value_leads_to_its_cell_after_the_drop_has_gone(run):
    run("ingest", "drops")
    Path("drops/larkfield/2026/sales_2026-03.csv").unlink()
    [(load, row)] = query(".pytheas/warehouse.duckdb", "SELECT _load, _row FROM larkfield.sales WHERE amount = 1371.9")
    assert re.search(r"amount +G7 +Amount +£1,371.90 +1371.90 +£", run("trace", load, row))
    (found,) = run("trace", load, row, "--json")
    assert found["file"].endswith("sales_2026-03.csv")
    assert [cell["value"] for cell in found["cells"]][1:] == [
        "2026-03-07",
        "Old Market",
        "02209",
        "Cane sugar, 25 kg",
        51,
        "1371.90",
    ]
    assert "Row 1 of" in run("trace", load, 1, status=1)
    assert "no load nothing" in run("trace", "nothing", row, status=1)
