"""Train a model: one network for each fold of the examples, and a calibration from the fold that each did not see."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pytheas_core.discovery.decoder.chain import allowed_steps, tables_in
from pytheas_core.discovery.decoder.decode import Decoder, signs
from pytheas_core.discovery.decoder.features import Matrix
from pytheas_core.discovery.decoder.network import Network
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.discovery.signatures import Floats
from pytheas_core.learning.corpus import folds
from pytheas_core.learning.examples import Exercise, Study, invent_exercises, read_examples, study_all
from pytheas_core.learning.fitting import Lesson, fit, new_network
from pytheas_core.learning.rule_weights import learn_weights
from pytheas_core.learning.scores import shape

FOLDS = 5
# Variants of each example, and invented files.
VARIANTS, INVENTED = 8, 3000
EPOCHS, RATE = 4, 4e-3

Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """The `Progress` that says nothing."""


@dataclass
class Trainer:
    studies: Sequence[Study]
    invented: Sequence[Exercise]
    seed: int = 0
    progress: Progress = quiet

    def __post_init__(self) -> None:
        self._networks: dict[frozenset[int], Network] = {}

    @classmethod
    def of(cls, corpus: Path, seed: int = 0, progress: Progress = quiet) -> "Trainer":
        examples = read_examples(corpus)
        progress(f"Making variants of {len(examples)} files")
        studies = study_all(examples, folds([example.group for example in examples], FOLDS), VARIANTS, seed)
        return cls(studies, invent_exercises(INVENTED, seed), seed, progress)

    def model(self, without: Collection[int] = ()) -> Model:
        """A model that owes nothing to the folds in `without`."""
        studies = [study for study in self.studies if study.fold not in without]
        weights = learn_weights(study.tally for study in studies)
        networks, outcomes = [], []
        for fold in sorted({study.fold for study in studies}):
            networks.append(self.network(frozenset({*without, fold})))
            decoder = Decoder(stack(networks[-1:]), ())
            unseen = (study.original for study in studies if study.fold == fold and len(study.original.states))
            outcomes += [outcome for exercise in unseen for outcome in _outcomes(decoder, weights, exercise)]
        history = {"files": len(studies), "seed": self.seed}
        return Model(weights, Decoder(stack(networks), calibrate(outcomes)), history=history)

    def network(self, without: frozenset[int]) -> Network:
        # In cross-validation, the network that lacks folds 1 and 2 serves the model for either.
        if without not in self._networks:
            studies = [study for study in self.studies if study.fold not in without]
            self.progress(f"Training network {len(self._networks) + 1} on {len(studies)} files")
            weights = learn_weights(study.tally for study in studies)
            random = np.random.default_rng([self.seed, *sorted(without)])
            lessons = lessons_from(studies, self.invented, weights)
            self._networks[without] = fit(new_network(lessons, random), lessons, EPOCHS, RATE, random)
        return self._networks[without]


def lessons_from(studies: Sequence[Study], invented: Sequence[Exercise], weights: Weights) -> list[Lesson]:
    # A file as it really is counts twice.
    exercises = [each for study in studies for each in (study.original, study.original, *study.variants)]
    return [
        Lesson(each.evidence.matrix(weights), allowed_steps(each.evidence), each.states, each.weight)
        for each in (*exercises, *invented)
        if each.is_possible
    ]


def stack(networks: Sequence[Network]) -> dict[str, Matrix]:
    """At the precision of the model file, so that a saved model is the one that was measured."""
    return {name: np.array([each[name] for each in networks], np.float16).astype(np.float32) for name in networks[0]}


def _outcomes(decoder: Decoder, weights: Weights, exercise: Exercise) -> list[tuple[Floats, bool]]:
    """The signs of each table that is found, and whether it is right."""
    lattice, rows = decoder.lattice(exercise.evidence, weights), exercise.evidence.rows.tolist()
    truth = {shape(layout) for _, layout in tables_in(exercise.states.tolist(), rows)}
    return [
        (signs(lattice.probability(*lattice.claim(lattice.best, lines))), shape(layout) in truth)
        for lines, layout in tables_in(lattice.best, rows)
    ]


def calibrate(outcomes: Sequence[tuple[Floats, bool]]) -> tuple[float, ...]:
    """Logistic regression by Newton's method. Few outcomes leave it near a cautious guess: half the raw log-odds."""
    guess = np.zeros(len(signs(0.5)))
    guess[1] = 0.5
    evidence = np.array([each for each, _ in outcomes]).reshape(-1, len(guess))
    right, found = np.array([each for _, each in outcomes]), guess.copy()
    for _ in range(200):
        expected = 1 / (1 + np.exp(-evidence @ found))
        # A quarter bounds the true curvature, so no step overshoots.
        curvature = evidence.T @ evidence / 4 + 4 * np.eye(len(guess))
        found += np.linalg.solve(curvature, evidence.T @ (right - expected) - 4 * (found - guess))
    return tuple(found.round(4).tolist())
