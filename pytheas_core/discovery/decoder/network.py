"""A small convolutional network. For each line it scores every step from the state of the line above to its own."""

from collections.abc import Mapping

import numpy as np

from pytheas_core.discovery.decoder.chain import STATES
from pytheas_core.discovery.decoder.features import Matrix

# Each layer mixes a line with the lines this far above and below it.
DILATIONS = (1, 1, 2, 4)

# The weights by name. With a leading axis on each, they are several networks that run at once.
Network = Mapping[str, Matrix]


def beside(hidden: Matrix, distance: int) -> Matrix:
    """Each line's values, followed by those of the lines `distance` above and below it."""
    width = hidden.shape[-1]
    joined = np.zeros((*hidden.shape[:-1], 3 * width), np.float32)
    joined[..., :width] = hidden
    joined[..., distance:, width : 2 * width] = hidden[..., :-distance, :]
    joined[..., :-distance, 2 * width :] = hidden[..., distance:, :]
    return joined


def step_scores(
    network: Network, features: Matrix, present: Matrix | None = None, tape: list[Matrix] | None = None
) -> Matrix:
    """`features` ends in lines by features. For training, `present` is 0 on padding, and `tape` gets what each layer
    took in and gave out.
    """

    def layer(name: str, inputs: Matrix, rectify: bool = True) -> Matrix:
        weights = network[name]
        flat = inputs.reshape(-1, inputs.shape[-1]) if weights.ndim == 2 else inputs
        outputs = flat @ weights + network[f"{name}_bias"]
        if weights.ndim == 2:
            outputs = outputs.reshape(*inputs.shape[:-1], -1)
        if rectify:
            np.maximum(outputs, 0, out=outputs)
        if present is not None:
            outputs *= present
        if tape is not None:
            tape.extend((inputs, outputs))
        return outputs

    hidden = layer("input", (features - network["centre"]) * network["scale"])
    for number, distance in enumerate(DILATIONS):
        hidden = hidden + layer(f"layer{number}", beside(hidden, distance))
    outputs = layer("output", hidden, rectify=False)
    by_step = outputs[..., STATES:].reshape(*outputs.shape[:-1], STATES, STATES)
    return by_step + outputs[..., None, :STATES]
