"""`pytheas train`: learn a model from labelled files."""

from pathlib import Path

import click


@click.command()
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The model file to write.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The same seed gives the same model."
)
def train(corpus: Path, out: Path, seed: int) -> None:
    """Learn a model from a folder of labelled files.

    Each NAME.csv in or under CORPUS has a NAME.json beside it, as `pytheas discover --json` prints it. The model
    serves both methods. Use it with `--model`.
    """
    from pytheas_core.discovery.model import save_model
    from pytheas_core.learning.examples import read_examples
    from pytheas_core.learning.training import Trainer

    out.parent.mkdir(parents=True, exist_ok=True)
    model = Trainer(read_examples(corpus), seed, lambda message: click.echo(message, err=True)).model()
    save_model(model, out)
    click.echo(f"Wrote {out}, trained on {model.history['files']} files.")
