"""A small convolutional network. For each line it scores every step from the state of the line above to its own."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from pytheas_core.discovery.arrays import Matrix
from pytheas_core.discovery.decoder.grammar import STATES

# Each layer combines a line with the lines at its reach above and below. A layer whose reach is FAR takes the sum of
# all the lines within that reach instead.
FAR = 16
REACHES = (1, FAR, 2, FAR, 1)
# Those sums are computed for this many lines at a time, as one product of matrices.
BLOCK = 32

_ZERO = np.zeros((), np.float32)

# The weights by name. With a leading axis on each, they are several networks that run at once.
NetworkWeights = Mapping[str, Matrix]


def step_scores(
    network: NetworkWeights, features: Matrix, present: Matrix | None = None, tape: list[Matrix] | None = None
) -> Matrix:
    """Return the score of each step, by line, the state of the line above and the line's own state.

    The last two indices of `features` are the line and the feature. In training, `present` is 0 on padding, and `tape`
    collects the input and output of each layer for `gradients_of`.
    """

    def layer(name: str, inputs: Matrix) -> Matrix:
        weights = network[name]
        # One product for a whole batch is much faster than one for each file.
        outputs: Matrix = inputs.reshape(*weights.shape[:-2], -1, inputs.shape[-1]) @ weights
        outputs += network[f"{name}_bias"]
        outputs = outputs.reshape(*inputs.shape[:-1], -1)
        if name != "output":
            np.maximum(outputs, _ZERO, out=outputs)
        if present is not None:
            outputs *= present
        if tape is not None:
            tape.extend((inputs, outputs))
        return outputs

    standardised = features - network["centre"]
    standardised *= network["scale"]
    hidden = layer("input", standardised)
    for number, reach in enumerate(REACHES):
        hidden = hidden + layer(f"layer{number}", _with_neighbours(hidden, reach))
    outputs = layer("output", hidden)
    by_step = outputs[..., STATES:].reshape(*outputs.shape[:-1], STATES, STATES)
    return by_step + outputs[..., None, :STATES]


def gradients_of(network: NetworkWeights, tape: list[Matrix], by_step: Matrix) -> dict[str, Matrix]:
    """Return the gradient of each weight by backpropagation, given that of each score and the tape of the batch."""
    found: dict[str, Matrix] = {}

    def layer(name: str, gradient: Matrix) -> Matrix:
        outputs, inputs = tape.pop(), tape.pop()
        flat = (gradient if name == "output" else gradient * (outputs > 0)).reshape(-1, outputs.shape[-1])
        found[name] = inputs.reshape(len(flat), -1).T @ flat
        found[f"{name}_bias"] = np.ones((1, len(flat)), np.float32) @ flat
        return flat if name == "input" else (flat @ network[name].T).reshape(inputs.shape)

    files, lines = by_step.shape[:2]
    by_state = np.einsum("flab->flb", by_step)
    hidden = layer("output", np.concatenate([by_state, by_step.reshape(files, lines, -1)], axis=2))
    for number, reach in reversed(list(enumerate(REACHES))):
        combined = layer(f"layer{number}", hidden).reshape(files, lines, 3, -1)
        hidden += combined[:, :, 0]
        if reach < FAR:
            hidden[:, :-reach] += combined[:, reach:, 1]
            hidden[:, reach:] += combined[:, :-reach, 2]
        else:
            for block, neighbours, mixing in _blocks(lines):
                hidden[:, neighbours] += (mixing.mT @ combined[:, block, 1:].swapaxes(1, 2)).sum(axis=1)
    layer("input", hidden)
    return found


def _with_neighbours(hidden: Matrix, reach: int) -> Matrix:
    """Return each line's channels, followed by those of the lines above it and those of the lines below it."""
    combined = np.empty((*hidden.shape[:-1], 3, hidden.shape[-1]), hidden.dtype)
    combined[..., 0, :] = hidden
    if reach < FAR:
        combined[..., :reach, 1, :], combined[..., reach:, 1, :] = 0, hidden[..., :-reach, :]
        combined[..., :-reach, 2, :], combined[..., -reach:, 2, :] = hidden[..., reach:, :], 0
    else:
        for block, neighbours, mixing in _blocks(hidden.shape[-2]):
            np.matmul(mixing, hidden[..., None, neighbours, :], combined[..., block, 1:, :].swapaxes(-2, -3))
    return combined.reshape(*hidden.shape[:-1], -1)


def _blocks(lines: int) -> Iterator[tuple[slice, slice, Matrix]]:
    """Yield each block of lines, the lines within FAR of it, and the matrices that sum those above and below."""
    for start in range(0, lines, BLOCK):
        stop, top, bottom = min(start + BLOCK, lines), max(start - FAR, 0), min(start + BLOCK + FAR, lines)
        mixing = _band()[:, : stop - start, top - start + FAR : bottom - start + FAR]
        yield slice(start, stop), slice(top, bottom), mixing


@cache
def _band() -> Matrix:
    above = np.arange(BLOCK)[:, None] - np.arange(-FAR, BLOCK + FAR)
    return np.array([((side > 0) & (side <= FAR)) * 2 / FAR for side in (above, -above)], np.float32)
