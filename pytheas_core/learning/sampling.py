"""Figure 10 of the paper: does labelling the least certain files first teach more than labelling at random?"""

from collections.abc import Sequence

import numpy as np

from pytheas_core.learning.calibrating import outcomes
from pytheas_core.learning.examples import Example, Exercise, Study, invent_exercises, study_all
from pytheas_core.learning.fitting import fit, new_network
from pytheas_core.learning.rule_weights import learn_weights
from pytheas_core.learning.training import EPOCHS, RATE, Progress, folds_of, lessons_from, quiet

FIRST_FILES, GROWTH, REPEATS = 10, 1.6, 3
# Fewer than in full training: there are many networks to train, and the labelled files are what is measured.
VARIANTS, INVENTED = 6, 300

# Table precision on the files set aside, by the number of labelled files.
Curve = dict[int, float]


def learning_curves(examples: Sequence[Example], seed: int = 0, progress: Progress = quiet) -> dict[str, Curve]:
    """Two folds are set aside, and the rest are the pool. Each curve is the mean of a few runs."""
    studies = study_all(examples, folds_of(examples), VARIANTS, seed, mix=False)
    aside, pool = [study for study in studies if study.fold < 2], [study for study in studies if study.fold >= 2]
    invented, curves = invent_exercises(INVENTED, seed), {}
    for strategy in "uncertainty", "random":
        progress(f"Growing the training set by {strategy} sampling")
        runs = [_grow(pool, aside, invented, strategy == "uncertainty", [seed, repeat]) for repeat in range(REPEATS)]
        curves[strategy] = {size: round(sum(run[size] for run in runs) / REPEATS, 1) for size in runs[0]}
    return curves


def _grow(pool: list[Study], aside: list[Study], invented: list[Exercise], by_doubt: bool, seed: list[int]) -> Curve:
    random = np.random.default_rng(seed)
    order, size, curve = [pool[at] for at in random.permutation(len(pool))], 0, {}
    while size < len(pool):
        size = min(max(FIRST_FILES, round(size * GROWTH)), len(pool))
        weights = learn_weights(study.tally for study in order[:size])
        lessons = lessons_from(order[:size], invented, weights)
        network = fit(new_network(lessons, random), lessons, EPOCHS, RATE, random)
        right = [right for study in aside for _, right in outcomes(network, weights, study.original)]
        curve[size] = 100 * sum(right) / max(len(right), 1)
        if by_doubt:
            # The log-odds of each file's least certain table. A file with no table found comes first.
            found = (outcomes(network, weights, study.original) for study in order[size:])
            certainty = [min((signs[1] for signs, _ in tables), default=-np.inf) for tables in found]
            order[size:] = [order[size + at] for at in np.argsort(certainty, kind="stable")]
    return curve
