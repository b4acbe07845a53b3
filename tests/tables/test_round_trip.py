"""A random typed table, written in a random dialect, encoding and locale, comes back equal or is held."""

import csv
from datetime import date, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from pytheas_core.model import DEFAULT_THRESHOLD
from tests.tables.helpers import interpreted, text_of

WORDS = ["Harbour", "Müller & Söhne", "café, small", 'The "Swan"', "North; east", "O'Neill", "two\nlines", "Señor"]
DATE_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%B %d, %Y"]
# The decimal mark, and the separator of thousands.
LOCALES = [(".", ""), (".", ","), (",", ""), (",", "."), (",", " "), (".", "'")]


@st.composite
def files(draw):
    mark, gap = draw(st.sampled_from(LOCALES))
    date_format, sign = draw(st.sampled_from(DATE_FORMATS)), draw(st.sampled_from(["", "£", "€"]))
    brackets = draw(st.booleans())

    def number(value, unit=""):
        text = unit + f"{abs(value):,}".translate({ord("."): mark, ord(","): gap})
        return text if value >= 0 else f"({text})" if brackets else f"-{text}"

    days = st.dates(date(1990, 1, 1), date(2040, 1, 1))
    kinds = {
        "Units": (st.integers(-5_000, 5_000_000), number),
        "Amount": (st.decimals(-(10**7), 10**7, places=2), lambda value: number(value, sign)),
        "Paid on": (days, lambda value: value.strftime(date_format)),
        "Seen": (st.datetimes(datetime(1990, 1, 1)), datetime.isoformat),
        "Route code": (st.integers(0, 999).map("{:05}".format), str),
        "Active": (st.booleans(), lambda value: str(value).upper()),
        "Remark": (st.sampled_from(WORDS), str),
    }
    names = draw(st.lists(st.sampled_from(list(kinds)), min_size=2, max_size=5, unique=True))
    records = draw(st.lists(st.tuples(*(kinds[name][0] for name in names)), min_size=3, max_size=15))
    records = [(f"Site {index}", *record) for index, record in enumerate(records)]
    cells = [[site, *(kinds[name][1](each) for name, each in zip(names, rest, strict=True))] for site, *rest in records]
    above = draw(st.sampled_from([[], [["Site report"]], [["Site report"], ["Prepared by the office"], []]]))
    below = draw(st.sampled_from([[], [[], ["Source: the sites' own returns."]], [["Note: figures are provisional."]]]))
    rows = [*above, ["Site", *names], *cells, *below]
    if draw(st.booleans()):
        rows = [row + [""] * (len(names) + 1 - len(row)) for row in rows]
    text = text_of(
        rows,
        draw(st.sampled_from(",;\t|")),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
    )
    return text.encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))), records


def test_a_typed_table_comes_back_equal_or_is_held():
    passed = []

    @settings(max_examples=80)
    @given(files())
    def check(case):
        content, records = case
        found = interpreted(content)
        (part,) = found.reading.parts
        assert sum(part.accounting.values()) == part.row_count
        passed.append(bool(found.tables) and all(table.confidence >= DEFAULT_THRESHOLD for table in found.tables))
        if passed[-1]:
            (table,) = found.tables
            assert [tuple(row.values())[:-1] for row in table.to_arrow().to_pylist()] == records

    check()
    # Holding everything would satisfy the property too.
    assert sum(passed) > len(passed) / 2
