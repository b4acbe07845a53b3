"""Compare the amounts in the prose with the table's numbers: "$13.9 billion" shows that 13,888 is in millions.

The names of the features call such a match an "echo".
"""

from collections.abc import Iterator
from math import log10
from statistics import median
from typing import NamedTuple

from pytheas_core.facts.features.votes import SCALES, Vote
from pytheas_core.facts.passage import NumberCell, Passage
from pytheas_core.facts.text import QuotedAmount, cues_of

_MULTIPLIERS = {"none": 1, "thousand": 1e3, "million": 1e6, "billion": 1e9}
# Each scale is this many powers of ten above the one before it.
_DIGITS_PER_SCALE = 3
# An amount of one digit, such as "$2 billion", would match too many numbers by chance.
_MIN_ROUNDED_VALUE = 10
# An amount may not be more precise than the cell that it matches. This allows for floating-point error in that test.
_PRECISION_TOLERANCE = 0.99
# Values are clipped to this, so that a huge number does not overflow when it is rounded.
_MAX_VALUE = 1e30
# Counts of matching digits and of matches are clipped, so that each feature is common enough to learn a weight for.
_MAX_DIGITS, _MAX_MATCHES = 4, 3
# A filing's table is guessed to be in millions only if its typical number is below this power of ten.
_FILING_MAGNITUDE_LIMIT = 6


class AmountMatch(NamedTuple):
    """An amount in the prose that equals a cell's value after rounding, if the cell has this scale."""

    scale: str
    amount: QuotedAmount
    line: str
    # How many significant digits agree.
    digits: int


class ProseAmounts:
    """The amounts in a passage's prose. `matches` gives the amounts that match each cell."""

    def __init__(self, passage: Passage) -> None:
        lines = passage.prose.above + passage.prose.below
        self._amounts = [(amount, line) for line in lines for amount in cues_of(line).amounts]
        self._filing_quote = next((words["filing"] for line in lines if "filing" in (words := cues_of(line).words)), "")
        # This estimates the median of log10(value), since `adjusted` rounds that down.
        self._table_magnitude = median([cell.value.adjusted() + 0.5 for cell in passage.cells if cell.value] or [0])
        # For a table in millions, "$13.9 billion" is 139 steps of 100. Index the amounts by step and then by count.
        self._by_step: dict[float, dict[int, tuple[str, QuotedAmount, str]]] = {}
        for amount, line in self._amounts:
            if amount.scale not in _MULTIPLIERS:
                continue
            for scale, multiplier in _MULTIPLIERS.items():
                if amount.kind not in ("percent", "per_share") or scale == "none":
                    step = _MULTIPLIERS[amount.scale] / multiplier / 10**amount.decimals
                    count = round(amount.value * 10**amount.decimals)
                    self._by_step.setdefault(step, {})[count] = scale, amount, line
        self.matches = {cell: list(self._match(cell)) for cell in passage.cells} if self._by_step else {}

    def scale_votes(self, kind: str, settled: bool) -> list[Vote]:
        """Return the prose's votes on the scale of all the table's numbers of one kind.

        `settled` is True if a statement or the number's format already suggests a scale. If not, guesses are added.
        """
        votes = []
        matches = [match for found in self.matches.values() for match in found if match.amount.kind == kind]
        for scale in _MULTIPLIERS:
            if by_amount := {match.amount: match for match in matches if match.scale == scale}:
                best = max(by_amount.values(), key=lambda match: match.digits)
                features = (
                    "echo",
                    "echo settled" if settled else "echo unsettled",
                    f"echo of {best.digits} digits",
                    f"echo {min(len(by_amount), _MAX_MATCHES)} times",
                )
                votes.append(Vote(scale, features, best.amount.quote, best.line))
        if kind == "money" and not settled:
            votes += self._guess_money_scale()
        return votes

    def _match(self, cell: NumberCell) -> Iterator[AmountMatch]:
        value = min(abs(float(cell.value)), _MAX_VALUE)
        for step, amounts in self._by_step.items():
            count = round(value / step)
            if count >= _MIN_ROUNDED_VALUE and count in amounts and step >= _PRECISION_TOLERANCE * 10.0**-cell.decimals:
                yield AmountMatch(*amounts[count], min(len(str(count).rstrip("0")), _MAX_DIGITS))

    def _guess_money_scale(self) -> Iterator[Vote]:
        """Yield votes for millions on a page of a filing, and for the scale that best fits the prose's amounts."""
        if self._filing_quote and self._table_magnitude < _FILING_MAGNITUDE_LIMIT:
            yield Vote("million", ("page of a filing",), self._filing_quote)
        amounts = [
            (amount, line)
            for amount, line in self._amounts
            if amount.kind == "money" and amount.value and amount.scale in ("thousand", "million", "billion")
        ]
        if amounts:
            prose_magnitude = median(log10(amount.value * _MULTIPLIERS[amount.scale]) for amount, _ in amounts)
            gap = prose_magnitude - self._table_magnitude
            rank = min(max(round(gap / _DIGITS_PER_SCALE), 0), SCALES.index("billion"))
            features = ("size", f"size off by {round(abs(gap - _DIGITS_PER_SCALE * rank))}")
            amount, line = amounts[0]
            yield Vote(SCALES[rank], features, amount.quote, line)
