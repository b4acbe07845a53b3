"""Learn from reviewers' decisions. The new model takes over only if it is no worse on decisions kept aside."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from sqlalchemy import delete, select

from pytheas_core.catalog import ACTIVE, Decision, File, LearnedModel, SourceTable, lifecycle, queue
from pytheas_core.discovery import save_model
from pytheas_core.errors import PytheasError
from pytheas_core.feeds import FileRoute
from pytheas_core.learning import FineTuningResult, LabelledGrid, ProgressCallback, improve, no_progress
from pytheas_core.pipeline.rereading import grids_of
from pytheas_core.pipeline.workspace import Workspace

# Every example is held in memory, and a large file teaches no more than a small one.
_MOST_EXAMPLES, _LARGEST_FILE = 1000, 2 << 20


def retrain(workspace: Workspace, seed: int = 0, progress: ProgressCallback = no_progress) -> FineTuningResult:
    """Train a model on the decisions. If it takes over, the files held for their layout are read again."""
    if workspace.settings.model or workspace.settings.method != "decoder":
        raise PytheasError(
            "The settings name a model or method, so a learned model would go unused. Remove that first."
        )
    verdict = improve(workspace.model, list(islice(examples(workspace), _MOST_EXAMPLES)), seed, progress)
    if verdict.takes_over:
        with TemporaryDirectory() as folder:
            save_model(verdict.candidate, path := Path(folder, "model.npz"))
            _take_over(workspace, path.read_bytes())
    return verdict


def use_shipped_model(workspace: Workspace) -> None:
    """Forget the learned model."""
    _take_over(workspace, None)


def examples(workspace: Workspace) -> Iterator[LabelledGrid]:
    """Each sheet or file that a reviewer looked at and settled in full, the latest first."""
    active = Decision.undone_at.is_(None), ~Decision.unseen, Decision.file_key == File.key
    usable = File.state == "gated", ~File.pruned, ACTIVE, File.size <= _LARGEST_FILE
    query = select(File, Decision.part).join(File.tables).join(SourceTable.decision).where(*active, *usable)
    with workspace.catalog.read() as session:
        for file, part in dict.fromkeys(session.execute(query.order_by(Decision.id.desc())).tuples()):
            tables = [table for table in file.tables if table.reading is None or table.reading.part == part]
            readings = [table.reading for table in tables if table.reading]
            # A rejected table may be a real one, and a PDF's tables are not found by this model.
            if any(table.reading and (table.verdict != "accepted" or table.reading.regions) for table in tables):
                continue
            grids = grids_of(workspace, file, tables[0].hints)
            layouts, group = (
                tuple(each.layout for each in readings),
                FileRoute.of(workspace.settings, file.path).family(file.path),
            )
            yield from (LabelledGrid(grid, layouts, group, name=file.path) for grid in grids if grid.part == part)


def _take_over(workspace: Workspace, model: bytes | None) -> None:
    with workspace.catalog.write() as session:
        session.execute(delete(LearnedModel))
        if model:
            session.add(LearnedModel(sha256=hashlib.sha256(model).hexdigest(), data=model))
        for file in {
            table.file for table in session.scalars(queue().where(SourceTable.cause.in_(("layout", "no_table"))))
        }:
            # Rows that are loaded stay as they were read.
            if not file.pruned and all(table.verdict == "held" for table in file.tables):
                lifecycle.rediscover(file)
