"""Fit one network by gradient descent on the likelihood of whole sequences of states."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.decoder.chain import STATES, State, step_probabilities
from pytheas_core.discovery.decoder.features import Matrix
from pytheas_core.discovery.decoder.network import REACHES, Network, from_above, from_below, step_scores
from pytheas_core.discovery.signatures import Bools, Floats, Ints

WIDTH = 48
BATCH_LINES = 768
WEIGHT_DECAY = 0.3
# A sequence that is this many nats from its labels counts half: labels have errors.
SURPRISE = 20.0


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
    """AdamW, with a rate that rises quickly and then falls to nothing."""
    network = {name: weights.copy() for name, weights in start.items()}
    mean = {name: np.zeros_like(weights) for name, weights in network.items()}
    square = {name: np.zeros_like(weights) for name, weights in network.items()}
    batches = [batch for _ in range(epochs) for batch in _batches(lessons, random)]
    for step, batch in enumerate(batches, 1):
        progress = step / (len(batches) + 1)
        pace = rate * min(progress * 20, 1 - progress)
        for name, gradient in gradients(network, batch, random)[1].items():
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.01 * (gradient * gradient - square[name])
            unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            network[name] -= pace * (
                unbiased * mean[name] / (np.sqrt(square[name]) + 1e-6) + WEIGHT_DECAY * network[name]
            )
    return network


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
    length = max(len(lesson.states) for lesson in batch)
    features = np.zeros((len(batch), length, batch[0].features.shape[1]), np.float32)
    present = np.zeros((len(batch), length, 1), np.float32)
    # On padding every state stays as it is, at a score of 0.
    allowed = np.tile(np.eye(STATES, dtype=np.bool_), (len(batch), length, 1, 1))
    taken = np.zeros(allowed.shape, np.float32)
    for at, lesson in enumerate(batch):
        states, lines = lesson.states, len(lesson.states)
        features[at, :lines], present[at, :lines], allowed[at, :lines] = lesson.features, 1, lesson.allowed
        taken[at, np.arange(lines), np.append(State.PROSE, states[:-1]), states] = 1
    if random:
        dropout = np.array([lesson.dropout for lesson in batch])[:, None, None]
        kept = (random.random((len(batch), 1, features.shape[2])) > dropout) / (1 - dropout)
        network = {**network, "scale": network["scale"] * kept.astype(np.float32)}

    tape: list[Matrix] = []
    scores = step_scores(network, features, present, tape).clip(-60, 60)
    expected, scale = step_probabilities((np.exp(scores) * allowed).astype(np.float64).swapaxes(0, 1))
    surprise: Floats = np.log(scale).sum(axis=0) - (scores * taken).sum(axis=(1, 2, 3))
    weights = np.array([lesson.weight for lesson in batch])
    pull = (weights / (1 + surprise / SURPRISE))[:, None, None, None] * present[..., None]
    by_step = ((expected.swapaxes(0, 1) - taken) * pull).astype(np.float32)
    # Tiny numbers slow the processor's arithmetic a hundredfold.
    by_step[np.abs(by_step) < 1e-9] = 0
    loss = float(weights @ np.log1p(surprise / SURPRISE)) * SURPRISE
    return loss, _backward(
        network, tape, np.concatenate([by_step.sum(axis=2), by_step.reshape(*present.shape[:2], -1)], axis=2)
    )


def _backward(network: Network, tape: list[Matrix], by_output: Matrix) -> dict[str, Matrix]:
    found: dict[str, Matrix] = {}

    def layer(name: str, gradient: Matrix) -> Matrix:
        outputs, inputs = tape.pop(), tape.pop()
        flat = (gradient if name == "output" else gradient * (outputs > 0)).reshape(-1, outputs.shape[-1])
        found[name] = inputs.reshape(len(flat), -1).T @ flat
        found[f"{name}_bias"] = flat.sum(axis=0, keepdims=True)
        return flat if name == "input" else (flat @ network[name].T).reshape(inputs.shape)

    hidden = layer("output", by_output)
    for number, reach in reversed(list(enumerate(REACHES))):
        own, above, below = np.split(layer(f"layer{number}", hidden), 3, axis=2)
        hidden = hidden + own + from_below(above, reach) + from_above(below, reach)
    layer("input", hidden)
    return found
