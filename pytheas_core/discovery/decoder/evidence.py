"""All that the decoder knows of an outline: each line's features, and the facts that rule out some layouts."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pytheas_core.discovery.decoder.cells import Cells, Matrix
from pytheas_core.discovery.decoder.features import far, near, own
from pytheas_core.discovery.decoder.sheet import Sheet
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.paper.confidence import Firings, Weights, line_confidence
from pytheas_core.discovery.signatures import Bools, Ints, count_cells

# The place of the paper's two line confidences among the features.
CONFIDENCES_AT = 340
# Files are described together up to this many cells. More would not stay in the processor's cache.
STACK_CELLS = 10_000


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
        return cls.of_each([Sheet.of(outline, without)])[0]

    @classmethod
    def of_each(cls, sheets: Sequence[Sheet]) -> list["Evidence"]:
        """The evidence of a sheet is the same whatever others it comes with."""
        found: dict[int, Evidence] = {}
        for stack in _stacks(sheets):
            found.update(zip(stack, cls._of_stack([sheets[at] for at in stack]), strict=True))
        return [found[at] for at in range(len(sheets))]

    @classmethod
    def _of_stack(cls, sheets: Sequence[Sheet]) -> Iterator["Evidence"]:
        cells = Cells(sheets)
        page, fixed = cells.page, _features(cells)
        after_run, crowded = cells.spans.shift(cells.hidden, 1) > 0, count_cells(page.cells.present) > 2
        has_figures, headings, completes_header = cells.has_figures, cells.headings, cells.completes_header
        for sheet, lines in zip(sheets, cells.spans.slices, strict=True):
            yield cls(
                rows=np.array(sheet.numbers, np.int64),
                fixed=fixed[lines],
                firings=page.firings.part(lines, len(sheet.text.columns)),
                after_run=after_run[lines],
                has_figures=has_figures[lines],
                value_count=page.value_count[lines],
                crowded=crowded[lines],
                merged=cells.merged[lines],
                headings=headings[lines],
                completes_header=completes_header[lines],
                nil_return=sheet.nil_return,
            )

    def __len__(self) -> int:
        return len(self.rows)

    def matrix(self, weights: Weights) -> Matrix:
        """By line and feature."""
        parts = self.fixed[:, :CONFIDENCES_AT], line_confidence(self.firings, weights).T, self.fixed[:, CONFIDENCES_AT:]
        return np.concatenate(parts, axis=1, dtype=np.float32)


def _stacks(sheets: Sequence[Sheet]) -> Iterator[list[int]]:
    """The indices of sheets to describe together. Those of about one width need few empty columns."""
    stack: list[int] = []
    lines = 0
    for at in sorted(range(len(sheets)), key=lambda at: len(sheets[at].text.columns)):
        height, width = len(sheets[at].rows), len(sheets[at].text.columns)
        if stack and (lines + height) * width > STACK_CELLS:
            yield stack
            stack, lines = [], 0
        stack.append(at)
        lines += height
    if stack:
        yield stack


def _features(cells: Cells) -> Matrix:
    if not cells.rows:
        return np.zeros((0, 1), np.float32)
    # In the order that models expect. A new group goes last.
    groups = (
        own.contents(cells),
        own.first_value(cells),
        near.neighbours(cells),
        near.shifted(cells),
        far.in_file(cells),
        far.either_side(cells),
        far.place(cells),
        near.rules(cells),
        own.wording(cells),
        near.over_next(cells),
        own.magnitudes(cells),
    )
    features = [feature.ravel() for group in groups for feature in group]
    return np.concatenate(features, dtype=np.float32).reshape(-1, len(cells.rows)).T.copy()
