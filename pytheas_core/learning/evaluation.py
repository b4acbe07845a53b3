"""Measure discovery on files that the model did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytheas_core.discovery import Model, find_tables
from pytheas_core.learning.examples import LabelledGrid
from pytheas_core.learning.scores import DiscoveryScore, boundaries
from pytheas_core.learning.training import FOLDS, Trainer
from pytheas_core.model import Finding

# The edges of the bands of confidence in which calibration is measured.
BANDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 1.01)


@dataclass(frozen=True)
class FilePrediction:
    """A labelled file, and the tables that a model found in it."""

    example: LabelledGrid
    findings: list[Finding]

    @property
    def score(self) -> DiscoveryScore:
        """How well the tables that were found match the labels."""
        return DiscoveryScore.of(self.example.layouts, self.findings)


@dataclass(frozen=True)
class CalibrationBand:
    """The tables in one range of confidence: their number, their mean confidence, and the share that are right."""

    tables: int
    confidence: float
    share_right: float


def predict(examples: Sequence[LabelledGrid], model: Model) -> list[FilePrediction]:
    """Return what a model finds in each example."""
    return [FilePrediction(example, find_tables(example.grid, model)) for example in examples]


def total_score(predictions: Sequence[FilePrediction]) -> DiscoveryScore:
    """Return the score of all the predictions together."""
    return DiscoveryScore.total(prediction.score for prediction in predictions)


def by_source(predictions: Sequence[FilePrediction]) -> dict[str, DiscoveryScore]:
    """Return the score of each source, followed by the total under the name "all"."""
    sources = sorted({prediction.example.source for prediction in predictions})
    scores = {name: total_score([each for each in predictions if each.example.source == name]) for name in sources}
    return scores | {"all": total_score(predictions)}


def out_of_fold(trainer: Trainer) -> list[FilePrediction]:
    """Return a prediction for each example, by a model that learned everything from the other folds."""
    predictions = []
    for fold in range(FOLDS):
        own = [at for at, each in enumerate(trainer.folds) if each == fold]
        predictions += predict([trainer.examples[at] for at in own], trainer.model(without=set(own)))
    return predictions


def calibration_bands(predictions: Sequence[FilePrediction]) -> list[CalibrationBand]:
    """Return each band of confidence that has any tables, from the lowest to the highest."""
    outcomes = [
        (finding.confidence, boundaries(finding.layout) in set(map(boundaries, prediction.example.layouts)))
        for prediction in predictions
        for finding in prediction.findings
    ]
    bands = ([outcome for outcome in outcomes if low <= outcome[0] < high] for low, high in pairwise(BANDS))
    return [
        CalibrationBand(len(band), *(sum(column) / len(band) for column in zip(*band, strict=True)))
        for band in bands
        if band
    ]
