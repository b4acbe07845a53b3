"""Fit one network by gradient descent on the likelihood of whole sequences of states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery import Bools, Floats, Ints, Matrix
from pytheas_core.discovery.decoder import (
    MAX_SCORE,
    REACHES,
    STATES,
    LineState,
    NetworkWeights,
    gradients_of,
    step_probabilities,
    step_scores,
)

# The number of channels in each hidden layer.
WIDTH = 64
# A batch holds sequences with about this many lines in all.
BATCH_LINES = 1024
WEIGHT_DECAY = 0.75
# Labels have errors, so a sequence whose labels have this negative log-likelihood counts only half as much.
HALF_WEIGHT_LOSS = 3.0
# Features are standardised on the top lines of about this many sequences, so that long files do not dominate.
SAMPLE_LINES, SAMPLE_SEQUENCES = 60, 2000
# This is added to each feature's standard deviation, so that a rare feature is not scaled up without limit.
MIN_DEVIATION = 0.15
# The learning rate rises over about the first of this many parts of the run.
WARM_UP_PARTS = 20


@dataclass(frozen=True)
class TrainingSequence:
    """One file as the optimiser takes it: each line's features, allowed steps and true state."""

    features: Matrix
    allowed: Bools
    states: Ints
    weight: float
    # The share of its features that are dropped at each step, so that the network relies on no single one.
    dropout: float


def new_network(sequences: Sequence[TrainingSequence], random: np.random.Generator) -> dict[str, Matrix]:
    """Return a network with random weights. Its `centre` and `scale` standardise the features, and are not trained."""
    sample = np.vstack(
        [sequence.features[:SAMPLE_LINES] for sequence in sequences[:: 1 + len(sequences) // SAMPLE_SEQUENCES]]
    )
    network = {
        "centre": sample.mean(axis=0, keepdims=True),
        "scale": 1 / (sample.std(axis=0, keepdims=True) + MIN_DEVIATION),
    }
    shapes = {"input": (sample.shape[1], WIDTH), "output": (WIDTH, STATES + STATES**2)}
    shapes |= {f"layer{number}": (3 * WIDTH, WIDTH) for number in range(len(REACHES))}
    for name, (inputs, outputs) in shapes.items():
        network[name] = random.normal(0, 0.5 / np.sqrt(inputs), (inputs, outputs)).astype(np.float32)
        network[f"{name}_bias"] = np.zeros((1, outputs), np.float32)
    return network


def fit(
    start: NetworkWeights, sequences: Sequence[TrainingSequence], epochs: int, rate: float, random: np.random.Generator
) -> dict[str, Matrix]:
    """Return a copy of the network `start`, trained on the sequences.

    The optimiser is Muon for the hidden layers and AdamW for the rest. The learning rate rises quickly, and then falls
    to zero.
    """
    network = {name: weights.copy() for name, weights in start.items()}
    mean = {name: np.zeros_like(weights) for name, weights in network.items()}
    square = {name: np.zeros_like(weights) for name, weights in network.items()}
    batches = [batch for _ in range(epochs) for batch in _batches(sequences, random)]
    for step, batch in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        learning_rate = rate * min(progress * WARM_UP_PARTS, 1 - progress)
        for name, gradient in gradients(network, batch, random)[1].items():
            mean[name] += 0.1 * (gradient - mean[name])
            if name == "output" or name.endswith("_bias"):
                square[name] += 0.01 * (gradient * gradient - square[name])
                change = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean[name] / (np.sqrt(square[name]) + 1e-6)
            else:
                # The factor gives it the size of AdamW's usual step.
                change = _orthogonal(0.9 * mean[name] + 0.1 * gradient) * 0.2 * len(gradient) ** 0.5
            network[name] -= learning_rate * (change + WEIGHT_DECAY * network[name])
    return network


def _orthogonal(tall: Matrix) -> Matrix:
    """Return the matrix with its singular values brought near 1, by Newton-Schulz steps with Muon's coefficients."""
    found: Matrix = tall / (np.linalg.norm(tall) + 1e-7)
    for _ in range(5):
        gram = found.T @ found
        found = 3.4445 * found + found @ (2.0315 * gram @ gram - 4.775 * gram)
    return found


def _batches(sequences: Sequence[TrainingSequence], random: np.random.Generator) -> Iterator[list[TrainingSequence]]:
    """Yield the sequences in random batches. Those of about one length go together, which saves padding."""
    lengths = np.array([len(sequence.states) for sequence in sequences])
    order = np.argsort(lengths * random.uniform(0.85, 1.15, len(sequences)))
    batches = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // BATCH_LINES)) + 1)
    for number in random.permutation(len(batches)):
        yield [sequences[at] for at in batches[number]]


def gradients(
    network: NetworkWeights, batch: Sequence[TrainingSequence], random: np.random.Generator | None = None
) -> tuple[float, dict[str, Matrix]]:
    """Return the loss of a batch, and its gradient for each weight. With no `random` there is no dropout."""
    lengths = np.array([len(sequence.states) for sequence in batch])
    present = np.arange(lengths.max()) < lengths[:, None]
    features = np.zeros((*present.shape, batch[0].features.shape[1]), np.float32)
    # On padding every state stays as it is, at a score of 0.
    allowed = np.tile(np.eye(STATES, dtype=np.bool_), (*present.shape, 1, 1))
    states = np.full((len(batch), lengths.max() + 1), LineState.PROSE.value)
    for at, (sequence, lines) in enumerate(zip(batch, lengths.tolist(), strict=True)):
        features[at, :lines], allowed[at, :lines] = sequence.features, sequence.allowed
        states[at, 1 : lines + 1] = sequence.states
    taken = np.arange(len(batch))[:, None], np.arange(lengths.max()), states[:, :-1], states[:, 1:]
    if random:
        dropout = np.array([sequence.dropout for sequence in batch], np.float32)[:, None, None]
        kept = (random.random((len(batch), *network["scale"].shape), np.float32) > dropout) / (1 - dropout)
        network = {**network, "scale": network["scale"] * kept.astype(np.float32)}

    tape: list[Matrix] = []
    scores = step_scores(network, features, present[..., None].astype(np.float32), tape).clip(-MAX_SCORE, MAX_SCORE)
    expected, scale = step_probabilities((np.exp(scores) * allowed).astype(np.float64).swapaxes(0, 1))
    loss: Floats = np.log(scale).sum(axis=0) - scores[taken].sum(axis=1)
    weights = np.array([sequence.weight for sequence in batch])
    errors = expected.swapaxes(0, 1)
    errors[taken] -= 1
    errors *= ((weights / (1 + loss / HALF_WEIGHT_LOSS))[:, None] * present)[..., None, None]
    # Tiny errors are set to zero, because subnormal numbers slow the processor's arithmetic a hundredfold.
    by_step = (errors * (np.abs(errors) > 1e-9)).astype(np.float32, order="C")
    return float(weights @ np.log1p(loss / HALF_WEIGHT_LOSS)) * HALF_WEIGHT_LOSS, gradients_of(network, tape, by_step)
