"""What the assets, checks and sensors of one call to `pytheas_definitions` share."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import dagster as dg

from pytheas_core.pipeline.workspace import Workspace
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasAsset, PytheasTranslator

# Each step's asset after the drops: the one that it follows, and what it is.
_STEPS = {
    "discovered_tables": (None, "The tables found in each new file, with their layout, types and confidence."),
    "review_queue": ("discovered_tables", "The tables that wait for a reviewer."),
    "accepted_tables": ("discovered_tables", "The tables that passed the gate, or that a reviewer accepted."),
    "warehouse": ("accepted_tables", "The accepted rows, loaded with their CSVW and ledger entries."),
}


@dataclass(frozen=True, kw_only=True)
class Project:
    name: str
    # Each drop location, by the name of its asset.
    drops: Mapping[str, str]
    resource: PytheasResource
    translator: PytheasTranslator
    review_url: str
    # An executor shares the batches out, so each takes one core.
    fans_out: bool

    def workspace(self, context: Any, **overrides: Any) -> Workspace:
        resource: PytheasResource = getattr(context.resources, self.name)
        return resource.workspace(**overrides)

    @cached_property
    def specs(self) -> dict[str, dg.AssetSpec]:
        """The assets of the drop locations and of the steps."""
        specs = {name: self._spec("drops", name, "The files of a drop location.", []) for name in self.drops}
        for name, (before, description) in _STEPS.items():
            deps = [specs[before]] if before else list(specs.values())
            specs[name] = self._spec("step", name, description, deps)
        return specs

    def _spec(
        self, kind: Literal["drops", "step"], name: str, description: str, deps: Iterable[dg.AssetSpec]
    ) -> dg.AssetSpec:
        spec = dg.AssetSpec([self.name, name], deps=deps, description=description, group_name=self.name)
        return self.translator.get_asset_spec(PytheasAsset(kind, name, spec))
