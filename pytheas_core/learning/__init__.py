"""Train, fine-tune and evaluate the model that discovery uses.

- `Trainer` trains a model on the examples that `read_examples` reads from a labelled corpus.
- `improve` fine-tunes a model on reviewers' decisions, and tests whether the result should replace it.
- `out_of_fold` and `predict` run models on labelled files, and `format_report` shows their scores.

Training also uses the augmented and generated files of `synthetic`. The other exports are the single steps of training,
which the experiments in `research` combine in their own ways.
"""

from pytheas_core.learning.calibration import calibration_points
from pytheas_core.learning.evaluation import (
    CalibrationBand,
    FilePrediction,
    calibration_bands,
    out_of_fold,
    predict,
    total_score,
)
from pytheas_core.learning.examples import (
    LabelledGrid,
    LabelledSequence,
    PreparedExample,
    firing_counts_of,
    prepare_examples,
    read_examples,
    synthetic_sequences,
)
from pytheas_core.learning.fine_tuning import FineTuningResult, improve
from pytheas_core.learning.fitting import fit, new_network
from pytheas_core.learning.reports import format_report, format_scores, format_table, write_predictions
from pytheas_core.learning.rule_weights import RULE_GROUPS, learn_weights
from pytheas_core.learning.scores import GATE, DiscoveryScore
from pytheas_core.learning.training import (
    EPOCHS,
    FOLDS,
    RATE,
    ProgressCallback,
    Trainer,
    folds_of,
    no_progress,
    training_sequences,
)

__all__ = [
    "EPOCHS",
    "FOLDS",
    "GATE",
    "RATE",
    "RULE_GROUPS",
    "CalibrationBand",
    "DiscoveryScore",
    "FilePrediction",
    "FineTuningResult",
    "LabelledGrid",
    "LabelledSequence",
    "PreparedExample",
    "ProgressCallback",
    "Trainer",
    "calibration_bands",
    "calibration_points",
    "firing_counts_of",
    "fit",
    "folds_of",
    "format_report",
    "format_scores",
    "format_table",
    "improve",
    "learn_weights",
    "new_network",
    "no_progress",
    "out_of_fold",
    "predict",
    "prepare_examples",
    "read_examples",
    "synthetic_sequences",
    "total_score",
    "training_sequences",
    "write_predictions",
]
