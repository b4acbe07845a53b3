"""All that the decoder knows of an outline: each line's features, and the facts that rule out some layouts."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Matrix, shift
from pytheas_core.discovery.decoder.features import far, near, own
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Firings, Weights, line_confidence
from pytheas_core.discovery.signatures import Bools, Ints, count_cells

# The place of the paper's two line confidences among the features.
CONFIDENCES_AT = 340


@dataclass(frozen=True)
class Evidence:
    # Each line's row in the outline, from 1.
    rows: Ints
    # By line and feature: all that does not depend on the weights of the rules.
    fixed: Matrix
    firings: Firings
    # Lines that follow a hidden run, and so go on with whatever is above it.
    after_run: Bools
    # Lines that would lose figures if they were taken for subheaders.
    has_figures: Bools
    value_count: Ints
    # Lines of three values or more, markers apart.
    crowded: Bools
    merged: Bools
    headings: Bools
    completes_header: Bools
    nil_return: bool

    @classmethod
    def of(cls, outline: Outline, without: Collection[int] = ()) -> "Evidence":
        """`without` names rows to pass over as if they were not in the file."""
        kept = [row for row in range(1, len(outline.rows) + 1) if row not in without]
        cells = Cells.of([outline.rows[row - 1] for row in kept])
        page = cells.page
        rows = np.array(kept, np.int64)[page.rows - 1]
        hidden = outline.hidden[rows - 1]
        # In the order that models expect. A new group goes last.
        groups = (
            own.contents(cells),
            own.first_value(cells),
            near.neighbours(cells),
            near.shifted(cells),
            far.in_file(cells),
            far.either_side(cells),
            far.place(cells, hidden),
            near.rules(cells),
            own.wording(cells),
            near.over_next(cells),
            own.magnitudes(cells),
        )
        fixed = np.zeros((0, 1), np.float32)
        if len(page):
            features = [feature.ravel() for group in groups for feature in group]
            fixed = np.concatenate(features, dtype=np.float32).reshape(-1, len(page)).T
        return cls(
            rows=rows,
            fixed=fixed,
            firings=page.firings,
            after_run=shift(hidden, 1) > 0,
            has_figures=cells.has_figures,
            value_count=page.value_count,
            crowded=count_cells(page.cells.present) > 2,
            merged=cells.merged,
            headings=cells.headings,
            completes_header=cells.completes_header,
            nil_return=cells.nil_return,
        )

    def __len__(self) -> int:
        return len(self.rows)

    def matrix(self, weights: Weights) -> Matrix:
        """By line and feature."""
        parts = self.fixed[:, :CONFIDENCES_AT], line_confidence(self.firings, weights).T, self.fixed[:, CONFIDENCES_AT:]
        # With each line's features side by side, as the network takes them.
        return np.concatenate(parts, axis=1, out=np.empty((len(self), self.fixed.shape[1] + 2), np.float32))
