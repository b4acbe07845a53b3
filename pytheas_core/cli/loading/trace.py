"""`pytheas trace`: follow a row of the warehouse back to the cells of its file."""

from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from pytheas_core.cli import options
from pytheas_core.cli.output import print_json

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace


@click.command()
@click.argument("load")
@click.argument("row", type=click.IntRange(1, 2**63 - 1))
@options.as_json
@options.with_workspace()
def trace(workspace: "Workspace", load: str, row: int, as_json: bool) -> None:
    """Show the source cells of a row in the warehouse.

    LOAD and ROW are its `_load` and `_row`. The cells come from the stored copy, so the drop may be long gone.
    """
    from rich.console import Console

    from pytheas_core.cli.display import printable
    from pytheas_core.cli.reports import listing
    from pytheas_core.pipeline.reports import trace_row

    found = trace_row(workspace, load, row)
    if as_json:
        print_json(asdict(found))
        return
    where = f"Row {row}" + f" of {found.part}" * bool(found.part) + f", printed on page {found.page}" * bool(found.page)
    for line in (
        found.file,
        f"Version {found.version}, arrived {found.arrived_at:%Y-%m-%d %H:%M} UTC, sha256 {found.sha256[:12]}",
        f"{where}. Table {found.table} is {found.state}, for the feed {found.feed}.",
        found.decision or "It passed without review.",
        *([f"The row was repaired. It came as: {' │ '.join(found.unrepaired)}"] if found.unrepaired else ()),
    ):
        click.echo(printable(line))
    rows = [
        (c.column, c.cell, c.header, c.text, "null" if c.value is None else str(c.value), c.unit) for c in found.cells
    ]
    Console().print("", listing("Column", "Cell", "Header", "In the file", "Loaded", "Unit", rows=rows))
