"""Train with generated exports among the synthetic files."""

from functools import cached_property
from random import Random

from pytheas_core.learning import LabelledSequence, Trainer
from pytheas_core.learning.synthetic import assemble
from research.exports.generate import generate_export

EXPORT_FILES = 6_000


class ExportTrainer(Trainer):
    """A trainer whose networks also learn from files in the styles of the training systems."""

    @cached_property
    def synthetic(self) -> list[LabelledSequence]:
        """The usual synthetic files, and the exports."""
        random = Random(self.seed)
        exports = (assemble([generate_export(random)]) for _ in range(EXPORT_FILES))
        return [*super().synthetic, *(LabelledSequence.of(grid, layouts, 1) for grid, layouts in exports)]
