"""Compare the four systems of Govindaraju, Zhang and Ré (2013) on labelled files that they were not trained on.

TABLE sees no prose, and TEXT sees only the prose and the bare numbers. MERGE mixes their probabilities. JOINT sees
both, and infers the kinds of neighbouring cells together.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from pytheas_core.errors import PytheasError
from pytheas_core.facts import FactWeights, FlatRecord, build_facts, fact_json
from pytheas_core.facts.inference import Floats, PartProbabilities
from research.facts.corpus import FactLabel, FactsFile, LabelledPassage, find_labelled_files, labelled_passages
from research.facts.linguistic import LINGUISTIC_PREFIXES, NER, PARSE, load_english_tagger
from research.facts.scores import f1, randomization_test, score_fact
from research.facts.training import fit_weights

# F1 is reported for the facts above each of these probabilities.
THRESHOLDS = (0.99, 0.9, 0.5)
# The features that each variant of JOINT goes without. Entities and parses depend on parts of speech.
_ABLATIONS = {"JOINT -parse": (PARSE,), "JOINT -NER": (NER,), "JOINT -POS": LINGUISTIC_PREFIXES}
# The shares of TABLE that are tried for MERGE.
_TABLE_SHARES = (0.3, 0.5, 0.7, 0.9, 0.98)


class SystemComparison:
    """A cross-validation of every system on one folder. Creating it does the training and the testing."""

    def __init__(self, folder: Path, *, folds: int = 5, linguistic: bool = False, train_on: str | None = None) -> None:
        self._files = find_labelled_files(folder)
        tagger = load_english_tagger() if linguistic else None
        self._passages = [passage for file in self._files for passage in labelled_passages(file, tagger)]
        self._fold_by_path = _assign_folds(self._files, folder, folds, train_on)
        if len({self._fold_by_path[passage.path] for passage in self._passages}) < 2:
            raise PytheasError(
                f"{folder} must hold labelled files to train on and others to test on: NAME.csv beside NAME.json, "
                f"in {f'{train_on} and outside it' if train_on else 'two groups or more'}."
            )
        self._variants = {"JOINT": (), "JOINT -links": ()} | (_ABLATIONS if linguistic else {})
        # For each system and file: the probability of each fact, and whether it is right.
        self._scores: dict[str, dict[Path, list[tuple[float, bool]]]] = {}
        self._held_out_facts: dict[Path, list[FlatRecord]] = {}
        for fold in sorted({fold for fold in self._fold_by_path.values() if fold is not None}):
            self._train_and_test(fold)

    def report(self) -> str:
        """Return a table of each system's F1 at each threshold, with the p-value of its gap from JOINT."""
        rows = [["system", *(f"{name} at {threshold}" for threshold in THRESHOLDS for name in ("F1", "p"))]]
        for system in self._scores:
            rows.append([system])
            for threshold in THRESHOLDS:
                counts, joint = self._counts(system, threshold), self._counts("JOINT", threshold)
                p_value = "" if system == "JOINT" else f"{randomization_test(counts, joint):.4f}"
                rows[-1] += [f"{100 * f1(counts.sum(0)):.1f}", p_value]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)

    def write_predictions(self, path: Path) -> None:
        """Write JOINT's held-out facts, with a line of JSON for each file."""
        lines = ({"file": str(file), "facts": facts} for file, facts in sorted(self._held_out_facts.items()))
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")

    def fit_to_all_files(self) -> FactWeights:
        """Return JOINT's weights, fitted to every file."""
        return fit_weights(self._passages, "JOINT", with_links=True)

    def _train_and_test(self, fold: int) -> None:
        """Train every system on the other folds, and score it on this one."""
        training = [passage for passage in self._passages if self._fold_by_path[passage.path] != fold]
        testing = [passage for passage in self._passages if self._fold_by_path[passage.path] == fold]
        separate = {system: fit_weights(training, system) for system in ("TABLE", "TEXT")}
        table_share = _best_table_share(separate, training)
        joint = {
            without: fit_weights(training, "JOINT", with_links=True, without=without)
            for without in set(self._variants.values())
        }
        for passage in testing:
            table, text = _predict_separately(separate, passage)
            merged = [_mix(*pair, table_share) for pair in zip(table, text, strict=True)]
            by_system = {"TABLE": table, "TEXT": text, "MERGE": merged}
            features = passage.features["JOINT"]
            for system, without in self._variants.items():
                predicted = joint[without].predict(features.cells, None if system == "JOINT -links" else features.links)
                by_system[system] = [predicted[index] for index in passage.labels]
                if system == "JOINT":
                    facts = build_facts(features, joint[without], predicted, passage.layout_confidence)
                    self._held_out_facts.setdefault(passage.path, []).extend(map(fact_json, facts))
            for system, predicted in by_system.items():
                scores = self._scores.setdefault(system, {}).setdefault(passage.path, [])
                scores += map(score_fact, passage.labels.values(), predicted)

    def _counts(self, system: str, threshold: float) -> Floats:
        """Return three counts for each tested file: right facts above the threshold, all facts above it, and labels."""
        counts = []
        for file in self._files:
            if self._fold_by_path[file.path] is not None:
                scores = self._scores[system].get(file.path, ())
                kept = [right for probability, right in scores if probability > threshold]
                counts.append((sum(kept), len(kept), len(file.labels)))
        return np.array(counts, float)


def _assign_folds(files: list[FactsFile], folder: Path, folds: int, train_on: str | None) -> dict[Path, int | None]:
    """Return the fold in which each file is tested, or None for a file that is only trained on."""
    if train_on:
        return {file.path: None if file.path.relative_to(folder).parts[0] == train_on else 0 for file in files}
    fold_by_group = {group: rank % folds for rank, group in enumerate(sorted({file.group for file in files}))}
    return {file.path: fold_by_group[file.group] for file in files}


def _predict_separately(weights: dict[str, FactWeights], passage: LabelledPassage) -> list[list[PartProbabilities]]:
    """Return the predictions of TABLE, and then those of TEXT, for a passage's labelled cells."""
    return [
        weights[system].predict([passage.features[system].cells[index] for index in passage.labels])
        for system in ("TABLE", "TEXT")
    ]


def _mix(table: PartProbabilities, text: PartProbabilities, table_share: float) -> PartProbabilities:
    parts = (
        {value: table_share * one.get(value, 0) + (1 - table_share) * other.get(value, 0) for value in one | other}
        for one, other in zip(table, text, strict=True)
    )
    return PartProbabilities(*parts)


def _best_table_share(weights: dict[str, FactWeights], training: Sequence[LabelledPassage]) -> float:
    """Return the share of TABLE in MERGE that has the best F1 on the training cells, summed over the thresholds."""
    cells: list[tuple[FactLabel, PartProbabilities, PartProbabilities]] = []
    for passage in training:
        table, text = _predict_separately(weights, passage)
        cells += zip(passage.labels.values(), table, text, strict=True)

    def total_f1(share: float) -> float:
        probability, right = np.transpose([score_fact(label, _mix(table, text, share)) for label, table, text in cells])
        kept = probability > np.array(THRESHOLDS)[:, None]
        return float((2 * kept @ right / (kept.sum(1) + len(cells))).sum())

    return max(_TABLE_SHARES, key=total_f1)
