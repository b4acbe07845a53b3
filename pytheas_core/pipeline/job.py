"""What a worker does with one file. It needs the store and the model, and never the catalog."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pytheas_core.discovery.model import Method, load_model
from pytheas_core.errors import BadHint, Refused, Unavailable
from pytheas_core.hints import Hints
from pytheas_core.pipeline.spool import Spooled, read_and_spool
from pytheas_core.pipeline.store import Store
from pytheas_core.tables.reading import Reading

log = logging.getLogger(__name__)

_CUT_SHORT = "Its copy in the store is cut short, as after a power cut. Drop it again, then run `pytheas retry`."


@dataclass(frozen=True)
class Job:
    file: int
    round: int
    sha256: str
    size: int
    path: str
    hints: Hints


@dataclass(frozen=True)
class Outcome:
    state: Literal["discovered", "refused", "failed"]
    reading: Reading | None = None
    spools: Sequence[Spooled] = ()
    cause: str | None = None
    message: str | None = None


def carry_out(store: Store, model: Path | None, method: Method, job: Job) -> Outcome:
    try:
        if store.size(job.sha256) != job.size:
            return Outcome("failed", cause="fault", message=_CUT_SHORT)
        return Outcome("discovered", *read_and_spool(store, job.sha256, job.path, job.hints, load_model(model, method)))
    except Refused as refusal:
        return Outcome("refused", cause=refusal.cause, message=refusal.message)
    except BadHint as error:
        return Outcome("refused", cause="settings", message=f"{error} Then run `pytheas retry`.")
    except Unavailable:
        raise
    except Exception as error:
        # One file must never stop its batch. It is recorded as failed, and never as having no tables.
        log.exception("Reading %s failed", job.path)
        return failure(f"{type(error).__name__}: {error}")


def failure(what: str) -> Outcome:
    return Outcome("failed", cause="fault", message=f"Reading it failed ({what}). `pytheas retry` tries again.")
