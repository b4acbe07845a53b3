"""`pytheas train`: learn a model from labelled files, or improve one from reviewers' decisions."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli.options import with_workspace

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace


@click.command()
@click.argument("corpus", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="The model file to write from CORPUS.")
@click.option("--from-reviews", is_flag=True, help="Improve the model in use from reviewers' decisions.")
@click.option("--reset", is_flag=True, help="Go back to the shipped model.")
@click.option(
    "--home",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder of the catalog, for --from-reviews and --reset.  [default: .pytheas]",
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True, help="Fixes every random choice.")
def train(corpus: Path | None, out: Path | None, from_reviews: bool, reset: bool, home: Path | None, seed: int) -> None:
    """Learn a model from labelled files, or from reviews.

    Each NAME.csv in or under CORPUS has a NAME.json beside it, as `pytheas discover --json` prints it. The model
    serves both methods. Use it with `--model`.

    A model from --from-reviews takes over only if it is no worse on decisions kept aside.
    """
    if [corpus is not None, from_reviews, reset].count(True) != 1 or (corpus is None) != (out is None):
        raise click.UsageError("Give one of: CORPUS with --out, --from-reviews, or --reset.")
    if corpus and out:
        _from_corpus(corpus, out, seed)
    else:
        _in_workspace(home=home, warehouse=None, reset=reset, seed=seed)


def _from_corpus(corpus: Path, out: Path, seed: int) -> None:
    from pytheas_core.discovery import save_model
    from pytheas_core.learning import Trainer, read_examples

    out.parent.mkdir(parents=True, exist_ok=True)
    model = Trainer(read_examples(corpus), seed, _progress).model()
    save_model(model, out)
    click.echo(f"Wrote {out}, trained on {model.history['files']} files.")


@with_workspace()
def _in_workspace(workspace: "Workspace", reset: bool, seed: int) -> None:
    from pytheas_core.pipeline.decisions import retrain, use_shipped_model

    if reset:
        use_shipped_model(workspace)
        click.echo("The shipped model is in use, unless the settings name another.")
    else:
        result = retrain(workspace, seed, _progress)
        click.echo(f"{result.reason} {'It takes over.' if result.takes_over else 'The model in use stays.'}")


def _progress(message: str) -> None:
    click.echo(message, err=True)
