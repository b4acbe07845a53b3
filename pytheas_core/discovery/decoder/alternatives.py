"""Find the likeliest alternatives to a table's layout, and say in words how each differs from it."""

from itertools import compress, count
from operator import ne

import numpy as np

from pytheas_core.discovery.arrays import Bools, Ints
from pytheas_core.discovery.decoder.grammar import SUBHEADERS, LineState
from pytheas_core.discovery.decoder.lattice import BODY, HEADER, PART_OF, PARTS, TOP, Lattice

# The number of alternatives that a reviewer is offered for one table.
MAX_ALTERNATIVES = 3
# After the first, an alternative must explain this share of the probability that the table is wrong.
MIN_SHARE = 0.05

_PART_OF: list[int] = PART_OF.tolist()
_NAMES: dict[int, str] = {
    LineState.CONTEXT: "a title or note",
    LineState.HEADER: "part of the header",
    LineState.FOOTNOTE: "a footnote",
    **dict.fromkeys(SUBHEADERS, "the name of a group of rows"),
}
_PLURALS = {"a title or note": "titles or notes", "a footnote": "footnotes"}


def find_alternatives(lattice: Lattice, start: int, claimed: Bools, holds: float) -> list[tuple[float, list[int]]]:
    """Return the likeliest sequences in which a table is wrong, each with its share of the probability of that.

    `start` and `claimed` come from `Lattice.claim`, and `holds` is the probability that the table is right.
    """
    lines, places, denied = slice(start, start + len(claimed)), np.arange(len(claimed)), ~claimed
    doubt = max(1 - holds, 1e-12)
    # How likely each line is to play each other part, less what the alternatives so far explain.
    unexplained = (lattice.marginals[lines] * denied) @ PARTS.T
    found: list[tuple[float, list[int]]] = []
    while len(found) < MAX_ALTERNATIVES:
        line, part = divmod(int(unexplained.argmax()), len(PARTS))
        if unexplained[line, part] <= (MIN_SHARE * doubt if found else 0):
            break
        states = lattice.best_through(start + line, PARTS[part] & denied[line])
        own = np.array(states[lines])
        parts = PART_OF[own]
        unexplained[places, parts] = unexplained[line, part] = 0
        possible = np.where(claimed[places, own][:, None], claimed, PARTS.take(parts, axis=0) & denied)
        found.append((min(lattice.probability(start, possible) / doubt, 1.0), states))
    return sorted(found, reverse=True)


def describe_difference(best: list[int], other: list[int], table: range, numbers: Ints) -> tuple[str, range]:
    """Return a description of the first difference between two sequences near a table, and the lines that differ.

    `numbers` gives each line's row in the file.
    """
    old, new = [_PART_OF[state] for state in best], [_PART_OF[state] for state in other]
    changed = [
        line
        for line in compress(count(), map(ne, best, other))
        if old[line] != new[line] or (best[line] in SUBHEADERS and other[line] not in SUBHEADERS)
    ]
    first = last = next((line for line in changed if line >= table.start - 1), changed[-1])
    for line in range(first + 1, len(old)):
        # A line that only becomes the top of a body, or stops being it, is not a difference of its own.
        reclassed = old[line] != new[line] and min(old[line], new[line]) < TOP
        if not reclassed or _NAMES.get(other[line]) != _NAMES.get(other[first]):
            break
        last = line
    lines = range(first, last + 1)
    rows = f"row {numbers[first]}" if first == last else f"rows {numbers[first]} to {numbers[last]}"
    # A new header line next to an existing header only extends it, and starts no other table.
    apart = HEADER not in (old[max(first - 1, 0)], old[min(last + 1, len(old) - 1)]) and HEADER in old
    read_as = f"{rows} {'was' if first == last else 'were'} read as"
    chosen = f"{read_as} {_name(best[first], first != last)}"
    if other[first] == LineState.PROSE:
        return "the rows were read as a table, but the file may have none", lines
    if new[first] == TOP and old[first] == BODY:
        return f"row {numbers[first]} was read as part of the table above, but may start another", lines
    if new[first] == BODY and old[first] != BODY and any(part == TOP for part in old[first : last + 2]):
        return f"{read_as} the start of a table, but may go on with the one above", lines
    if new[first] == HEADER and apart:
        return f"{chosen}, but may be the header of another table", lines
    return f"{chosen}, but may be {_name(other[first], first != last)}", lines


def _name(state: int, plural: bool) -> str:
    name = _NAMES.get(state, "data")
    return _PLURALS.get(name, name) if plural else name
