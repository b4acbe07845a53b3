"""The root command. Subcommands import their work only when they run, so that `--help` is instant."""

import io
import os
import sys
from importlib.util import find_spec
from typing import Any

import click

from pytheas_core.cli.declaring.feeds import feeds
from pytheas_core.cli.declaring.schema import schema
from pytheas_core.cli.files.discover import discover
from pytheas_core.cli.files.extract import extract
from pytheas_core.cli.files.facts import facts
from pytheas_core.cli.loading.dbt import dbt
from pytheas_core.cli.loading.ingest import ingest
from pytheas_core.cli.loading.operations import acknowledge, prune, reprocess, restore, retract, retry
from pytheas_core.cli.loading.status import status
from pytheas_core.cli.loading.trace import trace
from pytheas_core.cli.reviewing.dev import dev
from pytheas_core.cli.reviewing.review import review
from pytheas_core.cli.training.evaluate import evaluate
from pytheas_core.cli.training.train import train
from pytheas_core.errors import PytheasError
from pytheas_core.parallel import reduce_garbage_collection


class RootGroup(click.Group):
    """A group that lists its commands in the order given, and prints a `PytheasError` without a traceback."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return the names of the commands in the order given, where Click would sort them."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the subcommand, and turn a `PytheasError` into a message and exit status 1."""
        try:
            return super().invoke(ctx)
        except PytheasError as error:
            raise click.ClickException(str(error)) from None


def _distribution() -> str:
    """The package that this command was installed with. The one for Airflow has the same core."""
    return "pytheas-dagster" if find_spec("pytheas_dagster") else "airflow-provider-pytheas"


@click.group(
    cls=RootGroup,
    commands=[
        discover,
        extract,
        facts,
        ingest,
        status,
        trace,
        review,
        dev,
        retry,
        reprocess,
        retract,
        restore,
        acknowledge,
        prune,
        schema,
        feeds,
        dbt,
        train,
        evaluate,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name=_distribution())
def pytheas() -> None:
    """Find the tables in messy files and load them, with every row accounted for."""
    # The model's matrices are tiny, so more threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    reduce_garbage_collection()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
