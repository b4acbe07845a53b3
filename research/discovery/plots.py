"""Draw the results of the experiments with matplotlib."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pytheas_core.learning import GATE, CalibrationBand, DiscoveryScore
from research.discovery.sampling import Curve


def plot_calibration(title: str, bands: Sequence[CalibrationBand], path: Path) -> None:
    """Save a plot of the share of tables that are right against their confidence."""
    figure, axes = _figure(title, "Mean confidence", "Share of tables that are right")
    axes.plot([0, 1], [0, 1], color="lightgrey", label="perfect")
    axes.axvline(GATE, color="grey", linestyle=":", label="gate")
    confidences, shares = [band.confidence for band in bands], [band.share_right for band in bands]
    axes.plot(confidences, shares, linewidth=1)
    axes.scatter(confidences, shares, [band.tables / 2 for band in bands], label="measured; area shows tables")
    axes.legend()
    figure.savefig(path)


def plot_ablation(scores: Mapping[str, DiscoveryScore], path: Path) -> None:
    """Save a bar chart of the table F1 that is left as each group of rules is taken away."""
    figure, axes = _figure("The paper's method, as groups of rules are taken away", "Table F1", "")
    axes.barh(list(scores), [score.percentages()["table F1"] for score in scores.values()])
    axes.invert_yaxis()
    figure.savefig(path)


def plot_sampling(curves: Mapping[str, Curve], path: Path) -> None:
    """Save a plot of each strategy's table precision against the number of labelled files."""
    figure, axes = _figure("Which files to label next", "Labelled files", "Table precision")
    for strategy, curve in curves.items():
        axes.plot(list(curve), list(curve.values()), marker="o", label=f"{strategy} sampling")
    axes.legend()
    figure.savefig(path)


def _figure(title: str, across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(6.4, 4.2), layout="constrained")
    return figure, figure.add_subplot(title=title, xlabel=across, ylabel=up)
