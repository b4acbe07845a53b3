"""The command `python -m research.facts`."""

import os
from pathlib import Path

import click

from pytheas_core.errors import PytheasError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Train and compare the models behind `pytheas facts`."""
    # The matrices are small, so more threads would only spin. This must be set before NumPy is imported.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@main.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True, help="A group stays in one fold.")
@click.option("--linguistic", is_flag=True, help="Add spaCy's features, and leave out each type of them in turn.")
@click.option(
    "--train-on", metavar="SUBFOLDER", help="Train on this subfolder and test on the rest, in place of folds."
)
@click.option("--predictions", type=_FILE, help="Write JOINT's held-out facts here, as `pytheas facts --json` would.")
@click.option("--out", type=_FILE, help="Write JOINT's weights here, fitted to every file.")
def compare(
    folder: Path, folds: int, linguistic: bool, train_on: str | None, predictions: Path | None, out: Path | None
) -> None:
    """Compare the systems TABLE, TEXT, MERGE and JOINT on labelled files.

    Each NAME.csv in or under FOLDER has a NAME.json beside it, with its "group" and some of its "facts".
    """
    from research.facts.comparison import SystemComparison

    try:
        comparison = SystemComparison(folder, folds=folds, linguistic=linguistic, train_on=train_on)
    except PytheasError as error:
        raise click.ClickException(str(error)) from None
    click.echo(comparison.report())
    try:
        if predictions:
            comparison.write_predictions(predictions)
        if out:
            comparison.fit_to_all_files().save(out)
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename}: {error.strerror}.") from error


if __name__ == "__main__":
    main()
