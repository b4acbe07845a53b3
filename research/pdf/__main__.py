"""`python -m research.pdf`: train the network of the PDF locator."""

from pathlib import Path

import click
import numpy as np

from pytheas_core.reading.pdf import score
from research.pdf.fitting import fit, generate_examples


@click.command()
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The .npz file to write.")
@click.option("--pages", type=click.IntRange(10), default=700, show_default=True, help="How many pages to generate.")
@click.option("--epochs", type=click.IntRange(1), default=24, show_default=True)
@click.option(
    "--seed", type=click.IntRange(0), default=0, show_default=True, help="The same seed gives the same pages."
)
def train(out: Path, pages: int, epochs: int, seed: int) -> None:
    """Generate pages, fit the network to them, and try it on a tenth as many new ones."""
    out.parent.mkdir(parents=True, exist_ok=True)
    pictures, labels = generate_examples(pages, 2 * seed)
    network = fit(pictures, labels, epochs, seed)
    np.savez_compressed(out, allow_pickle=False, **network)
    new_pictures, new_labels = generate_examples(pages // 10, 2 * seed + 1)
    right = np.mean((score(network, new_pictures) > 0) == new_labels)
    click.echo(
        f"Wrote {out}, trained on {len(labels):,} boxes. It is right on {right:.1%} of {len(new_labels)} others."
    )


if __name__ == "__main__":
    train()
