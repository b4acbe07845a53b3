"""Pytheas as an Airflow provider.

`dags` builds the DAG or the task group, with a task for each step of `pytheas_core.pipeline`. `sensors` waits for
drops, and `hooks` turns Airflow's connections into the `installation` that both work on. `provider` is the entry point.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytheas_airflow.dags import feed_asset, pytheas_dag, pytheas_task_group
    from pytheas_airflow.hooks import PytheasHook
    from pytheas_airflow.sensors import DropSensor

__all__ = ["DropSensor", "PytheasHook", "feed_asset", "pytheas_dag", "pytheas_task_group"]


def __getattr__(name: str) -> object:
    """Import on first use, since Airflow reads the entry point while it is itself being imported."""
    if name not in __all__:
        raise AttributeError(name)
    module = {"DropSensor": "sensors", "PytheasHook": "hooks"}.get(name, "dags")
    return getattr(import_module(f"{__name__}.{module}"), name)
