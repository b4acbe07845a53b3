"""All the sequences of states that one outline allows, with their probabilities."""

from functools import cached_property

import numpy as np

from pytheas_core.discovery.decoder.cells import shift
from pytheas_core.discovery.decoder.chain import (
    INSIDE,
    IS_SUBHEADER,
    NOTES,
    OPENING,
    STATES,
    State,
    mask,
    step_probabilities,
)
from pytheas_core.discovery.signatures import Bools, Floats, Ints

# The parts that a line can play. Confidence does not turn on differences within a part.
NOTE, HEADER, TOP, BODY = range(4)
PARTS = np.array([mask(NOTES), mask([State.HEADER]), mask(OPENING), mask(INSIDE)])
PART_OF: Ints = PARTS.argmax(axis=0)
_TINY = 1e-300


class Lattice:
    def __init__(self, scores: Floats, allowed: Bools, several_values: Bools) -> None:
        """`scores` and `allowed` are indexed by line, the state of the line above, and the line's own."""
        steps, _ = step_probabilities(np.exp(scores.clip(-60, 60)) * allowed)
        self.several_values = several_values
        # By line and state.
        self.marginals: Floats = np.einsum("lab->lb", steps)
        # The probability of a line's state, given that of the line above.
        self.onward: Floats = steps / (np.einsum("lab->la", steps)[..., None] + _TINY)

    def __len__(self) -> int:
        return len(self.marginals)

    @cached_property
    def best(self) -> list[int]:
        """The likeliest sequence."""
        states = self.marginals.argmax(axis=1)
        # No other can beat one that is more likely than not.
        if self.onward[np.arange(len(self)), shift(states, 1, State.PROSE), states].prod() > 0.5:
            return list(states.tolist())
        return self.best_with(np.ones((len(self), STATES), np.bool_))

    def best_with(self, possible: Bools) -> list[int]:
        """Viterbi's algorithm, with only some states possible on each line."""
        scores = np.where(possible[:, None, :], self._log_onward, -np.inf)
        reached = np.empty((len(self), STATES))
        reached[0] = scores[0, State.PROSE]
        for step, above, own in zip(scores[1:], reached[:, :, None], reached[1:], strict=False):
            np.maximum.reduce(np.add(step, above, step), 0, None, own)
        states = [int(reached[-1].argmax())]
        for sources in scores[:0:-1].argmax(axis=1).tolist():
            states.append(sources[states[-1]])
        return states[::-1]

    @cached_property
    def _log_onward(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.onward)

    def probability(self, start: int, possible: Bools) -> float:
        """That the lines from `start` on each have one of their possible states."""
        reached = self.marginals[start] * possible[0]
        for step in self.onward[start + 1 : start + len(possible)] * possible[1:, None, :]:
            reached = reached.dot(step)
        return min(float(reached.sum()), 1.0)

    def claim(self, states: list[int], lines: range) -> tuple[int, Bools]:
        """What a table says, as `probability` takes it: its lines play their parts, and it reaches no further."""
        start, stop = max(lines.start - 1, 0), min(lines.stop + 1, len(self))
        parts = PART_OF[states[start:stop]]
        possible = PARTS[parts]
        # A subheader of several values may be a record, which would be lost.
        possible[self.several_values[start:stop] & IS_SUBHEADER[states[start:stop]]] &= IS_SUBHEADER
        if start < lines.start:
            possible[0] = ~PARTS[HEADER] | (parts[1] == NOTE)
        if stop > lines.stop:
            possible[-1] = ~PARTS[BODY]
        return start, possible
