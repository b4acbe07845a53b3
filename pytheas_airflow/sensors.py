"""Wait for work without holding a worker's slot. The catalog records which files were seen, so a poll only lists."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import closing
from datetime import timedelta
from operator import methodcaller
from typing import Any

from airflow.sdk import BaseSensorOperator, Context
from airflow.triggers.base import BaseTrigger, TriggerEvent

from pytheas_airflow.hooks import Drops, PytheasHook
from pytheas_core.errors import Unavailable
from pytheas_core.parallel import Workers


class DropSensor(BaseSensorOperator):
    """Succeeds when there are new files, new decisions, unfinished work, or loads that no asset event has reported.

    Args:
        drops: The drop locations, or a `PytheasHook` that has them and the connections.
        name: The `name` of the pipeline that follows.
        retry_seconds: How long work that a run has left undone must wait before it counts again.
        idle_seconds: Succeed after this long in any case, so that a run notices quiet feeds.
        deferrable: Wait in the triggerer, and not in a worker.
    """

    def __init__(
        self,
        *,
        drops: Drops | PytheasHook,
        name: str = "pytheas",
        retry_seconds: float = 900,
        idle_seconds: float | None = None,
        deferrable: bool = True,
        **options: Any,
    ) -> None:
        super().__init__(**{"poke_interval": 15, **options})
        self.hook = drops if isinstance(drops, PytheasHook) else PytheasHook(drops)
        self.name, self.retry_seconds, self.idle_seconds = name, retry_seconds, idle_seconds
        self.deferrable = deferrable

    def poke(self, context: Context) -> bool:
        """Look once."""
        is_due = self.hook.installation().is_due(self.name, self.retry_seconds)
        return is_due or time.time() >= (self._deadline(context) or math.inf)

    def execute(self, context: Context) -> None:
        """Look once, so that a mistake in the settings fails the task, and then hand over to the trigger."""
        if not self.deferrable:
            super().execute(context)
        elif not self.poke(context):
            times = self.poke_interval, self.retry_seconds, self._deadline(context)
            trigger = DropTrigger(self.hook.arguments, self.name, *times)
            self.defer(trigger=trigger, method_name="execute_complete", timeout=timedelta(seconds=self.timeout))

    def execute_complete(self, context: Context, event: str) -> None:
        """Succeed, now that the trigger has fired."""
        self.log.info(event)

    def _deadline(self, context: Context) -> float | None:
        started = context["dag_run"].start_date
        return started.timestamp() + self.idle_seconds if started and self.idle_seconds else None


class DropTrigger(BaseTrigger):
    """The waiting of `DropSensor`."""

    def __init__(
        self, hook: dict[str, Any], name: str, poll_seconds: float, retry_seconds: float, deadline: float | None
    ) -> None:
        super().__init__()  # type: ignore[no-untyped-call]  # Airflow leaves it untyped.
        self.hook, self.name = hook, name
        self.poll_seconds, self.retry_seconds, self.deadline = poll_seconds, retry_seconds, deadline

    def serialize(self) -> tuple[str, dict[str, Any]]:
        """Return what makes this trigger again. It names the connections, and holds none of their secrets."""
        names = ("hook", "name", "poll_seconds", "retry_seconds", "deadline")
        return f"{__name__}.{type(self).__name__}", {name: getattr(self, name) for name in names}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        """Poll in a child process, since the triggerer serves many pipelines and each has credentials of its own."""
        installation = await asyncio.to_thread(PytheasHook(**self.hook).installation)
        poll, event = (
            methodcaller("is_due", self.name, self.retry_seconds),
            "Nothing has come. It is time for the checks.",
        )
        with closing(Workers(1)) as child:
            while time.time() < (self.deadline or math.inf):
                await asyncio.sleep(self.poll_seconds)
                try:
                    if any(await asyncio.to_thread(list, child.map(poll, [installation]))):
                        event = "There is work."
                        break
                except Unavailable as error:
                    self.log.warning(str(error))
        yield TriggerEvent(event)
