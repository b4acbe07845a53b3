"""Interpret many files. The small ones are searched for tables together, which is quicker than one by one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeVar

from pytheas_core.discovery.find import find_in_each
from pytheas_core.discovery.model import Model
from pytheas_core.errors import Refused
from pytheas_core.hints import NO_HINTS
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MIB
from pytheas_core.reading.source import read_grids
from pytheas_core.tables.interpret import Interpretation, interpret_grids

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Outcome = Interpretation | Refused | OSError

# Small files wait for one another until their cells take this much memory.
MOST_BYTES = 4 * MIB


class _Small(NamedTuple):
    name: str
    grid: Grid


def interpret_each(paths: Iterable[Path], model: Model) -> Iterator[Outcome]:
    """What `interpret` gives or raises for each file, with no hints."""
    waiting: list[_Small] = []
    size = 0
    for path in paths:
        read = _attempt(read_grids, path)
        small = read[0] if isinstance(read, list) and _is_small(read) else None
        if small:
            waiting.append(_Small(path.name, small))
            size += small.chunks[0].coded.get_total_buffer_size()
        if not small or size > MOST_BYTES:
            yield from _interpret(waiting, model)
            waiting, size = [], 0
        if not small:
            yield _attempt(interpret_grids, read, NO_HINTS, path.name, model) if isinstance(read, list) else read
    yield from _interpret(waiting, model)


def _is_small(grids: Sequence[Grid]) -> bool:
    """One block of delimited text. Anything else takes too long for the wait to pay."""
    return len(grids) == 1 and grids[0].dialect is not None and len(grids[0].chunks) == 1


def _interpret(files: Sequence[_Small], model: Model) -> Iterator[Outcome]:
    for (name, grid), found in zip(files, find_in_each([file.grid for file in files], model), strict=True):
        yield _attempt(interpret_grids, [grid], NO_HINTS, name, model, {grid.part: found})


def _attempt(
    work: Callable[Arguments, Result], *arguments: Arguments.args, **named: Arguments.kwargs
) -> Result | Refused | OSError:
    try:
        return work(*arguments, **named)
    except (Refused, OSError) as failure:
        return failure
