"""`pytheas discover`: show the tables in files, and load nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli.output import Json, error_json, file_json, print_json, table_json
from pytheas_core.errors import Refused
from pytheas_core.parallel import each_in_runs

if TYPE_CHECKING:
    from collections.abc import Callable

    from rich.console import Group

    from pytheas_core.discovery.model import Method
    from pytheas_core.tables.interpret import Interpretation
    from pytheas_core.tables.table import Table

_RUN_FILES, _RUN_BYTES = 64, 1 << 21


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
@click.option("--cells", is_flag=True, help="Add each table's source text to the JSON. Implies --json.")
@click.option(
    "--method",
    type=click.Choice(["decoder", "paper"]),
    default="decoder",
    show_default=True,
    help="The learned decoder, or the published fuzzy rules alone.",
)
@click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A model from `pytheas train`, in place of the shipped one.",
)
def discover(files: tuple[str, ...], as_json: bool, cells: bool, method: "Method", model: Path | None) -> None:
    """Show the tables in files, and how sure each one is.

    A file that cannot be read is reported and does not stop the rest. The exit status is then 1.
    """
    from pytheas_core.discovery.model import load_model

    # A bad model is one error, not one for each file.
    load_model(model, method)
    as_json = as_json or cells
    describe = partial(_for_programs, cells=cells) if as_json else _for_people
    failed = False
    results = each_in_runs(partial(_examine, describe, model, method), _runs(files))
    for file, result in zip(files, results, strict=True):
        failed |= isinstance(result, Refused)
        _print(file, result, as_json)
    if failed:
        raise click.exceptions.Exit(1)


def _runs(files: Sequence[str]) -> list[list[str]]:
    """Small files are quicker together. A run is still short work, so that output flows and workers share evenly."""
    runs: list[list[str]] = [[]]
    size = 0
    for file in files:
        if size > _RUN_BYTES or len(runs[-1]) == _RUN_FILES:
            runs.append([])
            size = 0
        runs[-1].append(file)
        # Reading it will say what is wrong.
        with suppress(OSError):
            size += Path(file).stat().st_size
    return runs


def _examine(
    describe: "Callable[[str, Interpretation], Json | Group]",
    model: Path | None,
    method: "Method",
    files: Sequence[str],
) -> "Iterator[Json | Group | Refused]":
    from pytheas_core.discovery.model import load_model
    from pytheas_core.tables.together import interpret_each

    for file, found in zip(files, interpret_each(map(Path, files), load_model(model, method)), strict=True):
        try:
            if isinstance(found, Exception):
                raise found
            yield describe(file, found)
        except Refused as refusal:
            yield refusal
        except OSError as error:
            yield Refused("unreadable", f"Cannot read {file}: {error.strerror}.")


def _for_programs(file: str, found: "Interpretation", cells: bool) -> Json:
    tables = (
        entry for table in found.tables for entry in (_with_cells(table) if cells else [table_json(table.reading)])
    )
    return file_json(file, tables, found.reading)


def _with_cells(table: "Table") -> list[Json]:
    """A PDF's cells are given as printed, so a table that runs over pages has an entry for each."""
    entry, regions = table_json(table.reading), table.reading.regions
    if not regions:
        return [entry | {"cells": table.cells()}]
    entry.pop("continued", None)
    return [
        entry | {"page": region.page, "bbox": region.bbox, "cells": table.place.source.rows(region.first, region.last)}
        for region in regions
    ]


def _for_people(file: str, found: "Interpretation") -> "Group":
    from pytheas_core.cli.display import display

    return display(file, found.reading, found.grids)


def _print(file: str, result: "Json | Group | Refused", as_json: bool) -> None:
    if isinstance(result, dict):
        print_json(result)
    elif as_json and isinstance(result, Refused):
        print_json(error_json(file, result.message, result.cause))
    else:
        from rich.console import Console

        from pytheas_core.cli.display import display_refusal

        Console().print(display_refusal(file, result) if isinstance(result, Refused) else result)
