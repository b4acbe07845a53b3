"""The four systems of Govindaraju, Zhang and Ré (2013), compared on labelled files that they were not trained on.

TABLE sees no prose, and TEXT only the prose and the bare numbers. MERGE mixes their probabilities. JOINT sees both,
and infers the kinds of neighbouring cells together.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pytheas_core.errors import PytheasError, Refused
from pytheas_core.facts.evidence import Evidence
from pytheas_core.facts.fact import Chances, chances_of, decide
from pytheas_core.facts.graph import Floats
from pytheas_core.facts.linguistic import LINGUISTIC, NER, PARSE, spacy_tagger
from pytheas_core.facts.model import Weights
from pytheas_core.facts.passage import prose_of
from pytheas_core.facts.reader import passages
from pytheas_core.facts.records import fact_json
from pytheas_core.facts.votes import SCALES, Tagger, no_tags
from pytheas_core.learning.fact_weights import Example, fit
from pytheas_core.tables.interpret import interpret

THRESHOLDS = (0.99, 0.9, 0.5)
# The features that each variant of JOINT goes without. Entities and parses rest on parts of speech.
_ABLATIONS = {"JOINT -parse": (PARSE,), "JOINT -NER": (NER,), "JOINT -POS": LINGUISTIC}
_SHUFFLES = 9999

Label = dict[str, Any]


@dataclass
class _Labelled:
    """A passage with labelled cells, as each system sees it."""

    file: int
    evidence: Evidence
    confidence: float
    examples: dict[str, Example]

    @property
    def labels(self) -> dict[int, Label]:
        return self.examples["JOINT"].labels


class Comparison:
    def __init__(self, folder: Path, *, folds: int = 5, linguistic: bool = False, train_on: str | None = None) -> None:
        self._files = sorted(path for path in folder.rglob("*.csv") if path.with_suffix(".json").exists())
        stored = [_labels_of(file) for file in self._files]
        groups, self._labels = [group for group, _ in stored], [labels for _, labels in stored]
        tags = spacy_tagger() if linguistic else no_tags
        self._passages = [each for index in range(len(self._files)) for each in self._read(index, tags)]
        # The fold in which each file is tested. Those of fold -1 never are.
        order = {group: rank % folds for rank, group in enumerate(sorted(set(groups)))}
        self._folds = [
            -(path.relative_to(folder).parts[0] == train_on) if train_on else order[group]
            for path, group in zip(self._files, groups, strict=True)
        ]
        if len({self._folds[each.file] for each in self._passages}) < 2:
            raise PytheasError(
                f"{folder} must hold labelled files to train on and others to test on: NAME.csv beside NAME.json, "
                f"in {f'{train_on} and outside it' if train_on else 'two groups or more'}."
            )
        self._variants = {"JOINT": (), "JOINT -links": ()} | (_ABLATIONS if linguistic else {})
        # For each system and file: the probability of each fact, and whether it is right.
        self._outcomes: dict[str, dict[int, list[tuple[float, bool]]]] = {}
        self._facts: dict[int, list[dict[str, Any]]] = {}
        for fold in sorted(set(self._folds) - {-1}):
            self._test(fold)

    def report(self) -> list[list[str]]:
        """Each system's F1 at each threshold, and the chance of so large a gap from JOINT if the two were as good."""
        rows = [["system", *(f"{name} at {threshold}" for threshold in THRESHOLDS for name in ("F1", "p"))]]
        for system in self._outcomes:
            rows.append([system])
            for threshold in THRESHOLDS:
                counts, joint = self._counts(system, threshold), self._counts("JOINT", threshold)
                chance = "" if system == "JOINT" else f"{randomization_test(counts, joint):.4f}"
                rows[-1] += [f"{100 * f1(counts.sum(0)):.1f}", chance]
        return rows

    def write_predictions(self, path: Path) -> None:
        lines = ({"file": str(self._files[file]), "facts": facts} for file, facts in sorted(self._facts.items()))
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")

    def weights(self) -> Weights:
        return fit([each.examples["JOINT"] for each in self._passages], linked=True)

    def _read(self, file: int, tags: Tagger) -> Iterator[_Labelled]:
        try:
            found = interpret(self._files[file])
        except Refused:
            # Its labels count as missed.
            return
        for table in found.tables:
            grid, reading = table.body.grid, table.reading
            for passage in passages(grid, reading, prose_of(grid, reading, found.reading.tables)):
                wanted = (self._labels[file].get((cell.row, cell.column)) for cell in passage.cells)
                if labels := {place: label for place, label in enumerate(wanted) if label}:
                    views = {"TABLE": passage.table_only(), "TEXT": passage.text_only(), "JOINT": passage}
                    seen = {system: Evidence(view, tags) for system, view in views.items()}
                    examples = {system: Example(each.ballots, each.links(), labels) for system, each in seen.items()}
                    yield _Labelled(file, seen["JOINT"], reading.layout_confidence, examples)

    def _test(self, fold: int) -> None:
        training = [each for each in self._passages if self._folds[each.file] != fold]
        alone = {system: fit([each.examples[system] for each in training]) for system in ("TABLE", "TEXT")}
        share = _best_share(
            [pair for each in training for pair in zip(each.labels.values(), *_apart(alone, each), strict=True)]
        )
        joint = {
            without: fit([each.examples["JOINT"] for each in training], linked=True, without=without)
            for without in set(self._variants.values())
        }
        for each in self._passages:
            if self._folds[each.file] != fold:
                continue
            table, text = _apart(alone, each)
            found = {
                "TABLE": table,
                "TEXT": text,
                "MERGE": [_mixed(*pair, share) for pair in zip(table, text, strict=True)],
            }
            ballots, links, _ = each.examples["JOINT"]
            for system, without in self._variants.items():
                chances = chances_of(joint[without].believe(ballots, None if system == "JOINT -links" else links))
                found[system] = [chances[place] for place in each.labels]
                if system == "JOINT":
                    facts = decide(each.evidence, joint[without], chances, each.confidence)
                    self._facts.setdefault(each.file, []).extend(map(fact_json, facts))
            for system, chances in found.items():
                outcomes = self._outcomes.setdefault(system, {}).setdefault(each.file, [])
                outcomes += map(_outcome, each.labels.values(), chances)

    def _counts(self, system: str, threshold: float) -> Floats:
        """For each tested file: its facts over the threshold that are right, all those facts, and its labels."""
        counts = []
        for file in (file for file, fold in enumerate(self._folds) if fold >= 0):
            kept = [right for probability, right in self._outcomes[system].get(file, ()) if probability > threshold]
            counts.append((sum(kept), len(kept), len(self._labels[file])))
        return np.array(counts, float)


def f1(counts: Floats) -> Any:
    return 2 * counts[..., 0] / (counts[..., 1] + counts[..., 2])


def randomization_test(one: Floats, other: Floats, seed: int = 0) -> float:
    """Chinchor's approximate randomization: how often swapping the two systems' files gives as large a gap in F1."""
    moved = np.random.default_rng(seed).integers(0, 2, (_SHUFFLES, len(one))) @ (other - one)
    gaps = np.abs(f1(one.sum(0) + moved) - f1(other.sum(0) - moved))
    return float((gaps >= abs(f1(one.sum(0)) - f1(other.sum(0))) - 1e-12).sum() + 1) / (_SHUFFLES + 1)


def _labels_of(file: Path) -> tuple[str, dict[tuple[int, int], Label]]:
    path = file.with_suffix(".json")
    try:
        stored = json.loads(path.read_bytes())
        labels = {(label["row"], label["column"]): label for label in stored["facts"]}
        if unknown := {label["scale"] for label in labels.values()} - {*SCALES, "percent"}:
            raise PytheasError(
                f"{path} has a scale that is not none, percent, thousand, million or billion: {unknown}."
            )
        return str(stored.get("group", file)), labels
    except (ValueError, LookupError, TypeError):
        raise PytheasError(f'{path} must be JSON with "facts", each with a "row", a "column" and a "scale".') from None


def _apart(weights: dict[str, Weights], passage: _Labelled) -> Iterator[list[Chances]]:
    """What TABLE and TEXT say of the labelled cells."""
    for system, fitted in weights.items():
        yield chances_of(fitted.believe([passage.examples[system].ballots[place] for place in passage.labels]))


def _mixed(table: Chances, text: Chances, share: float) -> Chances:
    parts = (
        {value: share * one.get(value, 0) + (1 - share) * other.get(value, 0) for value in one | other}
        for one, other in zip(table, text, strict=True)
    )
    return Chances(*parts)


def _best_share(cells: Sequence[tuple[Label, Chances, Chances]]) -> float:
    """The weight of TABLE in MERGE that has the best F1 on the training cells, over all the thresholds."""

    def merit(share: float) -> float:
        chances, right = np.transpose([_outcome(label, _mixed(table, text, share)) for label, table, text in cells])
        kept = chances > np.array(THRESHOLDS)[:, None]
        return float((kept @ right / (kept.sum(1) + len(cells))).sum())

    return max((0.3, 0.5, 0.7, 0.9, 0.98), key=merit)


def _outcome(label: Label, chances: Chances) -> tuple[float, bool]:
    """A fact is all the labelled parts together."""
    probability, right = 1.0, True
    for name, odds in chances._asdict().items():
        if name in label:
            best = max(filter(None, odds), key=odds.__getitem__, default="")
            probability, right = probability * odds[best] * bool(best), right and best == str(label[name])
    return probability, right
