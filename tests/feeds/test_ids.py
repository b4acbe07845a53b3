from pytheas_core.feeds import load_id, staging_text
from pytheas_core.model import Column, Layout, TableReading


def test_the_text_that_ids_are_hashed_from_is_a_stored_format():
    column = Column(
        name="paid", key="paid", title="Paid", path=("Paid",), position=1, type="decimal", digits=2, unit="£"
    )
    table = TableReading(
        number=1, layout=Layout(header=(1,), first=2, last=3), layout_confidence=1, columns=(column,), row_count=2
    )
    assert staging_text("ab", table, {3: None}) == (
        "('ab', '', Layout(context=(), header=(1,), first=2, last=3, subheaders=(), footnotes=(), skipped=(), "
        "columns=None), (Column(name='paid', key='paid', title='Paid', path=('Paid',), position=1, type='decimal', "
        "digits=2, decimals=0, unit='£', date_order=None, decimal=None, notes=(), meaning=None),), {3: None})"
    )
    assert load_id("key", 1, "shop.sales", "rows", 7) == "f7b4bd00b6466b90"
