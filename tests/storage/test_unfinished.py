"""Local files whose writers have paused."""

import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytheas_core.pipeline.register import register
from pytheas_core.storage import unfinished
from tests.site import sales


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux shows which files are open")
@pytest.mark.parametrize("cut", [-4, len(sales(range(4)))], ids=["within a value", "at a line end"])
def test_a_file_waits_for_as_long_as_its_writer_has_it_open(site, cut):
    text = sales(range(8))
    with (site.drops / "sales.csv").open("w") as file:
        file.write(text[:cut])
        file.flush()
        if cut < 0:
            os.utime(file.name, (0, 0))
        assert site.ingest() == {}
        assert "open for writing" in site.report.registered.growing[file.name]
        file.write(text[cut:])
    with (site.drops / "sales.csv").open():
        assert site.ingest() == {"sales.csv": "loaded"}


def test_a_whole_file_without_a_last_line_end_is_taken_at_once(site):
    (site.drops / "sales.csv").write_text(sales(range(12)).rstrip())
    assert site.ingest() == {"sales.csv": "loaded"}


def test_another_users_file_without_a_last_line_end_waits(site, monkeypatch):
    (site.drops / "sales.csv").write_text(sales(range(12)).rstrip())
    (site.drops / "sales.xlsx").write_bytes(b"PK")
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    assert list(register(site.workspace, str(site.drops)).growing) == [str(site.drops / "sales.csv")]
    site.configure(pause_seconds=0)
    assert len(register(site.workspace, str(site.drops)).files) == 1


@given(
    st.lists(st.integers(10_000, 99_999), min_size=5, max_size=30),
    st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([",{}", ';"{}"', "\t{}"]),
    st.integers(1, 4),
)
def test_a_cut_number_is_seen_in_any_dialect(numbers, encoding, line_end, field, digits):
    *above, last = (f"Hinge{field.format(number)}" for number in numbers)
    start = line_end.join(["Item,Units", *above, ""])
    whole, cut = start + last, start + last[: last.index(str(numbers[-1])) + digits]
    assert not unfinished.ends_within_a_line("a.csv", (whole + line_end).encode(encoding))
    assert unfinished.ends_within_a_line("a.csv", cut.encode(encoding))
    assert [unfinished.ends_in_a_short_number(text.encode(encoding)) for text in (whole, cut)] == [False, True]
