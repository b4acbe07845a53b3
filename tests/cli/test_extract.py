from pathlib import Path

import pytest

from tests.site import sales


@pytest.mark.parametrize("typed", ["\t", r"\t", "TAB"])
def test_a_tab_may_be_typed_as_a_shell_allows(run, typed):
    Path("sales.txt").write_text(sales(range(8)).replace(",", "\t"))
    run("extract", "sales.txt", "--out", "clean", "--delimiter", typed)
    assert Path("clean/sales.csv").read_text().startswith("order,date,item,amount,")


def test_the_tidy_form_is_written_with_its_metadata(run):
    Path("visits.csv").write_text(
        "Site,2022,2023,2024\n" + "".join(f"Site {n},{n}11,{n}52,{n}37\n" for n in range(1, 9))
    )
    run("extract", "visits.csv", "--out", "clean", "--tidy", "--accept")
    lines = Path("clean/visits.csv").read_text().splitlines()
    assert (lines[:2], len(lines)) == (["site,period,value,_period,_column,_row", '"Site 1",2022,111,"2022",2,2'], 25)
    assert '"urn:pytheas:csvw:sourceColumns": "2;3;4"' in Path("clean/visits.csv-metadata.json").read_text()
