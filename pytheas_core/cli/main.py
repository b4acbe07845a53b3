"""The root command. Each subcommand is the function named like its module, and imports its work only when run."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import click

from pytheas_core import cli
from pytheas_core.errors import PytheasError


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in iter_modules(cli.__path__) if module.name in COMMANDS]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = getattr(import_module(f"{cli.__name__}.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PytheasError as error:
            raise click.ClickException(str(error)) from None


COMMANDS = (
    *("discover", "extract", "facts", "ingest", "status", "review", "dev"),
    *("retry", "reprocess", "retract", "restore", "prune", "train", "evaluate"),
)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="pytheas-dagster")
def pytheas() -> None:
    """Find the tables in messy files and load them, with every row accounted for."""
