"""Fit one network by gradient descent on the likelihood of whole sequences of states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.decoder.cells import Matrix
from pytheas_core.discovery.decoder.chain import STATES, State, step_probabilities
from pytheas_core.discovery.decoder.network import REACHES, Network, gradients_of, step_scores
from pytheas_core.discovery.signatures import Bools, Floats, Ints

WIDTH = 64
BATCH_LINES = 1024
WEIGHT_DECAY = 0.75
# A sequence that is this many nats from its labels counts half: labels have errors.
SURPRISE = 3.0


@dataclass(frozen=True)
class Lesson:
    features: Matrix
    allowed: Bools
    states: Ints
    weight: float
    # The share of its features that it goes without each time, so that no one of them is leaned on.
    dropout: float


def new_network(lessons: Sequence[Lesson], random: np.random.Generator) -> dict[str, Matrix]:
    """Random weights, and the centre and scale that give the features like ranges. Those two are not trained."""
    sample = np.vstack([lesson.features[:60] for lesson in lessons[:: 1 + len(lessons) // 2000]])
    network = {"centre": sample.mean(axis=0, keepdims=True), "scale": 1 / (sample.std(axis=0, keepdims=True) + 0.15)}
    shapes = {"input": (sample.shape[1], WIDTH), "output": (WIDTH, STATES + STATES**2)}
    shapes |= {f"layer{number}": (3 * WIDTH, WIDTH) for number in range(len(REACHES))}
    for name, (inputs, outputs) in shapes.items():
        network[name] = random.normal(0, 0.5 / np.sqrt(inputs), (inputs, outputs)).astype(np.float32)
        network[f"{name}_bias"] = np.zeros((1, outputs), np.float32)
    return network


def fit(
    start: Network, lessons: Sequence[Lesson], epochs: int, rate: float, random: np.random.Generator
) -> dict[str, Matrix]:
    """Muon for the hidden layers and AdamW for the rest, at a rate that rises quickly and then falls to nothing."""
    network = {name: weights.copy() for name, weights in start.items()}
    mean = {name: np.zeros_like(weights) for name, weights in network.items()}
    square = {name: np.zeros_like(weights) for name, weights in network.items()}
    batches = [batch for _ in range(epochs) for batch in _batches(lessons, random)]
    for step, batch in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        pace = rate * min(progress * 20, 1 - progress)
        for name, gradient in gradients(network, batch, random)[1].items():
            mean[name] += 0.1 * (gradient - mean[name])
            if name == "output" or name.endswith("_bias"):
                square[name] += 0.01 * (gradient * gradient - square[name])
                change = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step) * mean[name] / (np.sqrt(square[name]) + 1e-6)
            else:
                # The factor gives it the size of AdamW's usual step.
                change = _orthogonal(0.9 * mean[name] + 0.1 * gradient) * 0.2 * len(gradient) ** 0.5
            network[name] -= pace * (change + WEIGHT_DECAY * network[name])
    return network


def _orthogonal(tall: Matrix) -> Matrix:
    """The matrix with its singular values brought near 1, by Newton-Schulz steps with Muon's coefficients."""
    found: Matrix = tall / (np.linalg.norm(tall) + 1e-7)
    for _ in range(5):
        gram = found.T @ found
        found = 3.4445 * found + found @ (2.0315 * gram @ gram - 4.775 * gram)
    return found


def _batches(lessons: Sequence[Lesson], random: np.random.Generator) -> Iterator[list[Lesson]]:
    """Lessons of about one length go together, which saves padding."""
    lengths = np.array([len(lesson.states) for lesson in lessons])
    order = np.argsort(lengths * random.uniform(0.85, 1.15, len(lessons)))
    batches = np.split(order, np.flatnonzero(np.diff(lengths[order].cumsum() // BATCH_LINES)) + 1)
    for number in random.permutation(len(batches)):
        yield [lessons[at] for at in batches[number]]


def gradients(
    network: Network, batch: Sequence[Lesson], random: np.random.Generator | None = None
) -> tuple[float, dict[str, Matrix]]:
    """The loss of a batch, and its gradient for each weight. With no `random` there is no dropout."""
    lengths = np.array([len(lesson.states) for lesson in batch])
    present = np.arange(lengths.max()) < lengths[:, None]
    features = np.zeros((*present.shape, batch[0].features.shape[1]), np.float32)
    # On padding every state stays as it is, at a score of 0.
    allowed = np.tile(np.eye(STATES, dtype=np.bool_), (*present.shape, 1, 1))
    states = np.full((len(batch), lengths.max() + 1), State.PROSE.value)
    for at, (lesson, lines) in enumerate(zip(batch, lengths.tolist(), strict=True)):
        features[at, :lines], allowed[at, :lines] = lesson.features, lesson.allowed
        states[at, 1 : lines + 1] = lesson.states
    taken = np.arange(len(batch))[:, None], np.arange(lengths.max()), states[:, :-1], states[:, 1:]
    if random:
        dropout = np.array([lesson.dropout for lesson in batch], np.float32)[:, None, None]
        kept = (random.random((len(batch), *network["scale"].shape), np.float32) > dropout) / (1 - dropout)
        network = {**network, "scale": network["scale"] * kept.astype(np.float32)}

    tape: list[Matrix] = []
    scores = step_scores(network, features, present[..., None].astype(np.float32), tape).clip(-60, 60)
    expected, scale = step_probabilities((np.exp(scores) * allowed).astype(np.float64).swapaxes(0, 1))
    surprise: Floats = np.log(scale).sum(axis=0) - scores[taken].sum(axis=1)
    weights = np.array([lesson.weight for lesson in batch])
    errors = expected.swapaxes(0, 1)
    errors[taken] -= 1
    errors *= ((weights / (1 + surprise / SURPRISE))[:, None] * present)[..., None, None]
    # Tiny numbers slow the processor's arithmetic a hundredfold.
    by_step = (errors * (np.abs(errors) > 1e-9)).astype(np.float32, order="C")
    return float(weights @ np.log1p(surprise / SURPRISE)) * SURPRISE, gradients_of(network, tape, by_step)
