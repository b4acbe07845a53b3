"""List the texts that may describe a number, nearest first, each with the place where it stands.

cell      the sign in the cell itself
row       a label of its row
header    a label above its column
note      a footnote that the cell or its labels cite
group     the nearest subheader above it
earlier   a subheader further up
corner    a label of the header that stands above no numbers
spanning  a scale statement that stands alone in a row of the header
lead      one of the lines just above the table
above     a line further up
below     a line under the table
beyond    a line that belongs to another table
"""

from collections.abc import Iterator
from typing import NamedTuple

from pytheas_core.facts.passage import NumberCell, Passage, PassageRow
from pytheas_core.facts.text import FootnoteIndex, TextCues, cues_of, unit_cues

NEAR_PLACES = ("cell", "header", "row")
LABEL_PLACES = ("header", "row", "note", "group")
# The places that describe one cell, row or column, and not the whole table.
OWN_PLACES = ("cell", *LABEL_PLACES)
PROSE_PLACES = ("lead", "above", "below", "beyond")

# A title and the line of units under it.
_LEAD_LINES = 2
# A note of this many characters is an explanation, whose words seldom give the unit of the number that cites it.
_NOTE_LENGTH_LIMIT = 80


class CueSource(NamedTuple):
    """The cues of one text, and the place where that text stands."""

    place: str
    cues: TextCues


def cell_sources(row: PassageRow, cell: NumberCell, footnotes: FootnoteIndex) -> Iterator[CueSource]:
    """Yield the texts that describe one number in particular, nearest first."""
    if cell.sign:
        yield CueSource("cell", unit_cues(cell.sign))
    elif cell.header and cell.header[-1].strip("() ") == "%":
        # A row of units prints the sign once for all the cells below it.
        yield CueSource("cell", unit_cues("%"))
    yield from (CueSource("row", cues_of(label)) for label in row.labels)
    yield from (CueSource("header", cues_of(label)) for label in reversed(cell.header))
    for note in footnotes.cited_by((*row.labels, *cell.header), cell.mark).values():
        if len(note) < _NOTE_LENGTH_LIMIT:
            yield CueSource("note", cues_of(note))
    yield from (CueSource("group", cues_of(heading)) for heading in row.headings[:1])
    for rank, cues in enumerate(map(cues_of, row.headings[1:])):
        if cues.statements or rank == 0:
            yield CueSource("earlier", cues)


def table_sources(passage: Passage) -> Iterator[CueSource]:
    """Yield the texts that describe the whole table, nearest first."""
    prose = passage.prose
    yield from (CueSource("corner", cues_of(label)) for label in reversed(passage.corner))
    yield from (CueSource("spanning", cues_of(label)) for label in passage.spanning)
    lines_by_place = (prose.above[:_LEAD_LINES], prose.above[_LEAD_LINES:], prose.below, prose.beyond)
    for place, lines in zip(PROSE_PLACES, lines_by_place, strict=True):
        for cues in map(cues_of, lines):
            # A line below that ends in a colon introduces the next table.
            if cues.statements and place == "below" and cues.text.endswith(":"):
                yield CueSource("beyond", cues)
            elif cues.statements or place == "lead" or cues.currencies or cues.physical or "percent" in cues.words:
                yield CueSource(place, cues)
