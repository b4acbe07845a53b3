"""Measure discovery on files that the model did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytheas_core.discovery.find import find_by_paper, find_tables
from pytheas_core.discovery.model import Model
from pytheas_core.discovery.outline import Outline
from pytheas_core.errors import PytheasError
from pytheas_core.layout import Finding
from pytheas_core.learning.examples import Example, tally_of
from pytheas_core.learning.rule_weights import RULE_GROUPS, learn_weights
from pytheas_core.learning.scores import Score, shape
from pytheas_core.learning.training import FOLDS, Progress, Trainer, folds_of, quiet

# The edges of the bands of confidence in which calibration is measured.
BANDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1.01)


@dataclass(frozen=True)
class Prediction:
    example: Example
    findings: list[Finding]

    @property
    def score(self) -> Score:
        return Score.of(self.example.layouts, self.findings)


@dataclass(frozen=True)
class Band:
    tables: int
    confidence: float
    share_right: float


def predict(examples: Sequence[Example], model: Model) -> list[Prediction]:
    return [Prediction(example, find_tables(example.grid, model)) for example in examples]


def total(predictions: Sequence[Prediction]) -> Score:
    return Score.total(prediction.score for prediction in predictions)


def by_source(predictions: Sequence[Prediction]) -> dict[str, Score]:
    sources = sorted({prediction.example.source for prediction in predictions})
    scores = {name: total([each for each in predictions if each.example.source == name]) for name in sources}
    return scores | {"all": total(predictions)}


def out_of_fold(trainer: Trainer) -> list[Prediction]:
    """Each fold by a model whose networks, rule weights and calibration come from the other folds."""
    predictions = []
    for fold in range(FOLDS):
        own = [at for at, each in enumerate(trainer.folds) if each == fold]
        predictions += predict([trainer.examples[at] for at in own], trainer.model(without=set(own)))
    return predictions


def out_of_source(trainer: Trainer) -> list[Prediction]:
    """Each source by a model that saw no file of it, nor any that shares a template with one."""
    predictions = []
    for source in sorted({example.source for example in trainer.examples}):
        own = [example for example in trainer.examples if example.source == source]
        groups = {example.group for example in own}
        without = {at for at, example in enumerate(trainer.examples) if example.group in groups}
        if len({fold for at, fold in enumerate(trainer.folds) if at not in without}) < 2:
            raise PytheasError(f"Too few files are left without {source}. Put each source in a folder of its own.")
        trainer.progress(f"Leaving out {source}")
        predictions += predict(own, trainer.model(without))
    return predictions


def ablation(examples: Sequence[Example], progress: Progress = quiet) -> dict[str, Score]:
    """Figure 12 of the paper: its method out of fold, as one group of rules after another is taken away."""
    folds = folds_of(examples)
    tallies = [tally_of(example, Outline.of(example.grid)) for example in examples]
    training = [[tally for tally, own in zip(tallies, folds, strict=True) if own != fold] for fold in range(FOLDS)]
    scores = {}
    for count, name in enumerate(["all rules", *(f"less {group}" for group in RULE_GROUPS)]):
        progress(f"Running the paper's method: {name}")
        weights = [learn_weights(own, without=RULE_GROUPS[:count]) for own in training]
        pairs = zip(examples, folds, strict=True)
        scores[name] = total([Prediction(each, find_by_paper(each.grid, weights[fold])) for each, fold in pairs])
    return scores


def calibration(predictions: Sequence[Prediction]) -> list[Band]:
    outcomes = [
        (finding.confidence, shape(finding.layout) in set(map(shape, prediction.example.layouts)))
        for prediction in predictions
        for finding in prediction.findings
    ]
    bands = ([outcome for outcome in outcomes if low <= outcome[0] < high] for low, high in pairwise(BANDS))
    return [Band(len(band), *(sum(column) / len(band) for column in zip(*band, strict=True))) for band in bands if band]
