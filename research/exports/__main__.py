"""The command that scores generated exports, and records each file's outcome."""

import tempfile
from collections import Counter
from pathlib import Path

import click

from pytheas_core.discovery import load_model
from research.exports.outcomes import damage_outcomes, layout_outcomes

_FILES_PER_SYSTEM = 20


@click.command()
@click.option("--model", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="The model to score.")
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default=Path(__file__).parent,
    help="The folder for layouts.tsv and damage.tsv.  [default: beside this code, so that `git diff` shows changes]",
)
def main(model: Path | None, out: Path) -> None:
    """Score exports in the styles of systems that are kept out of training, whole and damaged."""
    out.mkdir(parents=True, exist_ok=True)
    scored = load_model(model)
    with tempfile.TemporaryDirectory() as folder:
        results = {
            "layouts": list(layout_outcomes(scored, _FILES_PER_SYSTEM)),
            "damage": list(damage_outcomes(scored, Path(folder, "export.csv"))),
        }
    for name, outcomes in results.items():
        (out / f"{name}.tsv").write_text("".join(f"{file}\t{outcome}\n" for file, outcome in outcomes), "utf-8")
        counts = Counter(outcome for _, outcome in outcomes)
        click.echo(f"{name}: {counts['right']} right, {counts['held']} held, {counts['WRONG']} silently wrong")


if __name__ == "__main__":
    main()
