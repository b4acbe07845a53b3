"""Pytheas as Dagster assets, checks, jobs and sensors.

`pytheas_definitions` builds them all, and `PytheasComponent` does the same from a `defs.yaml`. `assets` has an asset
for each step of `pytheas_core.pipeline`, `feeds` reports each feed's table, and `checks` has the asset checks.
`automation` starts runs, and `graph` reloads the definitions when a feed is new.
"""

from pytheas_dagster.component import PytheasComponent
from pytheas_dagster.definitions import pytheas_definitions
from pytheas_dagster.resource import PytheasResource
from pytheas_dagster.translator import PytheasAsset, PytheasTranslator

__all__ = ["PytheasAsset", "PytheasComponent", "PytheasResource", "PytheasTranslator", "pytheas_definitions"]
