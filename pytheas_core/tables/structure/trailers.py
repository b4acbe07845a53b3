"""Notice a line under a table which says that the export is incomplete: a higher row count, or an error."""

import re
from collections.abc import Iterator, Mapping

from pytheas_core.model import Doubt, Hints, Option
from pytheas_core.reading import quote_cell
from pytheas_core.tables.body import TableBody, read_rows
from pytheas_core.tables.labels import line_of

# A trailer is one of the last few lines, and is short.
_LAST_LINES, _MAX_LINE_LENGTH = 5, 200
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


def trailer_doubts(body: TableBody, row_count: int, hinted: Mapping[int, bool]) -> Iterator[Doubt]:
    """Yield a doubt for each such line under the body, except the `hinted` rows that a person has checked."""
    layout = body.layout
    below = sorted(row for row in (*layout.footnotes, *layout.skipped) if row > layout.last and row not in hinted)
    if not below:
        return
    # Some exports count their own titles, headers and trailers, and those of the tables above.
    most = row_count + layout.first - 1 + len((*body.left_out, *layout.subheaders, *layout.skipped, *layout.footnotes))
    for row, cells in read_rows(body.grid, below[-_LAST_LINES:], body.positions).items():
        line = line_of(cells)[:_MAX_LINE_LENGTH]
        count = _COUNT.fullmatch(line)
        if _FAILURE.match(line) or (count and int(re.sub(r"\D", "", count[1] or count[2])) > most):
            yield Doubt(
                kind="incomplete",
                message=f"Row {row} says {quote_cell(line, 80)}, under {row_count:,} rows. "
                "The export may not be whole.",
                rows=(row,),
                options=(Option("Load the rows that are there", Hints(totals={row: False})),),
            )
