"""The runners-up to a table, and how each differs from it in words."""

from itertools import compress, count
from operator import ne

import numpy as np

from pytheas_core.discovery.decoder.chain import SUBHEADERS, State
from pytheas_core.discovery.decoder.lattice import BODY, HEADER, NOTE, PART_OF, PARTS, TOP, Lattice
from pytheas_core.discovery.signatures import Bools, Ints

MOST_RIVALS = 3
# A further rival needs this share of the doubt.
LEAST_SHARE = 0.05

_PART_OF: list[int] = PART_OF.tolist()
_NAMES: dict[int, str] = {
    State.CONTEXT: "a title or note",
    State.HEADER: "part of the header",
    State.FOOTNOTE: "a footnote",
    **dict.fromkeys(SUBHEADERS, "the name of a group of rows"),
}


def alternatives(lattice: Lattice, start: int, claimed: Bools, holds: float) -> list[tuple[float, list[int]]]:
    """The likeliest sequences that break a table's claim, each with its share of the probability that one does.

    `holds` is the probability of the claim.
    """
    lines, places, denied = slice(start, start + len(claimed)), np.arange(len(claimed)), ~claimed
    doubt = max(1 - holds, 1e-12)
    # How likely each line is to play each other part, less what the rivals so far explain.
    unexplained = (lattice.marginals[lines] * denied) @ PARTS.T
    found: list[tuple[float, list[int]]] = []
    while len(found) < MOST_RIVALS:
        line, part = divmod(int(unexplained.argmax()), len(PARTS))
        if unexplained[line, part] <= (LEAST_SHARE * doubt if found else 0):
            break
        states = lattice.best_through(start + line, PARTS[part] & denied[line])
        own = np.array(states[lines])
        parts = PART_OF[own]
        unexplained[places, parts] = unexplained[line, part] = 0
        possible = np.where(claimed[places, own][:, None], claimed, PARTS.take(parts, axis=0) & denied)
        found.append((min(lattice.probability(start, possible) / doubt, 1.0), states))
    return sorted(found, reverse=True)


def difference(best: list[int], rival: list[int], table: range, numbers: Ints) -> tuple[str, range]:
    """The first change near a table, and its lines. `numbers` gives each line's row in the file."""
    old, new = [_PART_OF[state] for state in best], [_PART_OF[state] for state in rival]
    changed = [
        line
        for line in compress(count(), map(ne, best, rival))
        if old[line] != new[line] or (best[line] in SUBHEADERS and rival[line] not in SUBHEADERS)
    ]
    first = last = next((line for line in changed if line >= table.start - 1), changed[-1])
    for line in range(first + 1, len(old)):
        # A body's top moves because a line next to it changes.
        reclassed = old[line] != new[line] and min(old[line], new[line]) < TOP
        if not reclassed or _NAMES.get(rival[line]) != _NAMES.get(rival[first]):
            break
        last = line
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
    return f"{rows} may be {_NAMES.get(rival[first], 'data')}", lines
