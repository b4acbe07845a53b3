"""`pytheas evaluate`: measure discovery on labelled files."""

from functools import partial
from pathlib import Path

import click


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Score this model as it is, and train nothing. That is fair only on files it did not learn from.",
)
@click.option("--out", type=click.Path(file_okay=False, path_type=Path), help="A folder for each file's predictions.")
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes every random choice.")
def evaluate(corpus: Path, model: Path | None, out: Path | None, seed: int) -> None:
    """Measure discovery on labelled files.

    CORPUS is a folder as `pytheas train` takes it. Without --model, the scores and the calibration come from five-fold
    cross-validation.
    """
    from pytheas_core.discovery import load_model
    from pytheas_core.learning import Trainer, format_report, out_of_fold, predict, read_examples, write_predictions

    if out:
        out.mkdir(parents=True, exist_ok=True)
    examples = read_examples(corpus)
    if model:
        title, name, predictions = model.name, "model", predict(examples, load_model(model))
    else:
        trainer = Trainer(examples, seed, partial(click.echo, err=True))
        title, name, predictions = "Out of fold", "folds", out_of_fold(trainer)
    click.echo(format_report(title, predictions))
    if out:
        write_predictions(predictions, out / f"{name}.jsonl")
