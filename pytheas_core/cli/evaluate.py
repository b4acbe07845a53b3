"""`pytheas evaluate`: measure discovery on labelled files."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.errors import PytheasError

if TYPE_CHECKING:
    from pytheas_core.learning.evaluation import Prediction
    from pytheas_core.learning.scores import Score

EXPERIMENTS = ("folds", "ablation", "sources", "sampling")


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--experiment",
    "experiments",
    type=click.Choice(EXPERIMENTS),
    multiple=True,
    help="What to run; may be repeated.  [default: folds, ablation]",
)
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Score this model as it is, and train nothing. That is fair only on files it did not learn from.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for plots and predictions.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes every random choice.")
def evaluate(corpus: Path, experiments: tuple[str, ...], model: Path | None, out: Path | None, seed: int) -> None:
    """Measure discovery on labelled files.

    CORPUS is a folder as `pytheas train` takes it. The experiments are:

    \b
    folds     scores and calibration, by five-fold cross-validation
    ablation  the paper's method, as groups of rules are taken away
    sources   each folder of files, by a model trained on the others
    sampling  labelling the least certain files first, against labelling at random
    """
    from pytheas_core.discovery.model import load_model
    from pytheas_core.learning import evaluation
    from pytheas_core.learning.examples import read_examples
    from pytheas_core.learning.sampling import learning_curves
    from pytheas_core.learning.training import Trainer

    if model and experiments:
        raise click.UsageError("Experiments train their own models. Give either --model or --experiment.")
    if out:
        if not find_spec("matplotlib"):
            raise PytheasError("Plots need matplotlib. Run `pip install 'pytheas-dagster[train]'`, or leave out --out.")
        from pytheas_core.learning import plots

        out.mkdir(parents=True, exist_ok=True)

    def progress(message: str) -> None:
        click.echo(message, err=True)

    def report(title: str, name: str, predictions: "Sequence[Prediction]") -> None:
        bands = evaluation.calibration(predictions)
        _print_scores(title, evaluation.by_source(predictions))
        _print_table("Calibration", {f"band {number}": asdict(band) for number, band in enumerate(bands, 1)})
        if out:
            (out / f"{name}.jsonl").write_text("".join(map(_json_line, predictions)), encoding="utf-8")
            plots.plot_calibration(title, bands, out / f"{name}-calibration.png")

    examples = read_examples(corpus)
    if model:
        report(model.name, "model", evaluation.predict(examples, load_model(model)))
        return
    experiments = experiments or EXPERIMENTS[:2]
    trainer = Trainer(examples, seed, progress)
    if "folds" in experiments:
        report("Out of fold", "folds", evaluation.out_of_fold(trainer))
    if "ablation" in experiments:
        scores = evaluation.ablation(examples, progress)
        _print_scores("The paper's method, out of fold", scores)
        if out:
            plots.plot_ablation(scores, out / "ablation.png")
    if "sources" in experiments:
        report("Each source left out", "sources", evaluation.out_of_source(trainer))
    if "sampling" in experiments:
        curves = learning_curves(examples, seed, progress)
        rows = {f"{size} files": {name: curves[name][size] for name in curves} for size in curves["random"]}
        _print_table("Table precision by sampling strategy", rows)
        if out:
            plots.plot_sampling(curves, out / "sampling.png")


def _json_line(prediction: "Prediction") -> str:
    tables = []
    for finding in prediction.findings:
        rows = asdict(finding.layout)
        body = {"first": rows.pop("first"), "last": rows.pop("last")}
        tables.append({**rows, "body": body, "confidence": finding.confidence})
    return json.dumps({"file": prediction.example.name, "tables": tables}) + "\n"


def _print_scores(title: str, scores: "Mapping[str, Score]") -> None:
    _print_table(title, {name: {"files": score.files, **score.percentages()} for name, score in scores.items()})


def _print_table(title: str, rows: Mapping[str, Mapping[str, float]]) -> None:
    width = max(map(len, rows), default=0)
    columns = next(iter(rows.values()), {})
    click.echo(f"\n{title}\n{'':{width}}" + "".join(f"  {column.replace('_', ' ')}" for column in columns))
    for name, row in rows.items():
        click.echo(f"{name:{width}}" + "".join(f"  {round(row[column], 3):>{len(column)}}" for column in columns))
