"""Fine-tune a model on reviewers' decisions, without the files that it was first trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from zlib import crc32

import numpy as np

from pytheas_core.discovery import Model
from pytheas_core.learning.evaluation import predict, total_score
from pytheas_core.learning.examples import LabelledGrid, prepare_examples, synthetic_sequences
from pytheas_core.learning.fitting import fit
from pytheas_core.learning.scores import DiscoveryScore
from pytheas_core.learning.synthetic import assemble, generate_file
from pytheas_core.learning.training import ProgressCallback, no_progress, stack_networks, training_sequences

# One group in this many is held out to test the new model.
HELD_OUT_ONE_IN = 4
# Training and testing each need this many examples.
MIN_EXAMPLES = 5
VARIANTS, EPOCHS, RATE = 9, 4, 4e-3
# Reviewers see only hard files. So that the model does not forget everyday ones, it is also trained on this many
# synthetic files, and tested on this many others.
SYNTHETIC_TRAINING_FILES, SYNTHETIC_TEST_FILES = 1000, 300
# The new model may do worse on this share of the everyday files, because chance alone changes that many.
TOLERANCE = 0.02


@dataclass(frozen=True)
class FineTuningResult:
    """A fine-tuned model, and whether it should replace the one in use."""

    candidate: Model
    takes_over: bool
    # A sentence that tells the operator why the candidate takes over or does not.
    reason: str
    learned_from: int
    # The scores of the old model and of the candidate on the held-out examples.
    before: DiscoveryScore
    after: DiscoveryScore


def is_held_out(example: LabelledGrid) -> bool:
    """Return whether an example is used for testing and not for training.

    That depends only on its group's name, so that no later round is tested on what an earlier one learned from.
    """
    return crc32(example.group.encode()) % HELD_OUT_ONE_IN == 0


def improve(
    model: Model, examples: Sequence[LabelledGrid], seed: int = 0, progress: ProgressCallback = no_progress
) -> FineTuningResult:
    """Return a model fine-tuned on most of the examples, and whether it is no worse than `model` on the rest."""
    held_out = [example for example in examples if is_held_out(example)]
    learned = [example for example in examples if not is_held_out(example)]
    if min(len(held_out), len(learned)) < MIN_EXAMPLES:
        reason = (
            f"There are {len(learned)} decisions to learn from and {len(held_out)} to check against, and each takes "
            f"{MIN_EXAMPLES}. Review more files, from more feeds."
        )
        return FineTuningResult(model, False, reason, 0, DiscoveryScore(), DiscoveryScore())

    model = replace(model, method="decoder")
    candidate = fine_tune(model, learned, seed, progress)
    progress(f"Checking against {len(held_out)} decisions kept aside")
    random = Random(f"check {seed}")
    files = (assemble(generate_file(random)) for _ in range(SYNTHETIC_TEST_FILES))
    everyday = [LabelledGrid(grid, tuple(layouts), "") for grid, layouts in files]
    before, after = total_score(predict(held_out, model)), total_score(predict(held_out, candidate))
    if regression := _regression(before, after, 0):
        reason = f"On the decisions kept aside, the new model {regression}."
    elif regression := _regression(
        total_score(predict(everyday, model)),
        total_score(predict(everyday, candidate)),
        TOLERANCE * SYNTHETIC_TEST_FILES,
    ):
        reason = f"On everyday files, the new model {regression}."
    else:
        reason = (
            f"Of {after.true} tables kept aside, the new model gets {after.right} right and the old one {before.right}."
        )
    return FineTuningResult(candidate, not regression, reason, len(learned), before, after)


def fine_tune(
    model: Model, examples: Sequence[LabelledGrid], seed: int = 0, progress: ProgressCallback = no_progress
) -> Model:
    """Return a model whose networks are trained further on the examples, with the same calibration.

    Each network's new weights are averaged with its old ones, so that it keeps what it knew.
    """
    progress(f"Learning from {len(examples)} decisions")
    # The networks classify whole rows, so tables side by side have nothing to teach them.
    stacked = [example for example in examples if not any(layout.columns for layout in example.layouts)]
    prepared = prepare_examples(stacked, [0] * len(stacked), VARIANTS, seed)
    sequences = training_sequences(prepared, synthetic_sequences(SYNTHETIC_TRAINING_FILES, seed), model.weights)
    random, networks = np.random.default_rng(seed), []
    for member in range(len(model.decoder.networks["input"])):
        old = {name: values[member] for name, values in model.decoder.networks.items()}
        new = fit(old, sequences, EPOCHS, RATE, random)
        networks.append({name: (old[name] + new[name]) / 2 for name in old})
    history = {**model.history, "decisions": len(examples)}
    # Once a reviewer has found more in a file that looks plain, the networks judge all such files.
    plain = model.plain_confidence * all(item.original.plain_is_right is not False for item in prepared)
    decoder = replace(model.decoder, networks=stack_networks(networks))
    return replace(model, decoder=decoder, plain_confidence=plain, history=history)


def _regression(before: DiscoveryScore, after: DiscoveryScore, slack: float) -> str:
    """Return a phrase that says how the new score is worse by more than `slack` tables, or "" if it is not."""
    if after.right < before.right - slack:
        return f"gets {after.right} tables right where the old one gets {before.right}"
    wrong, was_wrong = after.passed - after.passed_right, before.passed - before.passed_right
    if wrong > was_wrong + slack:
        return f"passes {wrong} wrong tables where the old one passes {was_wrong}"
    if after.passed_right < before.passed_right - max(slack, TOLERANCE * before.true):
        return f"passes {after.passed_right} right tables where the old one passes {before.passed_right}"
    return ""
