from datetime import timedelta

import pytest
from sqlalchemy import update

from pytheas_core.catalog import File, now
from pytheas_core.errors import PytheasError
from pytheas_core.pipeline.operations import prune, reprocess, restore, retract, retry
from pytheas_core.pipeline.reports import drop_statuses, feed_statuses
from tests.site import sales

FILES = {"shop/sales_1.csv": sales(range(8)), "shop/sales_2.csv": sales(range(8, 16))}


def test_retract_and_restore_are_recorded(site):
    site.ingest(FILES)
    retract(site.workspace, ["sales_1.csv"], "operator")
    site.ingest()
    assert site.orders() == list(range(8, 16))
    restore(site.workspace, "shop/sales_1.csv", None, "operator")
    site.ingest()
    assert site.orders() == list(range(16))
    (drop,) = drop_statuses(site.workspace, str(site.drops / "shop/sales_1.csv"))
    assert [(each.action, each.who) for each in drop.decisions] == [("retract", "operator"), ("restore", "operator")]
    assert drop.versions[0].state == "loaded"


def test_a_restored_file_does_not_double_rows_that_came_since(site):
    site.ingest(FILES)
    retract(site.workspace, ["sales_1.csv"], "operator")
    site.ingest({"shop/sales_3.csv": sales(range(8))})
    restore(site.workspace, "sales_1.csv", None, "operator")
    site.ingest()
    assert site.orders() == list(range(16))


def test_retry_reads_a_refused_file_with_new_settings(site):
    site.configure(routes=[{"encoding": "no-such-encoding"}])
    assert set(site.ingest(FILES).values()) == {"refused"}
    site.configure(routes=[])
    retry(site.workspace)
    site.ingest()
    assert site.orders() == list(range(16))


def test_reprocessing_keeps_the_rows_until_the_new_reading_is_accepted(site):
    site.ingest(FILES)
    reprocess(site.workspace, ["shop/*"])
    site.ingest()
    assert not any(change.added or change.removed for change in site.report.loaded.feeds.values())

    site.configure(routes=[{"columns": {"item": {"type": "integer"}}}])
    reprocess(site.workspace, ["sales_1.csv"])
    assert site.ingest() == {"shop/sales_1.csv": "held"}
    assert site.orders() == list(range(16))


def test_reprocessing_applies_a_pinned_type_to_the_whole_feed(site):
    site.configure(routes=[{"columns": {"amount": {"type": "text"}}}])
    site.ingest(FILES)
    site.configure(routes=[{"columns": {"amount": {"type": "decimal"}}}])
    reprocess(site.workspace, ["shop/*"])
    site.ingest()
    assert site.query("SELECT sum(amount) FROM shop.sales") == [(124,)]


def test_pruning_frees_settled_files_and_keeps_their_rows_and_the_held(site):
    site.ingest({**FILES, "shop/sales_3.csv": sales(range(16, 24), "Order,Date,Item,Value")})
    assert prune(site.workspace, timedelta(days=1)) == (0, 0)
    files, size = prune(site.workspace, timedelta(0))
    assert (files, size > 0, len(list(site.home.glob("store/files/*/*")))) == (2, True, 1)
    site.answer()
    assert site.ingest({"shop/sales_4.csv": sales(range(8))}) == {"shop/sales_4.csv": "held"}
    assert site.orders() == list(range(24))
    with pytest.raises(PytheasError, match="pruned"):
        restore(site.workspace, "sales_2.csv", 1, "operator")


def test_a_feed_is_quiet_after_twice_its_usual_gap(site):
    site.ingest(FILES)
    for last, quiet in ((13, False), (15, True)):
        with site.workspace.catalog.write() as session:
            for id, days in ((1, last + 7), (2, last)):
                session.execute(update(File).where(File.id == id).values(arrived_at=now() - timedelta(days)))
        assert feed_statuses(site.workspace)[0].is_quiet() is quiet


def test_an_unknown_or_ambiguous_name_is_explained(site):
    site.ingest({"a/sales.csv": sales(range(8)), "b/sales.csv": sales(range(8))})
    with pytest.raises(PytheasError, match="could be"):
        retract(site.workspace, ["sales.csv"], "operator")
    with pytest.raises(PytheasError, match="No file"):
        retract(site.workspace, ["other.csv"], "operator")
