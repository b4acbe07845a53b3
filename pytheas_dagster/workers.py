"""Fan-out through Celery, on the Redis that PYTHEAS_REDIS_URL names: `celery -A pytheas_dagster.workers worker`."""

import os

import dagster as dg
from dagster_celery import celery_executor

from pytheas_dagster.resource import resolve

_REDIS = "PYTHEAS_REDIS_URL"
# Every step is safe to repeat, so it is acknowledged only when done. If its worker dies, another worker takes it.
_SETTINGS = {
    "task_acks_late": True,
    "task_reject_on_worker_lost": True,
    "worker_prefetch_multiplier": 1,
    "broker_transport_options": {
        "visibility_timeout": int(os.environ.get("PYTHEAS_REDELIVER_SECONDS") or 600),
        # Look for such steps every ten seconds, not every hundred.
        "unacked_restore_throttle": 1,
    },
}

executor = celery_executor.configured(
    {"broker": {"env": _REDIS}, "backend": {"env": _REDIS}, "config_source": _SETTINGS}, name="celery"
)


def __getattr__(name: str) -> object:
    """Build `app` on first use, so that only a worker needs the variable to be set when it imports this module."""
    if name != "app":
        raise AttributeError(name)
    from dagster_celery.app import app

    url = resolve(dg.EnvVar(_REDIS))
    app.conf.update(broker_url=url, result_backend=url, **_SETTINGS)
    return app
