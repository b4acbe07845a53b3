"""Improve a model from reviewers' decisions, without the files that it was trained on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from zlib import crc32

import numpy as np

from pytheas_core.discovery.model import Model
from pytheas_core.learning.evaluation import predict, total
from pytheas_core.learning.examples import Example, invent_exercises, study_all
from pytheas_core.learning.fitting import fit
from pytheas_core.learning.scores import Score
from pytheas_core.learning.synthetic.drafts import assemble
from pytheas_core.learning.synthetic.files import invent
from pytheas_core.learning.training import Progress, lessons_from, quiet, stack

# One group in so many is kept aside, and each side needs so many examples.
ASIDE, FEWEST = 4, 5
VARIANTS, EPOCHS, RATE = 9, 4, 4e-3
# Reviewers see only hard files. Invented everyday ones are rehearsed beside them, and others check the result.
REHEARSED, CHECKED = 1000, 300
# The share of the everyday files that the result may do worse on: chance alone moves so many.
TOLERANCE = 0.02


@dataclass(frozen=True)
class Verdict:
    candidate: Model
    takes_over: bool
    # A sentence for the operator.
    reason: str
    learned_from: int
    # On the examples kept aside: the old model, and the candidate.
    before: Score
    after: Score


def is_kept_aside(example: Example) -> bool:
    """By the group's name alone, so that no later round is judged on what an earlier one learned from."""
    return crc32(example.group.encode()) % ASIDE == 0


def improve(model: Model, examples: Sequence[Example], seed: int = 0, progress: Progress = quiet) -> Verdict:
    aside = [example for example in examples if is_kept_aside(example)]
    learned = [example for example in examples if not is_kept_aside(example)]
    if min(len(aside), len(learned)) < FEWEST:
        reason = (
            f"There are {len(learned)} decisions to learn from and {len(aside)} to check against, and each takes "
            f"{FEWEST}. Review more files, from more feeds."
        )
        return Verdict(model, False, reason, 0, Score(), Score())

    model = replace(model, method="decoder")
    candidate = tune(model, learned, seed, progress)
    progress(f"Checking against {len(aside)} decisions kept aside")
    random = Random(f"check {seed}")
    files = (assemble(invent(random)) for _ in range(CHECKED))
    everyday = [Example(grid, tuple(layouts), "") for grid, layouts in files]
    before, after = total(predict(aside, model)), total(predict(aside, candidate))
    if fault := _fault(before, after, 0):
        reason = f"On the decisions kept aside, the new model {fault}."
    elif fault := _fault(total(predict(everyday, model)), total(predict(everyday, candidate)), TOLERANCE * CHECKED):
        reason = f"On everyday files, the new model {fault}."
    else:
        reason = (
            f"Of {after.true} tables kept aside, the new model gets {after.right} right and the old one {before.right}."
        )
    return Verdict(candidate, not fault, reason, len(learned), before, after)


def tune(model: Model, examples: Sequence[Example], seed: int = 0, progress: Progress = quiet) -> Model:
    """Train each network further, then go halfway back, which keeps what it knew. The calibration stays."""
    progress(f"Learning from {len(examples)} decisions")
    # The networks class whole rows, so tables side by side have nothing to teach them.
    stacked = [example for example in examples if not any(layout.columns for layout in example.layouts)]
    studies = study_all(stacked, [0] * len(stacked), VARIANTS, seed)
    lessons = lessons_from(studies, invent_exercises(REHEARSED, seed), model.weights)
    random, networks = np.random.default_rng(seed), []
    for member in range(len(model.decoder.networks["input"])):
        old = {name: values[member] for name, values in model.decoder.networks.items()}
        new = fit(old, lessons, EPOCHS, RATE, random)
        networks.append({name: (old[name] + new[name]) / 2 for name in old})
    history = {**model.history, "decisions": len(examples)}
    # Once a reviewer has found more in a file that looks plain, the networks judge all such files.
    plain = model.plain_confidence * all(study.original.rightly_plain is not False for study in studies)
    decoder = replace(model.decoder, networks=stack(networks))
    return replace(model, decoder=decoder, plain_confidence=plain, history=history)


def _fault(before: Score, after: Score, slack: float) -> str:
    if after.right < before.right - slack:
        return f"gets {after.right} tables right where the old one gets {before.right}"
    wrong, was_wrong = after.passed - after.passed_right, before.passed - before.passed_right
    if wrong > was_wrong + slack:
        return f"passes {wrong} wrong tables where the old one passes {was_wrong}"
    if after.passed_right < before.passed_right - max(slack, TOLERANCE * before.true):
        return f"passes {after.passed_right} right tables where the old one passes {before.passed_right}"
    return ""
