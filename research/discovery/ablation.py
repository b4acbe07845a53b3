"""Measure what is lost when a source of training files, or a group of the paper's rules, is taken away."""

from collections.abc import Sequence

from pytheas_core.discovery import find_by_paper
from pytheas_core.discovery.outline import Outline
from pytheas_core.errors import PytheasError
from pytheas_core.learning import (
    FOLDS,
    RULE_GROUPS,
    DiscoveryScore,
    FilePrediction,
    LabelledGrid,
    ProgressCallback,
    Trainer,
    firing_counts_of,
    folds_of,
    learn_weights,
    no_progress,
    predict,
    total_score,
)


def out_of_source(trainer: Trainer) -> list[FilePrediction]:
    """Return a prediction for each example, by a model that saw no file of its source or of that source's groups."""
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


def rule_ablation(
    examples: Sequence[LabelledGrid], progress: ProgressCallback = no_progress
) -> dict[str, DiscoveryScore]:
    """Return the paper's method's score out of fold, as one group of rules after another is removed (its figure 12)."""
    folds = folds_of(examples)
    file_counts = [firing_counts_of(example, Outline.of(example.grid)) for example in examples]
    training = [
        [firing_counts for firing_counts, own in zip(file_counts, folds, strict=True) if own != fold]
        for fold in range(FOLDS)
    ]
    scores = {}
    for count, name in enumerate(["all rules", *(f"less {group}" for group in RULE_GROUPS)]):
        progress(f"Running the paper's method: {name}")
        weights = [learn_weights(own, without=RULE_GROUPS[:count]) for own in training]
        pairs = zip(examples, folds, strict=True)
        scores[name] = total_score(
            [FilePrediction(each, find_by_paper(each.grid, weights[fold])) for each, fold in pairs]
        )
    return scores
