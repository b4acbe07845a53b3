"""Format the results of an evaluation: as text tables for people, and as lines of JSON for programs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from pytheas_core.learning.evaluation import FilePrediction, by_source, calibration_bands
from pytheas_core.learning.scores import DiscoveryScore


def format_report(title: str, predictions: Sequence[FilePrediction]) -> str:
    """Return a table of the scores of each source, and one of the calibration."""
    bands = {f"band {number}": asdict(band) for number, band in enumerate(calibration_bands(predictions), 1)}
    return f"{format_scores(title, by_source(predictions))}\n{format_table('Calibration', bands)}"


def format_scores(title: str, scores: Mapping[str, DiscoveryScore]) -> str:
    """Return a table with one row for each score."""
    return format_table(title, {name: {"files": score.files, **score.percentages()} for name, score in scores.items()})


def format_table(title: str, rows: Mapping[str, Mapping[str, float]]) -> str:
    """Return a blank line, a title, and named rows of numbers in aligned columns."""
    width = max(map(len, rows), default=0)
    columns = next(iter(rows.values()), {})
    lines = ["", title, " " * width + "".join(f"  {column.replace('_', ' ')}" for column in columns)]
    for name, row in rows.items():
        lines.append(f"{name:{width}}" + "".join(f"  {round(row[column], 3):>{len(column)}}" for column in columns))
    return "\n".join(lines)


def write_predictions(predictions: Sequence[FilePrediction], path: Path) -> None:
    """Write one line of JSON for each file, with its tables in the form that labels have."""
    path.write_text("".join(map(_json_line, predictions)), encoding="utf-8")


def _json_line(prediction: FilePrediction) -> str:
    tables = []
    for finding in prediction.findings:
        rows = asdict(finding.layout)
        body = {"first": rows.pop("first"), "last": rows.pop("last")}
        tables.append({**rows, "body": body, "confidence": finding.confidence})
    return json.dumps({"file": prediction.example.name, "tables": tables}) + "\n"
