"""A small convolutional network. For each line it scores every step from the state of the line above to its own."""

from collections.abc import Mapping

import numpy as np

from pytheas_core.discovery.decoder.chain import STATES
from pytheas_core.discovery.decoder.features import Matrix

# Each layer mixes a line with the one so far above it and the one so far below, or with all the lines within FAR.
FAR = 16
REACHES = (1, FAR, 2, FAR, 1)

# The weights by name. With a leading axis on each, they are several networks that run at once.
Network = Mapping[str, Matrix]


def from_above(values: Matrix, reach: int) -> Matrix:
    """What each line hears from the lines above it. `values` ends in lines by channels."""
    heard = np.zeros_like(values)
    if reach < FAR:
        heard[..., reach:, :] = values[..., :-reach, :]
        return heard
    sums = values.cumsum(axis=-2)
    heard[..., 1:, :] = sums[..., :-1, :]
    heard[..., reach + 1 :, :] -= sums[..., : -reach - 1, :]
    return heard * np.float32(2 / reach)


def from_below(values: Matrix, reach: int) -> Matrix:
    return from_above(values[..., ::-1, :], reach)[..., ::-1, :]


def step_scores(
    network: Network, features: Matrix, present: Matrix | None = None, tape: list[Matrix] | None = None
) -> Matrix:
    """`features` ends in lines by features.

    For training, `present` is 0 on padding, and `tape` gets what each layer took in and gave out.
    """

    def layer(name: str, inputs: Matrix) -> Matrix:
        weights = network[name]
        # One product for a whole batch is much faster than one for each file.
        flat = inputs.reshape(*weights.shape[:-2], -1, inputs.shape[-1])
        outputs: Matrix = (flat @ weights + network[f"{name}_bias"]).reshape(*inputs.shape[:-1], -1)
        if name != "output":
            np.maximum(outputs, 0, out=outputs)
        if present is not None:
            outputs *= present
        if tape is not None:
            tape.extend((inputs, outputs))
        return outputs

    hidden = layer("input", (features - network["centre"]) * network["scale"])
    for number, reach in enumerate(REACHES):
        heard = np.concatenate([hidden, from_above(hidden, reach), from_below(hidden, reach)], axis=-1)
        hidden = hidden + layer(f"layer{number}", heard)
    outputs = layer("output", hidden)
    by_step = outputs[..., STATES:].reshape(*outputs.shape[:-1], STATES, STATES)
    return by_step + outputs[..., None, :STATES]
