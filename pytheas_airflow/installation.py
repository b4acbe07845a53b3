"""One pipeline's places and settings, as plain data. Nothing here imports Airflow, so a child process can use it.

Airflow parses a DAG file every few seconds, so the pipeline is imported only by the functions that call it.
"""

import hashlib
import os
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytheas_core.errors import PytheasError

if TYPE_CHECKING:
    from pytheas_core.pipeline.reports import FeedMark
    from pytheas_core.pipeline.workspace import Workspace


@dataclass(frozen=True)
class Installation:
    """What a hook has made of its connections. It may hold passwords."""

    drops: list[str] = field(repr=False)
    settings: dict[str, Any] = field(repr=False)
    # The variables that a bucket's client takes its credentials from.
    environment: dict[str, str] = field(repr=False)
    # The home folder where no setting names one, or None if tasks may run on several machines.
    default_home: Path | None

    def workspace(self, **overrides: Any) -> "Workspace":
        """Return the workspace. It sets the `environment`, so call it only in a process that serves one pipeline."""
        from pytheas_core.pipeline.workspace import Workspace
        from pytheas_core.settings import Settings

        os.environ.update(self.environment)
        settings = Settings.load(**self.settings | overrides)
        if "home" not in settings.model_fields_set:
            unset = [name for name in ("catalog", "store", "warehouse") if not getattr(settings, name)]
            if unset and not self.default_home:
                # Each machine would keep a part of the rows in a home folder of its own, and nothing would say so.
                raise PytheasError(
                    f"Tasks may run on other machines, but the {unset[0]} is in this one's home folder. "
                    f"Give the setting `{unset[0]}`, or `home` if there is only one machine."
                )
            settings = Settings.load(**self.settings | overrides | {"home": self.default_home})
        return Workspace(settings, self.drops)

    def is_due(self, name: str, retry_seconds: float) -> bool:
        """Whether there is work for a run. Work that a run has left undone is due again after `retry_seconds`."""
        from pytheas_core.pipeline.announcing import reserve
        from pytheas_core.pipeline.batches import pending_work

        with self.workspace() as workspace:
            pending = pending_work(workspace)
            if not (work := [*pending.work, *pending.unavailable.values(), *unreported_feeds(workspace, name)]):
                return False
            digest = hashlib.sha256(repr(work).encode()).hexdigest()
            return bool(reserve(workspace, f"airflow runs {name}", [digest], timedelta(seconds=retry_seconds)))


def unreported_feeds(workspace: "Workspace", name: str) -> dict[str, "FeedMark"]:
    """Return the feeds that have changed since their asset's last event, each under a key for that change."""
    from pytheas_core.pipeline.announcing import unannounced
    from pytheas_core.pipeline.reports import feed_marks

    feeds = {f"{feed.name} {feed.version}": feed for feed in feed_marks(workspace) if feed.version}
    return {key: feeds[key] for key in sorted(unannounced(workspace, _assets_channel(name), feeds))}


def mark_reported(workspace: "Workspace", name: str, keys: list[str]) -> None:
    """Note that Airflow has stored the events for some keys of `unreported_feeds`."""
    from pytheas_core.pipeline.announcing import reserve

    reserve(workspace, _assets_channel(name), keys)


def _assets_channel(name: str) -> str:
    return f"airflow assets {name}"
