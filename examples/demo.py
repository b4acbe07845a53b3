"""Run the Dagster assets once, in this process, and print what became of each file."""

from rich.console import Console
from sqlalchemy import select

from definitions import defs
from pytheas_core.catalog import File
from pytheas_core.cli.reports import summarise
from pytheas_core.pipeline.reports import file_statuses
from pytheas_core.urls import public
from pytheas_dagster import PytheasResource

if __name__ == "__main__":
    quiet = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}
    run = defs.resolve_job_def("pytheas_ingest").execute_in_process(quiet)
    print(f"Dagster materialised {len(run.get_asset_materialization_events())} assets.\n")
    with PytheasResource().workspace() as workspace, workspace.catalog.read() as session:
        summarise(Console(), file_statuses(workspace, session.scalars(select(File.id)).all()))
        print(f"The warehouse is {public(workspace.settings.url('warehouse'))}.")
