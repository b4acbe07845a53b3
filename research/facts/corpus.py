"""Read a folder of labelled files, and extract the features of each passage as each system sees it."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from pytheas_core.errors import PytheasError, Refused
from pytheas_core.facts import Passage, Prose, prose_of, read_passages
from pytheas_core.facts.features import SCALES, PassageFeatures, extract_features
from pytheas_core.tables.interpret import interpret
from research.facts.linguistic import Tagger, add_linguistic_features

# The truth about one cell: its "row", "column" and "scale", and perhaps its "unit" and "year".
FactLabel = dict[str, Any]


class FactsFile(NamedTuple):
    """A CSV file with its labels, by row and column. The files of one group, such as a company, stay in one fold."""

    path: Path
    group: str
    labels: dict[tuple[int, int], FactLabel]


@dataclass(frozen=True)
class LabelledPassage:
    """A passage that has labelled cells."""

    path: Path
    layout_confidence: float
    # The features that each of TABLE, TEXT and JOINT sees.
    features: dict[str, PassageFeatures]
    # By the cell's index in `Passage.cells`.
    labels: dict[int, FactLabel]


def find_labelled_files(folder: Path) -> list[FactsFile]:
    """Return each NAME.csv in or under a folder that has a NAME.json beside it, with the labels from that file."""
    return [_read_labels(path) for path in sorted(folder.rglob("*.csv")) if path.with_suffix(".json").exists()]


def labelled_passages(file: FactsFile, tagger: Tagger | None = None) -> Iterator[LabelledPassage]:
    """Yield a file's passages that have labelled cells. A refused file has none, so its labels count as missed."""
    try:
        interpretation = interpret(file.path)
    except Refused:
        return
    for table in interpretation.tables:
        grid, reading = table.body.grid, table.reading
        for passage in read_passages(grid, reading, prose_of(grid, reading, interpretation.reading.tables)):
            cell_labels = (file.labels.get((cell.row, cell.column)) for cell in passage.cells)
            if labels := {index: label for index, label in enumerate(cell_labels) if label}:
                views = {"TABLE": replace(passage, prose=Prose()), "TEXT": _without_labels(passage), "JOINT": passage}
                features = {system: extract_features(view) for system, view in views.items()}
                if tagger:
                    features = {system: add_linguistic_features(each, tagger) for system, each in features.items()}
                yield LabelledPassage(file.path, reading.layout_confidence, features, labels)


def _without_labels(passage: Passage) -> Passage:
    """Return a passage with only its prose and its bare numbers."""
    rows = (
        row._replace(
            labels=(), headings=(), cells=tuple(cell._replace(sign="", mark="", header=()) for cell in row.cells)
        )
        for row in passage.rows
    )
    return replace(passage, corner=(), spanning=(), rows=tuple(rows))


def _read_labels(file: Path) -> FactsFile:
    path = file.with_suffix(".json")
    try:
        stored = json.loads(path.read_bytes())
        labels = {(label["row"], label["column"]): label for label in stored["facts"]}
        if unknown := {label["scale"] for label in labels.values()} - {*SCALES, "percent"}:
            raise PytheasError(
                f"{path} has a scale that is not none, percent, thousand, million or billion: {unknown}."
            )
        return FactsFile(file, str(stored.get("group", file)), labels)
    except (ValueError, LookupError, TypeError):
        raise PytheasError(f'{path} must be JSON with "facts", each with a "row", a "column" and a "scale".') from None
