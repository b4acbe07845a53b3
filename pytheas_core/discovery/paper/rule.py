"""Equation 1: a fuzzy rule is an antecedent and a consequent. Its weight is learned, and kept apart from it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from pytheas_core.discovery.arrays import Bools

Subject = TypeVar("Subject")
# The provisional classes: D for data, N for not data.
Consequent = Literal["D", "N"]
# The groups of table 3.
Group = Literal["symbols", "case", "values", "length", "keyword"]


@dataclass(frozen=True)
class FuzzyRule(Generic[Subject]):
    """A named test of cells or lines, and the class that it votes for where the test holds."""

    name: str
    consequent: Consequent
    group: Group
    antecedent: Callable[[Subject], Bools]
