"""`pytheas discover`: show the tables in files, and load nothing."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli.output import Json, error_json, file_json, print_json, table_json
from pytheas_core.errors import Refused
from pytheas_core.parallel import each

if TYPE_CHECKING:
    from collections.abc import Callable

    from rich.console import Group

    from pytheas_core.discovery import Method
    from pytheas_core.tables import Interpretation, Table


@click.command()
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
@click.option("--cells", is_flag=True, help="Add each table's source text and labels to the JSON. Implies --json.")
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
    from pytheas_core.discovery import load_model

    # A bad model is one error, not one for each file.
    load_model(model, method)
    as_json = as_json or cells
    describe = partial(_as_json, cells=cells) if as_json else _as_display
    failed = False
    results = each(partial(_examine, describe, model, method), files)
    for file, result in zip(files, results, strict=True):
        failed |= isinstance(result, Refused)
        _print(file, result, as_json)
    if failed:
        raise click.exceptions.Exit(1)


def _examine(
    describe: "Callable[[str, Interpretation], Json | Group]", model: Path | None, method: "Method", file: str
) -> "Json | Group | Refused":
    """Return the description of one file, or the refusal if it cannot be read. This may run in a worker process."""
    from pytheas_core.discovery import load_model
    from pytheas_core.tables.interpret import interpret

    try:
        return describe(file, interpret(file, model=load_model(model, method)))
    except Refused as refusal:
        return refusal
    except OSError as error:
        return Refused("unreadable", f"Cannot read {file}: {error.strerror}.")


def _as_json(file: str, found: "Interpretation", cells: bool) -> Json:
    tables = (
        entry for table in found.tables for entry in (_with_cells(table) if cells else [table_json(table.reading)])
    )
    return file_json(file, tables, found.reading)


def _with_cells(table: "Table") -> list[Json]:
    """Return a table's JSON with its source text. A PDF's table has one entry for each page that it is on."""
    entry, regions = table_json(table.reading), table.reading.regions
    entry |= {"column_labels": table.column_labels(), "row_labels": table.row_labels()}
    if not regions:
        return [entry | {"cells": table.cells()}]
    entry.pop("continued", None)
    return [
        entry | {"page": region.page, "bbox": region.bbox, "cells": table.place.source.rows(region.first, region.last)}
        for region in regions
    ]


def _as_display(file: str, found: "Interpretation") -> "Group":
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
