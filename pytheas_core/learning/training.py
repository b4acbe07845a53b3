"""Train a model: one network for each fold of the examples.

A network learns from the other folds. Its results on its own fold calibrate the model, and then it learns from all.
"""

from collections.abc import Callable, Collection, Sequence
from functools import cached_property

import numpy as np

from pytheas_core.discovery.decoder.cells import Matrix
from pytheas_core.discovery.decoder.decode import Decoder
from pytheas_core.discovery.decoder.network import Network
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.paper.confidence import Weights
from pytheas_core.errors import PytheasError
from pytheas_core.learning.calibrating import calibrate, outcomes, plain_confidence
from pytheas_core.learning.corpus import folds
from pytheas_core.learning.examples import Example, Exercise, Study, invent_exercises, study_all
from pytheas_core.learning.fitting import Lesson, fit, new_network
from pytheas_core.learning.rule_weights import learn_weights

FOLDS = 5
# Variants of each example, and invented files.
VARIANTS, INVENTED = 24, 9000
EPOCHS, RATE = 2, 8e-3
# Invented files have true labels and no end of variety, so they can be learned more closely.
DROPOUT, INVENTED_DROPOUT = 0.3, 0.15
# An outline of so many lines is slow to learn from, and mostly says the same again.
LONG = 100

Progress = Callable[[str], None]


def quiet(message: str) -> None:
    """The `Progress` that says nothing."""


class Trainer:
    def __init__(self, examples: Sequence[Example], seed: int = 0, progress: Progress = quiet) -> None:
        self.examples, self.seed, self.progress = examples, seed, progress
        self.folds = folds_of(examples)
        self._networks: dict[frozenset[int], Network] = {}

    @cached_property
    def studies(self) -> list[Study]:
        self.progress(f"Making variants of {len(self.examples)} files")
        return study_all(self.examples, self.folds, VARIANTS, self.seed)

    @cached_property
    def invented(self) -> list[Exercise]:
        return invent_exercises(INVENTED, self.seed)

    def model(self, without: Collection[int] = ()) -> Model:
        """A model that owes nothing to the examples with these indices."""
        studies = self._without(without)
        weights = learn_weights(study.tally for study in studies)
        lessons = lessons_from(studies, self.invented, weights)
        networks, found = [], []
        for fold in sorted({study.fold for study in studies}):
            network = self._network(frozenset({*without, *(at for at, own in enumerate(self.folds) if own == fold)}))
            unseen = [study.original for study in studies if study.fold == fold]
            found += [outcome for exercise in unseen for outcome in outcomes(network, weights, exercise)]
            random = np.random.default_rng([self.seed, fold, len(studies)])
            networks.append(fit(network, lessons, 1, RATE / 2, random))
        plain = plain_confidence(each for study in studies for each in (study.original, *study.variants))
        history = {"files": len(studies), "seed": self.seed}
        return Model(weights, Decoder(stack(networks), calibrate(found)), plain, history=history)

    def _network(self, without: frozenset[int]) -> Network:
        # In cross-validation, the network that lacks folds 1 and 2 serves the model for either.
        if without not in self._networks:
            studies = self._without(without)
            self.progress(f"Training network {len(self._networks) + 1} on {len(studies)} files")
            weights = learn_weights(study.tally for study in studies)
            random = np.random.default_rng([self.seed, sum(without)])
            lessons = lessons_from(studies, self.invented, weights)
            self._networks[without] = fit(new_network(lessons, random), lessons, EPOCHS, RATE, random)
        return self._networks[without]

    def _without(self, indices: Collection[int]) -> list[Study]:
        return [study for at, study in enumerate(self.studies) if at not in indices]


def folds_of(examples: Sequence[Example]) -> list[int]:
    if len({example.group for example in examples}) < FOLDS:
        raise PytheasError(f"It takes labelled files of at least {FOLDS} groups to train and test. Label more files.")
    return folds([example.group for example in examples], FOLDS)


def lessons_from(studies: Sequence[Study], invented: Sequence[Exercise], weights: Weights) -> list[Lesson]:
    def lessons(exercises: Sequence[Exercise], dropout: float) -> list[Lesson]:
        possible = (each for each in exercises if each.is_possible)
        return [
            Lesson(each.evidence.matrix(weights), each.allowed, each.states, each.weight, dropout) for each in possible
        ]

    found = lessons(invented, INVENTED_DROPOUT)
    for study in studies:
        # A file as it really is makes up about a third of what is learned from it, unless it is long.
        times = 1 + len(study.variants) // (2 if len(study.original.states) < LONG else 12)
        found += lessons([study.original], DROPOUT) * times + lessons(study.variants, DROPOUT)
    return found


def stack(networks: Sequence[Network]) -> dict[str, Matrix]:
    """At the precision of the model file, so that a saved model is the one that was measured."""
    return {name: np.array([each[name] for each in networks], np.float16).astype(np.float32) for name in networks[0]}
