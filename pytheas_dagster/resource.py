"""The settings of Pytheas, as a Dagster resource."""

import os
from collections.abc import Iterable
from typing import Any

import dagster as dg

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import Settings


class PytheasResource(dg.ResourceDefinition):
    """Takes any setting of `pytheas.toml`, as a value or a `dg.EnvVar`. The rest come from the environment and file.

    The settings are not Dagster config, which the UI shows and every run stores, because URLs hold passwords.
    """

    def __init__(self, **settings: Any) -> None:
        if unknown := sorted(settings.keys() - Settings.model_fields.keys()):
            raise PytheasError(
                f"There is no setting {unknown[0]}. The settings are {', '.join(Settings.model_fields)}."
            )
        self._settings = settings
        super().__init__(lambda _: self, description="The catalog, store and warehouse of Pytheas.")

    def workspace(self, drops: Iterable[str] = (), **overrides: Any) -> Workspace:
        """Return the workspace that the functions of `pytheas_core.pipeline` take. Use it in a `with` block."""
        settings = {name: resolve(value) for name, value in self._settings.items()} | overrides
        return Workspace(Settings.load(**settings), drops)


def resolve(value: Any) -> Any:
    """Return the value of a `dg.EnvVar`, or any other value unchanged. Raises `Unavailable` if it is not set."""
    # `dg.EnvVar.int` does not return a `dg.EnvVar`, but both have this attribute.
    if not hasattr(value, "env_var_name"):
        return value
    if found := os.environ.get(value.env_var_name):
        return found
    raise Unavailable(f"Set the environment variable {value.env_var_name}, which the Pytheas definitions name.")
