"""Figure 10 of the paper: does labelling the least certain files first teach more than labelling at random?"""

from collections.abc import Sequence

import numpy as np

from pytheas_core.learning import (
    EPOCHS,
    RATE,
    LabelledGrid,
    LabelledSequence,
    PreparedExample,
    ProgressCallback,
    calibration_points,
    fit,
    folds_of,
    learn_weights,
    new_network,
    no_progress,
    prepare_examples,
    synthetic_sequences,
    training_sequences,
)

# The training set starts with this many files and grows by this factor. A curve is the mean of this many runs.
FIRST_FILES, GROWTH, REPEATS = 10, 1.6, 3
# These are fewer than in full training, because there are many networks to train and the labels are what is measured.
VARIANTS, SYNTHETIC_FILES = 6, 300

# Table precision on the files set aside, by the number of labelled files.
Curve = dict[int, float]


def learning_curves(
    examples: Sequence[LabelledGrid], seed: int = 0, progress: ProgressCallback = no_progress
) -> dict[str, Curve]:
    """Return a learning curve for each of the two strategies, by its name.

    Two folds are held out for testing, and the training files are drawn from the others.
    """
    prepared = prepare_examples(examples, folds_of(examples), VARIANTS, seed, mix=False)
    held_out, pool = [item for item in prepared if item.fold < 2], [item for item in prepared if item.fold >= 2]
    synthetic, curves = synthetic_sequences(SYNTHETIC_FILES, seed), {}
    for strategy in "uncertainty", "random":
        progress(f"Growing the training set by {strategy} sampling")
        runs = [
            _grow(pool, held_out, synthetic, strategy == "uncertainty", [seed, repeat]) for repeat in range(REPEATS)
        ]
        curves[strategy] = {size: round(sum(run[size] for run in runs) / REPEATS, 1) for size in runs[0]}
    return curves


def _grow(
    pool: list[PreparedExample],
    held_out: list[PreparedExample],
    synthetic: list[LabelledSequence],
    least_certain_first: bool,
    seed: list[int],
) -> Curve:
    random = np.random.default_rng(seed)
    order, size, curve = [pool[at] for at in random.permutation(len(pool))], 0, {}
    while size < len(pool):
        size = min(max(FIRST_FILES, round(size * GROWTH)), len(pool))
        weights = learn_weights(item.firing_counts for item in order[:size])
        sequences = training_sequences(order[:size], synthetic, weights)
        network = fit(new_network(sequences, random), sequences, EPOCHS, RATE, random)
        right = [right for item in held_out for _, right in calibration_points(network, weights, item.original)]
        curve[size] = 100 * sum(right) / max(len(right), 1)
        if least_certain_first:
            # The log-odds of each file's least certain table. A file with no table found comes first.
            found = (calibration_points(network, weights, item.original) for item in order[size:])
            certainty = [min((inputs[1] for inputs, _ in tables), default=-np.inf) for tables in found]
            order[size:] = [order[size + at] for at in np.argsort(certainty, kind="stable")]
    return curve
