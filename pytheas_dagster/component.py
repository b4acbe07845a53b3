"""Pytheas from a `defs.yaml`: `dg scaffold defs pytheas_dagster.PytheasComponent NAME`."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import dagster as dg
from dagster.components.utils.translation import TranslationFn, TranslationFnResolver
from pydantic import BaseModel

from pytheas_dagster.definitions import pytheas_definitions
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasAsset, PytheasTranslator


class _Parameters(BaseModel):
    drops: str = "drops"


class _Scaffolder(dg.Scaffolder[_Parameters]):
    @classmethod
    def get_scaffold_params(cls) -> type[_Parameters]:
        return _Parameters

    def scaffold(self, request: dg.ScaffoldRequest[_Parameters]) -> None:
        # Named after its folder, so that a second one does not clash with the first.
        name = request.target_path.name.replace("-", "_")
        dg.scaffold_component(request, {"drops": request.params.drops, "name": name})
        if request.project_root and "://" not in request.params.drops and "{{" not in request.params.drops:
            (request.project_root / Path(request.params.drops).expanduser()).mkdir(parents=True, exist_ok=True)


def _with_variables(context: dg.ResolutionContext, written: Any) -> Any:
    """Fill in the templates of a value, or of each value of a mapping.

    Dagster renders `{{ env.NAME }}` as None where the variable is missing, which would send rows to the default
    warehouse. Such a value becomes a `dg.EnvVar`, so that the project still loads and each tick names the variable.
    """
    if isinstance(written, dict):
        return {key: _with_variables(context, each) for key, each in written.items()}
    value = context.resolve_value(written)
    unset = [name for name in re.findall(r"\benv\.(\w+)", str(written)) if not os.environ.get(name)]
    return dg.EnvVar(unset[0]) if unset and (value == "" or "None" in str(value)) else value


@dg.scaffold_with(_Scaffolder)
@dataclass
class PytheasComponent(dg.Component, dg.Resolvable, PytheasTranslator):
    """Finds the tables in the files of a drop folder or bucket, and loads them into a warehouse.

    The attributes are the arguments of `pytheas_definitions`, and `settings` are those of `pytheas.toml`.
    """

    drops: Annotated[str | dict[str, str], dg.Resolver(_with_variables, inject_before_resolve=False)]
    name: str = "pytheas"
    settings: Annotated[dict[str, Any], dg.Resolver(_with_variables, inject_before_resolve=False)] = field(
        default_factory=dict
    )
    translation: (
        Annotated[TranslationFn[PytheasAsset], TranslationFnResolver[PytheasAsset](lambda data: {"data": data})] | None
    ) = None
    celery: bool = False
    cron: str | None = None
    sensor_seconds: int | None = None
    review_url: str | None = None
    review_hours: float | None = None
    quiet_hours: float | None = None
    webserver_url: str | None = None

    def get_asset_spec(self, data: PytheasAsset) -> dg.AssetSpec:
        """Return the asset's spec, after any `translation` in the YAML."""
        return self.translation(data.spec, data) if self.translation else data.spec

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        """Return the definitions. A relative drop folder is taken from the project's root."""

        def anchored(url: str) -> str:
            is_absolute = isinstance(url, dg.EnvVar) or "://" in url
            return url if is_absolute else str(context.project_root / Path(url).expanduser())

        names = ("cron", "sensor_seconds", "review_url", "review_hours", "quiet_hours", "webserver_url")
        options = {name: value for name in names if (value := getattr(self, name)) is not None}
        if self.celery:
            from pytheas_dagster.workers import executor

            options["executor"] = executor
        drops = self.drops
        return pytheas_definitions(
            anchored(drops) if isinstance(drops, str) else {name: anchored(url) for name, url in drops.items()},
            PytheasResource(**self.settings),
            name=self.name,
            translator=self,
            **options,
        )
