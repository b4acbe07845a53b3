"""A factor graph over variables with a few states each, and its marginals by Gibbs sampling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class Factors(NamedTuple):
    """Factors that share a table of log weights. Each row of `variables` is one, with a column for each axis."""

    variables: Indices
    table: Floats


def softmax(scores: Floats) -> Floats:
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    shares: Floats = weights / weights.sum(-1, keepdims=True)
    return shares


def marginals(
    scores: Floats, factors: Sequence[Factors], *, sweeps: int = 12, chains: int = 16, seed: int = 0
) -> Floats:
    """The probability of each state of each variable. `scores` has their own log weights, a row for each variable.

    Variables that share no factor are drawn at once, in every chain. The estimate is the mean of the distributions that
    were drawn from, which varies far less than a count of the draws. The first third of the sweeps is left out.
    """
    factors = [each for each in factors if len(each.variables)]
    if not factors:
        return softmax(scores)
    random = np.random.default_rng(seed)

    def draw(shares: Floats) -> Indices:
        passed = shares.cumsum(-1)[..., :-1] < random.random((len(shares), chains, 1))
        drawn: Indices = passed.sum(-1)
        return drawn

    states = draw(softmax(scores)[:, None])
    blocks = [(block, _pulls(block, factors, len(scores))) for block in _blocks(len(scores), factors)]
    total, warm_up = np.zeros_like(scores), sweeps // 3
    for sweep in range(sweeps):
        for block, pulls in blocks:
            local = np.repeat(scores[block, None], chains, 1)
            for places, others, table in pulls:
                local[places] += table[tuple(states[other] for other in others)]
            shares = softmax(local)
            states[block] = draw(shares)
            if sweep >= warm_up:
                total[block] += shares.mean(1)
    return total / (sweeps - warm_up)


def _blocks(count: int, factors: Sequence[Factors]) -> list[Indices]:
    """Sets of variables that share no factor, by greedy colouring."""
    neighbours: list[set[int]] = [set() for _ in range(count)]
    for each in factors:
        for variables in each.variables.tolist():
            for variable in variables:
                neighbours[variable].update(variables)
    colours = [-1] * count
    for variable, near in enumerate(neighbours):
        taken = {colours[other] for other in near}
        colours[variable] = next(colour for colour in range(len(taken) + 1) if colour not in taken)
    return [np.flatnonzero(np.equal(colours, colour)) for colour in range(max(colours) + 1)]


def _pulls(block: Indices, factors: Sequence[Factors], count: int) -> list[tuple[Indices, Indices, Floats]]:
    """The factors on a block: places in it, the other variables, and the table with the block's axis last.

    No place comes twice in one entry, so that its weights can be added in one step.
    """
    place = np.full(count, -1)
    place[block] = np.arange(len(block))
    pulls = []
    for variables, table in factors:
        for axis in range(table.ndim):
            left = variables[place[variables[:, axis]] >= 0]
            while len(left):
                places, first = np.unique(place[left[:, axis]], return_index=True)
                pulls.append((places, np.delete(left[first], axis, 1).T, np.moveaxis(table, axis, -1)))
                left = np.delete(left, first, 0)
    return pulls
