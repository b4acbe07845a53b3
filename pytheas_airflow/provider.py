"""What Airflow learns of the provider from its entry point."""

from typing import Any


def get_provider_info() -> dict[str, Any]:
    """Return the provider's name, its modules and its type of connection."""

    def module(name: str) -> list[dict[str, Any]]:
        return [{"integration-name": "Pytheas", "python-modules": [f"pytheas_airflow.{name}"]}]

    return {
        "package-name": "airflow-provider-pytheas",
        "name": "Pytheas",
        "description": "Finds the tables in messy files and loads them, with every row accounted for.",
        "hooks": module("hooks"),
        "sensors": module("sensors"),
        "triggers": module("sensors"),
        "connection-types": [{"connection-type": "pytheas", "hook-class-name": "pytheas_airflow.hooks.PytheasHook"}],
    }
