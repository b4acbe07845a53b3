"""Extract the features of each number in a passage, and link the neighbours that are likely to be of one kind."""

from dataclasses import dataclass
from itertools import pairwise

from pytheas_core.facts.features.amounts import ProseAmounts
from pytheas_core.facts.features.kinds import KindVoter
from pytheas_core.facts.features.scales import ScaleVoter
from pytheas_core.facts.features.sources import CueSource, cell_sources, table_sources
from pytheas_core.facts.features.votes import CellFeatures
from pytheas_core.facts.features.years import YearVoter
from pytheas_core.facts.passage import NumberCell, Passage, PassageRow
from pytheas_core.facts.text import FootnoteIndex

LINK_FEATURES = ("link row alike", "link row unlike", "link column alike", "link column unlike")
# For each of LINK_FEATURES, pairs of neighbouring numbers, by their index in `Passage.cells`.
CellLinks = dict[str, list[tuple[int, int]]]


@dataclass(frozen=True)
class PassageFeatures:
    """The features of a passage. `sources` and `cells` have an item for each of `passage.cells`, in that order."""

    passage: Passage
    footnotes: FootnoteIndex
    sources: list[list[CueSource]]
    cells: list[CellFeatures]
    links: CellLinks


def extract_features(passage: Passage) -> PassageFeatures:
    """Return the features of every number in a passage."""
    footnotes = FootnoteIndex((*passage.prose.below, *passage.prose.above))
    shared_sources = list(table_sources(passage))
    amounts = ProseAmounts(passage)
    kinds, scales, years = KindVoter(passage, amounts), ScaleVoter(amounts), YearVoter(passage)

    numbers = [(row, cell) for row in passage.rows for cell in row.cells]
    all_sources = [[*cell_sources(row, cell, footnotes), *shared_sources] for row, cell in numbers]
    cells = [
        CellFeatures(*kinds.votes_and_traits(cell, sources), scales.votes(cell, sources), years.votes(row, cell))
        for (row, cell), sources in zip(numbers, all_sources, strict=True)
    ]
    return PassageFeatures(passage, footnotes, all_sources, cells, _link_neighbours(numbers))


def _link_neighbours(numbers: list[tuple[PassageRow, NumberCell]]) -> CellLinks:
    """Link each number to the next in its row and in its column.

    Two numbers are alike if they have the same decimals and subheader, and their signs do not differ.
    """
    lines: dict[tuple[str, int], list[int]] = {}
    for index, (_, cell) in enumerate(numbers):
        lines.setdefault(("row", cell.row), []).append(index)
        lines.setdefault(("column", cell.column), []).append(index)
    links: CellLinks = {name: [] for name in LINK_FEATURES}
    for (axis, _), line in lines.items():
        for pair in pairwise(line):
            (row, one), (next_row, other) = (numbers[index] for index in pair)
            signs_differ = one.sign and other.sign and one.sign != other.sign
            alike = one.decimals == other.decimals and row.headings[:1] == next_row.headings[:1] and not signs_differ
            links[f"link {axis} {'alike' if alike else 'unlike'}"].append(pair)
    return links
