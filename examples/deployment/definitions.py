"""A code location whose runs fan out to Celery workers. The environment names the drops, the databases and Redis."""

import dagster as dg

from pytheas_dagster import pytheas_definitions
from pytheas_dagster.workers import executor

defs = pytheas_definitions(dg.EnvVar("PYTHEAS_DROPS"), executor=executor)
