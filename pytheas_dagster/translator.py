"""How the steps and feeds of Pytheas become Dagster assets."""

from dataclasses import dataclass
from typing import Literal

import dagster as dg

Kind = Literal["drops", "step", "feed"]


@dataclass(frozen=True)
class PytheasAsset:
    """What a translator is told of one asset."""

    kind: Kind
    # The name of the drop location or step, or the feed's "schema.table".
    name: str
    # What the asset is unless the translator changes it. Its `deps` are translated already.
    spec: dg.AssetSpec

    @property
    def schema(self) -> str:
        """The part of a feed's name before the dot."""
        return self.name.rpartition(".")[0]

    @property
    def table(self) -> str:
        """The part of a feed's name after the dot."""
        return self.name.rpartition(".")[2]


class PytheasTranslator:
    """Decides each asset's spec. Subclass it, and pass an instance to `pytheas_definitions`."""

    def get_asset_spec(self, data: PytheasAsset) -> dg.AssetSpec:
        """Override this to change an asset's key, group, owners, tags or anything else."""
        return data.spec
