"""A whole code location for the drops that PYTHEAS_DROPS names: `dagster dev -m pytheas_dagster.standalone`."""

import dagster as dg

from pytheas_dagster import pytheas_definitions

defs = pytheas_definitions(dg.EnvVar("PYTHEAS_DROPS"))
