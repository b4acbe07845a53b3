"""`pytheas dbt`: describe the feeds to a dbt project."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli import options
from pytheas_core.errors import PytheasError
from pytheas_core.phrases import counted

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace

_HEADING = "# Written by `pytheas dbt sources`, which replaces this file when it is run again.\n"


@click.group()
def dbt() -> None:
    """Describe the feeds to dbt."""


@dbt.command()
@click.option(
    "--out",
    type=click.Path(allow_dash=True, path_type=Path),
    default="sources.yml",
    show_default=True,
    help="The file to write, its folder, or - to print it.",
)
@click.option("--name", default="pytheas", show_default=True, help="The `name` that starts Dagster's asset keys.")
@options.with_workspace()
def sources(workspace: "Workspace", out: Path, name: str) -> None:
    """Write a sources.yml with each loaded feed's description, columns, freshness and Dagster asset key."""
    import yaml

    from pytheas_core.pipeline.reports import dbt_sources

    content = dbt_sources(workspace, name)
    text = _HEADING + yaml.safe_dump(content, allow_unicode=True, sort_keys=False, width=120)
    if str(out) == "-":
        click.echo(text, nl=False)
        return
    file = out if out.suffix and not out.is_dir() else out / "sources.yml"
    try:
        if file.exists() and (old := file.read_text("utf-8-sig", "replace")) and not old.startswith(_HEADING):
            raise PytheasError(f"{file} was not written by this command, so it is kept. Name another with --out.")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8")
    except OSError as error:
        raise PytheasError(f"Cannot write {file}: {error.strerror}.") from None
    click.echo(f"Wrote {counted(sum(len(source['tables']) for source in content['sources']), 'table')} to {file}.")
