"""One run of the Dagster job, as `through_dagster.py DROPS WAREHOUSE`, with its instance in the current folder."""

import sys

import dagster as dg

from pytheas_dagster import PytheasResource, pytheas_definitions

if __name__ == "__main__":
    drops, warehouse = sys.argv[1:]
    job = pytheas_definitions(drops, resource=PytheasResource(warehouse=warehouse)).resolve_job_def("pytheas_ingest")
    quiet = {"loggers": {"console": {"config": {"log_level": "WARNING"}}}}
    with dg.DagsterInstance.local_temp(".", {"telemetry": {"enabled": False}}) as instance:
        job.execute_in_process(instance=instance, run_config=quiet)
