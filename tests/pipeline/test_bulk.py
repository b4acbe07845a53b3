import pytest

from pytheas_core.model import Hints
from pytheas_core.pipeline.decisions import accept_all
from tests.site import sales


@pytest.fixture
def site(wary_site):
    return wary_site


def test_a_correction_outweighs_the_default_answer(site):
    for order, name, first in (("dmy", "north", "2026-02-03"), ("mdy", "south", "2026-03-02")):
        site.ingest({f"{name}.csv": "Day,Pallets\n" + "".join(f"0{day}/02/2026,{day}\n" for day in range(3, 8))})
        site.answer(corrections=Hints(date_order=order))
        assert str(site.query(f"SELECT min(day) FROM drops.{name}")[0][0]) == first


def test_first_answers_that_contradict_each_other_still_come_to_an_end(site):
    site.configure(threshold=0.95)
    site.ingest({"shop/sales_1.csv": sales(range(9))})
    site.ingest({"shop/sales_2.csv": sales(range(9, 18), change=lambda row: [row[0], "May-10", *row[2:]])})
    assert len(accept_all(site.workspace, "tester")) <= 2
    assert site.ingest() == {"shop/sales_2.csv": "loaded"}
