"""The grammar of layouts, as a chain with one state for each line."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import compress, count, pairwise, product

import numpy as np

from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.signatures import Bools, Floats, Ints
from pytheas_core.layout import Layout


class State(IntEnum):
    CONTEXT = 0
    HEADER = 1
    # A body opens with one of these two, so that a table with no header can follow another's notes.
    FIRST_DATA = 2
    FIRST_SUBHEADER = 3
    DATA = 4
    SUBHEADER = 5
    FOOTNOTE = 6
    # Every line of a file that has no table. The chain also starts from it.
    PROSE = 7


STATES = len(State)
OPENING = (State.FIRST_DATA, State.FIRST_SUBHEADER)
INSIDE = (State.DATA, State.SUBHEADER)
SUBHEADERS = (State.FIRST_SUBHEADER, State.SUBHEADER)
NOTES = (State.CONTEXT, State.FOOTNOTE, State.PROSE)
DATA_STATES = (State.FIRST_DATA, State.DATA)
_NEW_TABLE = (State.CONTEXT, State.HEADER, *OPENING)


def mask(states: Sequence[State]) -> Bools:
    return np.array([state in states for state in State])


def _steps(*rules: tuple[Sequence[State], Sequence[State]]) -> Bools:
    return np.logical_or.reduce([np.outer(mask(sources), mask(targets)) for sources, targets in rules])  # type: ignore[no-any-return]


_GOING_ON = _steps(*(([state], [state]) for state in NOTES), (DATA_STATES + SUBHEADERS, INSIDE))
_ANY_STEP = _GOING_ON | _steps(
    ([State.CONTEXT, State.FOOTNOTE], _NEW_TABLE),
    ([State.HEADER], [State.HEADER, *OPENING, State.FOOTNOTE]),
    (DATA_STATES, [State.CONTEXT, State.HEADER, State.FOOTNOTE]),
)
_FIRST_STEP = _steps(([State.PROSE], [State.PROSE, *_NEW_TABLE]))
_STARTS = frozenset(product([*DATA_STATES, State.FOOTNOTE, State.PROSE], _NEW_TABLE))
_LAST = mask([State.HEADER, *DATA_STATES, State.FOOTNOTE, State.PROSE])
_HEADER, _PROSE = mask([State.HEADER]), mask([State.PROSE])
IS_SUBHEADER = mask(SUBHEADERS)
_SUM = np.ones((STATES, 1))
# A step's weight is within e to the ±60, so a float has room for this many from each end and one between them.
_UNSCALED_STEPS = 4


def _barring(barred: Bools) -> Callable[[Bools], Bools]:
    """The steps left to each line, if some lines cannot take these."""
    left: Bools = np.array([np.ones_like(barred), ~barred])
    return lambda lines: left.take(lines, axis=0)


_ONLY_GOING_ON = _barring(~_GOING_ON)
_NO_HEADER = _barring(_steps((list(State), [State.HEADER])))
_NO_SUBHEADER = _barring(_steps((list(State), SUBHEADERS)))
_NO_OPENING_UNDER_HEADER = _barring(_steps(([State.HEADER], OPENING)))
_NO_SUBHEADER_WITHOUT_HEADER = _barring(np.outer(~_HEADER, mask([State.FIRST_SUBHEADER])))


def allowed_steps(evidence: Evidence) -> Bools:
    """By line, the state of the line above and the line's own state."""
    allowed = _ONLY_GOING_ON(evidence.after_run) & _ANY_STEP
    allowed[0] = _FIRST_STEP
    allowed[-1] &= mask([State.FOOTNOTE, State.PROSE]) if evidence.nil_return else _LAST
    allowed &= _NO_HEADER(evidence.headings) & _NO_SUBHEADER(evidence.has_figures)
    # With no header above it, a line of several values is a header or data.
    return allowed & _NO_SUBHEADER_WITHOUT_HEADER(evidence.value_count > 1)


def sensible_steps(evidence: Evidence) -> Bools:
    """The allowed steps, less those that only mistaken labels take. Such files are still worth learning from."""
    sensible = allowed_steps(evidence)
    sensible &= _NO_OPENING_UNDER_HEADER(evidence.completes_header) & _NO_SUBHEADER(evidence.crowded)
    # A first line of words is not a table all by itself.
    if not evidence.has_figures[0]:
        sensible[1:2, State.FIRST_DATA, State.HEADER] = False
    return sensible


def step_probabilities(steps: Floats) -> tuple[Floats, Floats]:
    """The forward-backward algorithm, on weights indexed by line, any batch, and the two states.

    Gives the probability of each step, and for each line a scale. Their product is the total weight of all sequences.
    """
    # The backward pass is the forward one on the chain reversed, so both run at once.
    both = np.empty((len(steps), 2, *steps.shape[1:]))
    both[:, 0], both[:, 1] = steps, steps[::-1].swapaxes(-1, -2)
    reached = np.ones((len(steps) + 1, *both.shape[1:-2], 1, STATES))
    reached[0, 0] = _PROSE
    totals = np.ones((*reached.shape[:-1], 1))
    above = reached[0]
    for line, (step, own) in enumerate(zip(both, reached[1:], strict=True), 1):
        above = np.matmul(above, step, own)
        if line % _UNSCALED_STEPS == 0 or line == len(steps):
            own /= np.matmul(own, _SUM, totals[line])
    joint = reached[:-1, 0].swapaxes(-1, -2) * steps * reached[-2::-1, 1]
    return joint / np.add.reduce(joint, (-2, -1), keepdims=True), totals[1:, 0, ..., 0, 0]


def states_of(layouts: Sequence[Layout], evidence: Evidence) -> Ints:
    """The sequence that stands for these layouts of an outline's rows."""
    states = np.full(len(evidence), State.FOOTNOTE if layouts else State.PROSE)
    top = 0
    for layout in sorted(layouts, key=lambda layout: layout.first):
        start = evidence.rows.searchsorted(min([*layout.context, *layout.header, layout.first])) if top else 0
        first, top = evidence.rows.searchsorted([layout.first, layout.last + 1])
        states[start:first] = State.CONTEXT
        if layout.header:
            states[evidence.rows.searchsorted(layout.header[0]) : first] = State.HEADER
        subheader = (np.isin(evidence.rows, layout.subheaders) & ~evidence.has_figures)[first:top]
        subheader[-1:] = False
        states[first:top] = np.where(subheader, State.SUBHEADER, State.DATA)
        states[first : min(first + 1, top)] -= State.DATA - State.FIRST_DATA
    return states


def tables_in(states: Sequence[int], rows: Sequence[int]) -> Iterator[tuple[range, Layout]]:
    """The lines and the layout of each table in a sequence."""
    starts = list(compress(count(), map(_STARTS.__contains__, pairwise([State.PROSE, *states]))))
    for start, stop in pairwise([*starts, len(states)]):
        yield range(start, stop), _layout(states[start:stop], rows[start:stop])


def _layout(states: Sequence[int], rows: Sequence[int]) -> Layout:
    by_state: list[list[int]] = [[] for _ in range(STATES)]
    for state, row in zip(states, rows, strict=True):
        by_state[state].append(row)
    context, header, first_data, first_subheader, data, subheaders, footnotes, _ = by_state
    opening = first_data + first_subheader
    return Layout(
        context=tuple(context),
        header=tuple(header),
        first=opening[0] if opening else header[-1] + 1,
        last=(data or opening or header)[-1],
        subheaders=tuple(first_subheader + subheaders),
        footnotes=tuple(footnotes),
    )
