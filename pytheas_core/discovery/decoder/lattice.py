"""All the sequences of states that one outline allows, with their probabilities."""

import math
from functools import cached_property, reduce
from itertools import count

import numpy as np

from pytheas_core.discovery.arrays import Bools, Floats, Ints
from pytheas_core.discovery.decoder.grammar import (
    INSIDE,
    IS_SUBHEADER,
    MAX_SCORE,
    NOTES,
    OPENING,
    STATES,
    LineState,
    mask,
    step_probabilities,
)

# The states are grouped into four parts, where TOP is the first line of a body. A table's confidence does not depend on
# which state of a part a line has.
NOTE, HEADER, TOP, BODY = range(4)
PARTS = np.array([mask(NOTES), mask([LineState.HEADER]), mask(OPENING), mask(INSIDE)])
PART_OF: Ints = PARTS.argmax(axis=0)
_ANY_STATE = mask(list(LineState))
_ONES = np.ones(STATES)
_TINY = 1e-300


class Lattice:
    """A probability distribution over sequences of states: a linear-chain conditional random field."""

    def __init__(self, scores: Floats, allowed: Bools, several_values: Bools) -> None:
        """Take `scores` and `allowed` indexed by line, the state of the line above, and the line's own state."""
        steps, _ = step_probabilities(np.exp(np.minimum(np.maximum(scores, -MAX_SCORE), MAX_SCORE)) * allowed)
        self.several_values = several_values
        # The probability of each state, by line and state.
        self.marginals: Floats = _ONES @ steps
        # The probability of a line's state, given that of the line above.
        self.onward: Floats = steps / (steps @ _ONES + _TINY)[..., None]

    def __len__(self) -> int:
        return len(self.marginals)

    @cached_property
    def best(self) -> list[int]:
        """The likeliest sequence of states."""
        states: list[int] = self.marginals.argmax(axis=1).tolist()
        # A sequence with a probability over a half must be the best, which saves running Viterbi's algorithm.
        if math.prod(map(self.onward.item, count(), [LineState.PROSE, *states], states)) > 0.5:
            return states
        return self.best_through(0, _ANY_STATE)

    def best_through(self, line: int, possible: Bools) -> list[int]:
        """Return the likeliest sequence in which a line has one of the `possible` states."""
        scores, above, below = self._viterbi
        states = [int(np.where(possible, scores[line], -np.inf).argmax())]
        for sources in reversed(above[:line]):
            states.append(sources[states[-1]])
        states.reverse()
        for targets in below[line:]:
            states.append(targets[states[-1]])
        return states

    @cached_property
    def _viterbi(self) -> tuple[Floats, list[list[int]], list[list[int]]]:
        """The tables of Viterbi's algorithm, run from both ends so that one run serves every alternative.

        The first holds the score of the best sequence through each line and state. The other two are back pointers: for
        each pair of neighbouring lines, the best state above given the state below, and the reverse.
        """
        with np.errstate(divide="ignore"):
            scores = np.log(self.onward)
        # Indexed by step, the state that it leaves, the direction (down or up), and the state that it reaches.
        steps = np.empty((len(self) - 1, STATES, 2, STATES))
        steps[:, :, 0], steps[:, :, 1] = scores[1:], scores[:0:-1].swapaxes(1, 2)
        reached = np.zeros((len(self), 2, STATES))
        reached[0, 0] = scores[0, LineState.PROSE]
        for step, before, own in zip(steps, reached.swapaxes(1, 2)[..., None], reached[1:], strict=False):
            np.maximum.reduce(np.add(step, before, step), 0, None, own)
        sources = steps.argmax(axis=1)
        return reached[:, 0] + reached[::-1, 1], sources[:, 0].tolist(), sources[::-1, 1].tolist()

    def probability(self, start: int, possible: Bools) -> float:
        """Return the probability that each line from `start` on has one of its `possible` states."""
        steps = self.onward[start + 1 : start + len(possible)] * possible[1:, None, :]
        reached = reduce(np.ndarray.dot, steps, self.marginals[start] * possible[0])
        return min(float(reached.dot(_ONES)), 1.0)

    def claim(self, states: list[int], lines: range) -> tuple[int, Bools]:
        """Return the arguments for `probability` that say that the table on these lines is right.

        That means that each of its lines plays the same part as in `states`, and that the table reaches no further.
        """
        start, stop = max(lines.start - 1, 0), min(lines.stop + 1, len(self))
        own = np.array(states[start:stop])
        parts = PART_OF[own]
        # A subheader of several values may be a record, which would be lost.
        may_be_record = self.several_values[start:stop] & IS_SUBHEADER[own]
        possible = PARTS.take(parts, axis=0) & (may_be_record[:, None] <= IS_SUBHEADER)
        if start < lines.start:
            possible[0] = ~PARTS[HEADER] | (parts[1] == NOTE)
        if stop > lines.stop:
            possible[-1] = ~PARTS[BODY]
        return start, possible
