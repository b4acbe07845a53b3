"""Labelled grids, made ready to learn from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np

from pytheas_core.discovery.decoder.chain import State, allowed_steps, states_of
from pytheas_core.discovery.decoder.evidence import Evidence
from pytheas_core.discovery.decoder.skipped import ruled_lines
from pytheas_core.discovery.line_classes import LineClass
from pytheas_core.discovery.outline import Outline
from pytheas_core.discovery.plain import plain_layout
from pytheas_core.discovery.scan import scan
from pytheas_core.discovery.signatures import Bools, Ints
from pytheas_core.errors import PytheasError, Refused
from pytheas_core.layout import Layout
from pytheas_core.learning.corpus import load_corpus
from pytheas_core.learning.rule_weights import Tally, count_firings
from pytheas_core.learning.synthetic.drafts import Draft, assemble, drafts_of, lines_of
from pytheas_core.learning.synthetic.files import invent, vary
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.source import read_grids


@dataclass(frozen=True, eq=False)
class Example:
    """A grid and its true layouts."""

    grid: Grid
    layouts: tuple[Layout, ...]
    # Examples of one group share a template, or a feed. A fair test keeps them on one side.
    group: str
    source: str = ""
    name: str = ""


def read_examples(corpus: Path) -> list[Example]:
    examples = []
    for file in load_corpus(corpus):
        try:
            grid = read_grids(file.path)[0]
        except Refused as refusal:
            raise PytheasError(f"Cannot learn from {file.path}: {refusal} Remove it, or its labels.") from refusal
        if any(layout.last > grid.row_count for layout in file.layouts):
            raise PytheasError(f"The labels of {file.path} go past its last row, {grid.row_count}. Correct them.")
        examples.append(Example(grid, file.layouts, file.group, file.source, str(file.path)))
    return examples


@dataclass(frozen=True)
class Exercise:
    evidence: Evidence
    states: Ints
    weight: float
    # Whether `plain_layout` is right about the file, or None if it leaves it to the decoder.
    rightly_plain: bool | None

    @classmethod
    def of(cls, grid: Grid, layouts: Sequence[Layout], weight: float) -> "Exercise":
        odd = scan(grid)
        outline, plain = Outline.of(grid, odd), plain_layout(grid, odd)
        rightly_plain = [plain] == list(layouts) if plain else None
        layouts = [outline.narrow(layout) for layout in layouts]
        repeats = {row for layout in layouts for row in layout.skipped if layout.first < row < layout.last}
        evidence = Evidence.of(outline, repeats | ruled_lines(outline))
        return cls(evidence, states_of(layouts, evidence), weight, rightly_plain)

    @cached_property
    def allowed(self) -> Bools:
        return allowed_steps(self.evidence)

    @cached_property
    def is_possible(self) -> bool:
        """Whether the decoder could give these states. It cannot end a table within a regular run, for one."""
        steps = np.arange(len(self.states)), np.append(State.PROSE, self.states[:-1]), self.states
        return len(self.states) > 0 and bool(self.allowed[steps].all())


@dataclass(frozen=True)
class Study:
    """All that training takes from one example. It depends on no model, so every fold can use it."""

    fold: int
    tally: Tally
    original: Exercise
    variants: list[Exercise]


def study_all(
    examples: Sequence[Example], folds: Sequence[int], variants: int, seed: int, mix: bool = True
) -> list[Study]:
    """With `mix`, variants borrow tables from other examples, but only within their own fold and source."""
    outlines = [Outline.of(example.grid) for example in examples]
    drafts = [
        [draft for draft in drafts_of(example.grid, outline, example.layouts) if lines_of(draft, LineClass.DATA)]
        for example, outline in zip(examples, outlines, strict=True)
    ]
    pools: dict[tuple[int, str], list[Draft]] = {}
    for example, fold, own in zip(examples, folds, drafts, strict=True):
        pools.setdefault((fold, example.source), []).extend(own)
    sizes = Counter(example.group for example in examples)
    studies: list[Study] = []
    for example, fold, outline, own in zip(examples, folds, outlines, drafts, strict=True):
        # Many files of one template teach little more than one.
        weight, others = sizes[example.group] ** -0.5, pools[fold, example.source] if mix else own
        random = Random(f"{seed} {len(studies)}")
        files = (vary(own, others, random) for _ in range(variants if own else 0))
        original = Exercise.of(example.grid, example.layouts, weight)
        studies.append(Study(fold, tally_of(example, outline), original, _exercises(files, weight)))
    return studies


def tally_of(example: Example, outline: Outline) -> Tally:
    return count_firings(outline.rows, [outline.narrow(layout) for layout in example.layouts])


def invent_exercises(count: int, seed: int) -> list[Exercise]:
    random = Random(seed)
    return _exercises((invent(random) for _ in range(count)), 1)


def _exercises(files: Iterable[list[Draft]], weight: float) -> list[Exercise]:
    return [Exercise.of(grid, layouts, weight) for grid, layouts in map(assemble, files)]
