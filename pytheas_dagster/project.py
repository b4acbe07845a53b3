"""What the assets, checks and sensors of one call to `pytheas_definitions` share."""

import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import dagster as dg

from pytheas_core.model import Declaration
from pytheas_core.pipeline.reports import FeedMark, feed_marks
from pytheas_core.pipeline.workspace import Workspace
from pytheas_dagster.resource import PytheasResource, resolve
from pytheas_dagster.translator import Kind, PytheasAsset, PytheasTranslator

log = logging.getLogger(__name__)

_ON_ONE_MACHINE = ("in_process", "multiprocess", "multi_or_in_process_executor")

Feeds = dict[FeedMark, dg.AssetSpec]

# For each step's asset: the asset that it depends on, or None for the drops, and its description.
_STEPS = {
    "discovered_tables": (None, "The tables found in each new file, with their layout, types and confidence."),
    "review_queue": ("discovered_tables", "The tables that wait for a reviewer."),
    "accepted_tables": ("discovered_tables", "The tables that passed the gate, or that a reviewer accepted."),
    "warehouse": ("accepted_tables", "The accepted rows, loaded with their CSVW and ledger entries."),
}


@dataclass(frozen=True, kw_only=True)
class Project:
    """The arguments of one call to `pytheas_definitions`, and the asset specs that follow from them."""

    name: str
    # Each drop location, by the name of its asset.
    drops: Mapping[str, str]
    resource: PytheasResource
    translator: PytheasTranslator
    # The arguments that stand in for settings, where they were given.
    settings: Mapping[str, Any]
    review_within: timedelta
    executor: dg.ExecutorDefinition | None

    @property
    def checks_job(self) -> str:
        """The name of the hourly job."""
        return f"{self.name}_checks"

    def open(self, resource: PytheasResource, **overrides: Any) -> Workspace:
        """Return a workspace that answers for this project's drop locations only."""
        return resource.workspace(map(resolve, self.drops.values()), **{**self.settings, **overrides})

    def workspace(self, context: Any, **overrides: Any) -> Workspace:
        """Return the workspace for an op or a sensor. Raises `dg.Failure` if other machines could not share it."""
        workspace = self.open(getattr(context.resources, self.name), **overrides)
        unset = [name for name in ("catalog", "store", "warehouse") if not getattr(workspace.settings, name)]
        elsewhere = self.executor and self.executor.name not in _ON_ONE_MACHINE
        if unset and elsewhere and "home" not in workspace.settings.model_fields_set:
            # Each machine would keep a part of the rows in a home folder of its own, and nothing would say so.
            raise dg.Failure(
                f"Steps may run on other machines, but the {unset[0]} is in this one's home folder. "
                f"Set PYTHEAS_{unset[0].upper()} on every machine, or PYTHEAS_HOME if there is only one."
            )
        return workspace

    @cached_property
    def specs(self) -> dict[str, dg.AssetSpec]:
        """The assets of the drop locations and of the steps."""
        specs = {name: self._translated("drops", name, "The files of a drop location.", []) for name in self.drops}
        for name, (before, description) in _STEPS.items():
            deps = [specs[before]] if before else list(specs.values())
            specs[name] = self._translated("step", name, description, deps)
        return specs

    def feeds(self, workspace: Workspace) -> Feeds:
        """Return the asset spec of each feed that belongs in the graph now."""
        return {feed: spec for feed, spec in self.all_feeds(workspace).items() if feed.is_active}

    def all_feeds(self, workspace: Workspace) -> Feeds:
        """Return those feeds and the ones whose tables were all rejected, whose checks must not stay failed."""
        taken = {spec.key for spec in self.specs.values()}
        feeds = {}
        marks = feed_marks(workspace, {name: resolve(url) for name, url in self.drops.items()})
        for feed in sorted(marks, key=lambda mark: not mark.is_active):
            deps = [self.specs[name] for name in (*feed.drops, "warehouse")]
            description = (feed.declaration and feed.declaration.description) or f"The warehouse table `{feed.name}`."
            metadata = {"dagster/column_schema": _schema_of(feed.declaration)} if feed.declaration else {}
            spec = self._translated("feed", feed.name, description, deps, metadata=metadata)
            if spec.key in taken:
                # Feeds are named after files, and a duplicate key would stop the code location from loading.
                log.warning("The translator gives %s the key of another asset, so it keeps its own.", feed.name)
                spec = spec.replace_attributes(key=self._key(feed.name))
            taken.add(spec.key)
            feeds[feed] = spec
        return feeds

    def _key(self, name: str) -> dg.AssetKey:
        return dg.AssetKey([self.name, *name.split(".")])

    def _translated(
        self, kind: Kind, name: str, description: str, deps: Iterable[dg.AssetSpec], **more: Any
    ) -> dg.AssetSpec:
        kinds = {"drops": {"csv"}, "step": {"python"}, "feed": {"table"}}[kind]
        spec = dg.AssetSpec(
            self._key(name), deps=deps, description=description, group_name=self.name, kinds=kinds, **more
        )
        return self.translator.get_asset_spec(PytheasAsset(kind, name, spec))


def _schema_of(declaration: Declaration) -> dg.TableSchema:
    """Return a declared table's columns with their rules, which Dagster shows before the first file has come."""
    columns = []
    for column in declaration.columns:
        limits = {"min": column.min, "max": column.max, "one of": ", ".join(column.values)}
        limits |= {} if column.is_label else {"pattern": column.pattern}
        others = [f"{rule} {limit}" for rule, limit in limits.items() if limit]
        rules = dg.TableColumnConstraints(nullable=not column.not_null, unique=column.unique, other=others)
        columns.append(dg.TableColumn(column.name, column.type, column.description or None, rules))
    return dg.TableSchema(columns)
