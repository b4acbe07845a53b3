"""The runners-up to a table, and how each differs from it in words."""

import numpy as np

from pytheas_core.discovery.decoder.chain import IS_SUBHEADER, STATES, SUBHEADERS, State
from pytheas_core.discovery.decoder.lattice import BODY, HEADER, NOTE, PART_OF, PARTS, TOP, Lattice
from pytheas_core.discovery.signatures import Bools, Ints

MOST_RIVALS = 3
# A further rival needs this share of the doubt.
LEAST_SHARE = 0.05


def alternatives(lattice: Lattice, start: int, claimed: Bools) -> list[tuple[float, list[int]]]:
    """The likeliest sequences that break a table's claim, each with its share of the probability that one does."""
    lines = slice(start, start + len(claimed))
    doubt = max(1 - lattice.probability(start, claimed), 1e-12)
    # How likely each line is to play each other part, less what the rivals so far explain.
    unexplained = (lattice.marginals[lines] * ~claimed) @ PARTS.T
    found: list[tuple[float, list[int]]] = []
    while len(found) < MOST_RIVALS and unexplained.max() > (LEAST_SHARE * doubt if found else 0):
        line, part = divmod(int(unexplained.argmax()), len(PARTS))
        possible = np.ones((len(lattice), STATES), np.bool_)
        possible[start + line] = PARTS[part] & ~claimed[line]
        states = lattice.best_with(possible)
        unexplained[np.arange(len(claimed)), PART_OF[states[lines]]] = 0
        unexplained[line, part] = 0
        kept = claimed[np.arange(len(claimed)), states[lines]][:, None]
        probability = lattice.probability(start, np.where(kept, claimed, PARTS[PART_OF[states[lines]]] & ~claimed))
        found.append((min(probability / doubt, 1.0), states))
    return sorted(found, reverse=True)


def difference(best: list[int], rival: list[int], table: range, numbers: Ints) -> tuple[str, range]:
    """The first change near a table, and its lines. `numbers` gives each line's row in the file."""
    old, new = PART_OF[best], PART_OF[rival]
    changed = np.flatnonzero((old != new) | (IS_SUBHEADER[best] > IS_SUBHEADER[rival]))
    first = last = int(changed[min(int(changed.searchsorted(table.start - 1)), len(changed) - 1)])
    # A body's top moves because a line next to it changes.
    reclassed = (old != new) & ((old < TOP) | (new < TOP))
    while last + 1 < len(old) and reclassed[last + 1] and _describe(rival, last + 1) == _describe(rival, first):
        last += 1
    lines = range(first, last + 1)
    rows = f"row {numbers[first]}" if first == last else f"rows {numbers[first]} to {numbers[last]}"
    # A header next to one that is there already only makes it longer.
    apart = HEADER not in (old[max(first - 1, 0)], old[min(last + 1, len(old) - 1)]) and HEADER in old
    if rival[first] == State.PROSE:
        return "the file may have no table", lines
    if new[first] == TOP and old[first] == BODY:
        return f"another table may start at row {numbers[first]}", lines
    if new[first] == BODY and old[first] != BODY and any(part == TOP for part in old[first : last + 2]):
        return f"{rows} may go on with the table above", lines
    if new[first] == HEADER and apart:
        return f"{rows} may be the header of another table", lines
    if new[first] == NOTE and first != last:
        return f"{rows} may be {'footnotes' if rival[first] == State.FOOTNOTE else 'titles or notes'}", lines
    return f"{rows} may be {_describe(rival, first)}", lines


def _describe(states: list[int], line: int) -> str:
    if states[line] in SUBHEADERS:
        return "the name of a group of rows"
    names = {State.CONTEXT: "a title or note", State.HEADER: "part of the header", State.FOOTNOTE: "a footnote"}
    return names.get(State(states[line]), "data")
