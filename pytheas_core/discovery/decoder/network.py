"""A small convolutional network. For each line it scores every step from the state of the line above to its own."""

from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from pytheas_core.discovery.decoder.cells import Matrix
from pytheas_core.discovery.decoder.chain import STATES

# Each layer mixes a line with the one so far above it and the one so far below, or with all the lines within FAR.
FAR = 16
REACHES = (1, FAR, 2, FAR, 1)
# So many lines are mixed by one product of matrices.
BLOCK = 32

_ZERO = np.zeros((), np.float32)

# The weights by name. With a leading axis on each, they are several networks that run at once.
Network = Mapping[str, Matrix]


def step_scores(
    network: Network, features: Matrix, present: Matrix | None = None, tape: list[Matrix] | None = None
) -> Matrix:
    """`features` ends in lines by features.

    For training, `present` is 0 on padding, and `tape` gets what each layer took in and gave out.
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

    # A network takes the features that there were when it was trained. Later ones come after them.
    known = features[..., : network["centre"].shape[-1]] - network["centre"]
    known *= network["scale"]
    hidden = layer("input", known)
    for number, reach in enumerate(REACHES):
        hidden = hidden + layer(f"layer{number}", _hear(hidden, reach))
    outputs = layer("output", hidden)
    by_step = outputs[..., STATES:].reshape(*outputs.shape[:-1], STATES, STATES)
    return by_step + outputs[..., None, :STATES]


def gradients_of(network: Network, tape: list[Matrix], by_step: Matrix) -> dict[str, Matrix]:
    """The gradient for each weight, from that for each score of a batch and the tape that it left."""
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
        heard = layer(f"layer{number}", hidden).reshape(files, lines, 3, -1)
        hidden += heard[:, :, 0]
        if reach < FAR:
            hidden[:, :-reach] += heard[:, reach:, 1]
            hidden[:, reach:] += heard[:, :-reach, 2]
        else:
            for listeners, speakers, mixing in _blocks(lines):
                hidden[:, speakers] += (mixing.mT @ heard[:, listeners, 1:].swapaxes(1, 2)).sum(axis=1)
    layer("input", hidden)
    return found


def _hear(hidden: Matrix, reach: int) -> Matrix:
    """Each line's channels, then what it hears from above, then what it hears from below."""
    heard = np.empty((*hidden.shape[:-1], 3, hidden.shape[-1]), hidden.dtype)
    heard[..., 0, :] = hidden
    if reach < FAR:
        heard[..., :reach, 1, :], heard[..., reach:, 1, :] = 0, hidden[..., :-reach, :]
        heard[..., :-reach, 2, :], heard[..., -reach:, 2, :] = hidden[..., reach:, :], 0
    else:
        for listeners, speakers, mixing in _blocks(hidden.shape[-2]):
            np.matmul(mixing, hidden[..., None, speakers, :], heard[..., listeners, 1:, :].swapaxes(-2, -3))
    return heard.reshape(*hidden.shape[:-1], -1)


def _blocks(lines: int) -> Iterator[tuple[slice, slice, Matrix]]:
    """The mixing of so many lines with those within FAR, in blocks indexed by side, listener and speaker."""
    for start in range(0, lines, BLOCK):
        stop, top, bottom = min(start + BLOCK, lines), max(start - FAR, 0), min(start + BLOCK + FAR, lines)
        mixing = _band()[:, : stop - start, top - start + FAR : bottom - start + FAR]
        yield slice(start, stop), slice(top, bottom), mixing


@cache
def _band() -> Matrix:
    above = np.arange(BLOCK)[:, None] - np.arange(-FAR, BLOCK + FAR)
    return np.array([((side > 0) & (side <= FAR)) * 2 / FAR for side in (above, -above)], np.float32)
