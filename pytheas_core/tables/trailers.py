"""A line under a table that says its export is not whole: a count of more rows than came, or an error."""

import re
from collections.abc import Iterator, Mapping

from pytheas_core.doubts import Doubt, Option
from pytheas_core.hints import Hints
from pytheas_core.reading.wording import show
from pytheas_core.tables.body import Body, read_rows
from pytheas_core.tables.headings import line_of

_LAST_LINES = 5
_NUMBER = r"(\d{1,3}(?:[,.]\d{3}){1,4}|\d{1,15})"
_COUNT = re.compile(
    rf"(?i)\W*(?:(?:(?:total|number of|no\.? of) (?:records|rows|lines)|(?:record|row|line) ?count|records|rows"
    rf"|anzahl (?:der )?(?:datensätze|zeilen))\W+{_NUMBER}"
    rf"|{_NUMBER} (?:rows?|records?)(?:\(s\))?(?: (?:affected|selected|returned|exported))?)\W*"
)
_FAILURE = re.compile(
    r"(?:ERROR|FATAL|Fatal error)(?: \d+.{0,10})?:|ORA-\d{5}:|Msg \d+, Level \d+|Traceback \(most recent call last\)"
    r"|(?i:.{0,40}\b(?:results?|output|export|report) (?:is|was|were|has been|have been) truncated"
    r"|exported data exceeded the allowed volume)"
)


def trailer_doubts(body: Body, row_count: int, told: Mapping[int, bool]) -> Iterator[Doubt]:
    """`told` has the rows that a person has ruled on."""
    layout = body.layout
    below = sorted(row for row in (*layout.footnotes, *layout.skipped) if row > layout.last and row not in told)
    if not below:
        return
    # Some exports count their own titles, headers and trailers, and those of the tables above.
    most = row_count + layout.first - 1 + len((*body.left_out, *layout.subheaders, *layout.skipped, *layout.footnotes))
    for row, cells in read_rows(body.grid, below[-_LAST_LINES:], body.positions).items():
        line = line_of(cells)[:200]
        count = _COUNT.fullmatch(line)
        if _FAILURE.match(line) or (count and int(re.sub(r"\D", "", count[1] or count[2])) > most):
            yield Doubt(
                kind="incomplete",
                message=f"Row {row} says {show(line, 80)}, under {row_count:,} rows. The export may not be whole.",
                rows=(row,),
                options=(Option("Load the rows that are there", Hints(totals={row: False})),),
            )
