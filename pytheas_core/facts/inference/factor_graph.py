"""Estimate the marginals of a factor graph by Gibbs sampling. Each variable has the same few states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


class FactorGroup(NamedTuple):
    """Factors that share one table of log weights."""

    # A row for each factor, and a column for each axis of the table.
    variables: Indices
    table: Floats


def softmax(scores: Floats) -> Floats:
    """Return the probabilities that log weights give, along the last axis."""
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    probabilities: Floats = weights / weights.sum(-1, keepdims=True)
    return probabilities


def marginals(
    scores: Floats, factors: Sequence[FactorGroup], *, sweeps: int = 12, chains: int = 16, seed: int = 0
) -> Floats:
    """Return the probability of each state of each variable. `scores` has a row of log weights for each variable.

    Variables that share no factor are sampled at once, in every chain. The estimate is the mean of the conditional
    distributions, which varies far less than a count of the samples. The first third of the sweeps is burn-in.
    """
    factors = [each for each in factors if len(each.variables)]
    if not factors:
        return softmax(scores)
    random = np.random.default_rng(seed)

    def draw(probabilities: Floats) -> Indices:
        passed = probabilities.cumsum(-1)[..., :-1] < random.random((len(probabilities), chains, 1))
        drawn: Indices = passed.sum(-1)
        return drawn

    states = draw(softmax(scores)[:, None])
    blocks = [(block, _factors_on(block, factors, len(scores))) for block in _independent_blocks(len(scores), factors)]
    total, burn_in = np.zeros_like(scores), sweeps // 3
    for sweep in range(sweeps):
        for block, batches in blocks:
            local = np.repeat(scores[block, None], chains, 1)
            for positions, others, table in batches:
                local[positions] += table[tuple(states[other] for other in others)]
            probabilities = softmax(local)
            states[block] = draw(probabilities)
            if sweep >= burn_in:
                total[block] += probabilities.mean(1)
    return total / (sweeps - burn_in)


def _independent_blocks(count: int, factors: Sequence[FactorGroup]) -> list[Indices]:
    """Return blocks of variables in which no two share a factor, found by greedy colouring."""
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


def _factors_on(block: Indices, factors: Sequence[FactorGroup], count: int) -> list[tuple[Indices, Indices, Floats]]:
    """Return the factors that touch a block, in batches that can each be added in one NumPy step.

    A batch has positions in the block, none of them twice, the other variables of the factor at each position, and the
    table with the block's axis last.
    """
    position = np.full(count, -1)
    position[block] = np.arange(len(block))
    batches = []
    for variables, table in factors:
        for axis in range(table.ndim):
            remaining = variables[position[variables[:, axis]] >= 0]
            while len(remaining):
                positions, first = np.unique(position[remaining[:, axis]], return_index=True)
                batches.append((positions, np.delete(remaining[first], axis, 1).T, np.moveaxis(table, axis, -1)))
                remaining = np.delete(remaining, first, 0)
    return batches
