"""The catalog's tables. A change here needs a migration.

The facts are what arrived (`Drop`, `File`), how each table was read into its feed, and what people decided
(`Decision`). The columns that are marked as the plan's are a cache: planning again gives them back.
"""

import hashlib
from datetime import datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import BigInteger, Double, ForeignKey, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from pytheas_core.catalog.types import Json, SafeText, UtcDateTime, adapter, now
from pytheas_core.feeds import FileRoute
from pytheas_core.feeds.planning import CarriedColumns, OutcomeState, Policy
from pytheas_core.feeds.rows import RowProfile
from pytheas_core.feeds.schema import TableSchema
from pytheas_core.feeds.templates import Action, TableDecision
from pytheas_core.model import NO_HINTS, Hints, Layout, Reading, TableReading
from pytheas_core.settings import Mode

FileState = Literal["registered", "discovered", "gated", "refused", "failed"]
GateState = Literal["held", "accepted", "rejected"]
TableState = Literal["held", "accepted", "loaded", "rejected", "replaced", "retracted"]
# "extend": plan the new tables. "retry": the held ones too. "replay": all of them, from the first.
PlanningNeed = Literal["extend", "retry", "replay"]
Scope = Literal["table", "layout", "feed"]
# The turn of a table that fits its feed, until the planner gives it a real one.
NEXT_TURN = 0
# SQLite reads through a row's long columns to reach those after them.
_LAST = 1


class Base(DeclarativeBase):
    """The base of every table of the catalog."""

    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: SafeText,
        **dict.fromkeys((FileState, GateState, OutcomeState, PlanningNeed, Action, Scope, Mode), Text),
        float: Double,
        datetime: UtcDateTime,
    }


class Drop(Base):
    """A path in a drop location, as it was last seen. A pass skips it while its stamp stays the same."""

    __tablename__ = "drops"

    id: Mapped[int] = mapped_column(primary_key=True)
    url: Mapped[str] = mapped_column(unique=True)
    # The drop location, and the path under it.
    source: Mapped[str] = mapped_column(index=True)
    path: Mapped[str] = mapped_column(index=True)
    stamp: Mapped[str]
    sha256: Mapped[str] = mapped_column(index=True)

    versions: Mapped[list["File"]] = relationship(back_populates="drop", order_by="File.id")


class File(Base):
    """One version of a drop. Ids give the order of arrival. Only `catalog.lifecycle` changes its state."""

    __tablename__ = "files"

    id: Mapped[int] = mapped_column(primary_key=True)
    drop_id: Mapped[int] = mapped_column(ForeignKey("drops.id"), index=True)
    # Names these bytes at this place, in decisions and in the warehouse's ledger.
    key: Mapped[str] = mapped_column(index=True)
    # The path that it arrived under, which a later move does not change.
    path: Mapped[str] = mapped_column(index=True)
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    arrived_at: Mapped[datetime] = mapped_column(default=now)
    # For a new reading that `reprocess` asked for: the place, in the order of arrival, of the version that it rereads.
    rereads: Mapped[int | None]

    state: Mapped[FileState] = mapped_column(default="registered", index=True)
    # Counts the times that it was sent back, so that a slow worker's result is not taken for new.
    round: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str | None]
    message: Mapped[str | None]
    # The settings that it was discovered under. Release 0.3.1 did not keep them.
    route: Mapped[FileRoute | None] = mapped_column(Json(FileRoute))
    # Its reading before the feed had its say, a digest of the hints that gave it, and each table's staged rows.
    reading: Mapped[Reading | None] = mapped_column(Json(Reading), deferred=True, sort_order=_LAST)
    reading_key: Mapped[str | None]
    staged_ids: Mapped[tuple[str, ...]] = mapped_column("spools", Json(tuple[str, ...]), default=())

    retracted: Mapped[bool] = mapped_column(default=False)
    pruned: Mapped[bool] = mapped_column(default=False)
    # A new reading has taken over from it for good.
    obsolete: Mapped[bool] = mapped_column(default=False)
    # The plan's: the place that it took from a version that it corrects, and whether a later version stands in its own.
    corrects: Mapped[int | None] = mapped_column(index=True)
    replaced: Mapped[bool] = mapped_column(default=False)

    drop: Mapped[Drop] = relationship(back_populates="versions")
    tables: Mapped[list["SourceTable"]] = relationship(
        back_populates="file", order_by="SourceTable.number", cascade="all, delete-orphan"
    )

    @property
    def place(self) -> int:
        """Its place in the order of arrival. A correction keeps the place of the file that it corrects."""
        return self.corrects or self.rereads or self.id


class JobResult(Base):
    """What a worker found when it read a file again, kept so that the gate itself never parses."""

    __tablename__ = "job_results"

    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"), primary_key=True)
    # A digest of what the worker was asked, and its answer as JSON.
    key: Mapped[str] = mapped_column(primary_key=True)
    result: Mapped[str]


class StagedRows(Base):
    """A table's typed rows in the store, named by their content. The fields are those of `StagedTable`."""

    __tablename__ = "spools"

    id: Mapped[str] = mapped_column(primary_key=True)
    row_count: Mapped[int] = mapped_column(BigInteger, default=0)
    # None for rows that release 0.3.1 staged, until the planner needs it.
    profile: Mapped[RowProfile | None] = mapped_column(Json(RowProfile))
    first_date: Mapped[float] = mapped_column(default=0)
    last_date: Mapped[float] = mapped_column(default=0)
    lowest_number: Mapped[float] = mapped_column(default=0)
    highest_number: Mapped[float] = mapped_column(default=0)
    exported: Mapped[float | None]
    # That release's fingerprints, which are all that is left to compare of the files that it pruned.
    old_fingerprints: Mapped[bytes] = mapped_column("fingerprints", default=b"", deferred=True)


class VectorChunk(Base):
    """A stretch of one `Vector`, as little-endian 64-bit numbers. It outlives the staged rows."""

    __tablename__ = "vector_chunks"

    staged_id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    data: Mapped[bytes]


class Feed(Base):
    """A warehouse table and the files that keep arriving for it."""

    __tablename__ = "feeds"

    id: Mapped[int] = mapped_column(primary_key=True)
    # "schema.table". Feeds that were kept apart although their files are named alike share a family.
    name: Mapped[str] = mapped_column(unique=True)
    family: Mapped[str] = mapped_column(index=True)
    # The names whose warehouse tables are to be dropped, and the feed that takes its tables if it was merged.
    former_names: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())
    merged_into_id: Mapped[int | None]
    # The policy that a route last named for it.
    route_policy: Mapped[Policy | None] = mapped_column(Json(Policy))
    # The plan's: the policy that its next file will meet.
    mode: Mapped[Mode] = mapped_column(default="append")
    key: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())
    # How much must be planned before it can be loaded, if its facts have changed.
    planning_need: Mapped[PlanningNeed | None]
    # It has loads of release 0.3.1 that today's checks have not looked at.
    needs_audit: Mapped[bool] = mapped_column(default=False)

    # A new token whenever what the table should hold changes, and the last one that was loaded.
    revision: Mapped[str | None]
    loaded_revision: Mapped[str | None]
    row_count: Mapped[int] = mapped_column(BigInteger, default=0)
    # What went wrong in the last load.
    error: Mapped[str | None]
    # When a load last changed its table.
    loaded_at: Mapped[datetime | None]
    # Its rows in the table and by the ledger, if they were counted since the last load.
    counted_rows: Mapped[int | None] = mapped_column(BigInteger)
    ledger_rows: Mapped[int | None] = mapped_column(BigInteger)
    # Who last said that the changes to its columns so far are expected, and when.
    acknowledged_by: Mapped[str | None]
    acknowledged_at: Mapped[datetime | None]


class Revision(Base):
    """Every revision that this catalog has given a feed. A warehouse table at any other belongs to another catalog."""

    __tablename__ = "revisions"

    token: Mapped[str] = mapped_column(primary_key=True)


class SourceTable(Base):
    """A table of a file, as the gate left it. A file with text but no table is held as number 0, with no reading."""

    __tablename__ = "tables"
    __table_args__ = (UniqueConstraint("file_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    number: Mapped[int]
    feed_id: Mapped[int] = mapped_column(ForeignKey("feeds.id"), index=True)
    # The feed that it was sent to, if that one was merged into this.
    chosen_feed_id: Mapped[int | None]
    # Rises with each decision or new reading, so that nobody decides on what they have not seen.
    version: Mapped[int] = mapped_column(default=0)

    verdict: Mapped[GateState] = mapped_column(index=True)
    # Why it is held, as a doubt's kind or "layout" or "no_table", and as a sentence.
    cause: Mapped[str | None]
    reason: Mapped[str | None]
    # The first answer to the planner's question is clearly the likeliest.
    has_clear_answer: Mapped[bool] = mapped_column(default=False)
    # How its columns differ from the feed's, where that loses nothing.
    notices: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())
    confidence: Mapped[float]
    # The same for tables of one layout.
    layout_key: Mapped[str] = mapped_column(index=True)
    decision_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), index=True)
    # Its reading leans on what the feed had learned, and whether something that it leans on has since changed.
    guided: Mapped[bool] = mapped_column(default=False)
    stale: Mapped[bool] = mapped_column(default=False)

    # The reading, with the feed's doubts after its own, and the hints that give it.
    reading: Mapped[TableReading | None] = mapped_column(
        Json(TableReading), deferred=True, deferred_group="reading", sort_order=_LAST
    )
    hints: Mapped[Hints] = mapped_column(
        Json(Hints), default=NO_HINTS, deferred=True, deferred_group="reading", sort_order=_LAST
    )
    shape: Mapped[TableSchema | None] = mapped_column(Json(TableSchema), deferred=True, sort_order=_LAST)
    # A digest of the shape, since most tables of a feed have one of a few.
    shape_key: Mapped[str | None]
    staged_id: Mapped[str | None] = mapped_column("spool_id", ForeignKey("spools.id"), index=True)
    # Its `_load` in the warehouse, and since when it is there.
    load: Mapped[str | None] = mapped_column(index=True)
    loaded_at: Mapped[datetime | None]

    # The fields of its `Delivery`. It has a turn while it fits its feed.
    part: Mapped[str] = mapped_column(default="")
    period: Mapped[str | None]
    turn: Mapped[int | None] = mapped_column(index=True)
    answers: Mapped[dict[str, str] | None] = mapped_column(Json(dict[str, str]))
    assumed: Mapped[dict[str, str] | None] = mapped_column(Json(dict[str, str]))

    # The plan's: its `Outcome`. `omitted` has a bit for each staged row, and `row_count` counts the others.
    outcome: Mapped[OutcomeState | None]
    omitted: Mapped[bytes] = mapped_column(default=b"")
    row_count: Mapped[int] = mapped_column(BigInteger, default=0)
    carried: Mapped[tuple[CarriedColumns, ...] | None] = mapped_column(Json(tuple[CarriedColumns, ...]))
    unasked: Mapped[str | None]
    # A digest of `carried` and `omitted`, by which the ledger tells whether the load is up to date.
    selection: Mapped[str | None]

    file: Mapped[File] = relationship(back_populates="tables")
    feed: Mapped[Feed] = relationship()
    decision: Mapped["Decision | None"] = relationship()

    def set_shape(self, shape: TableSchema) -> None:
        """Set `shape` and its digest."""
        self.shape, self.shape_key = shape, hashlib.sha256(adapter(TableSchema).dump_json(shape)).hexdigest()[:16]

    @property
    def state(self) -> TableState:
        """The one word that users see for the table."""
        if self.file.retracted:
            return "retracted"
        if self.verdict != "rejected" and (self.file.replaced or self.outcome in ("superseded", "corrected")):
            return "replaced"
        return "loaded" if self.verdict == "accepted" and self.loaded_at else self.verdict


class Decision(Base):
    """What a person decided. It is never deleted: undoing it is recorded too."""

    __tablename__ = "decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    # One action on several tables has a row for each. They all carry the first one's id here, and are undone together.
    group_id: Mapped[int | None] = mapped_column(index=True)
    action: Mapped[Action]
    who: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    # The decision in words, and how far it reaches.
    summary: Mapped[str]
    scope: Mapped[Scope] = mapped_column(default="table")
    undone_by: Mapped[str | None]
    undone_at: Mapped[datetime | None]

    file_key: Mapped[str] = mapped_column(index=True)
    feed_id: Mapped[int | None] = mapped_column(ForeignKey("feeds.id"), index=True)
    # Added to the hints of the file, and to those of the feed's tables. Its answers to the planner hold from `turn` on.
    file_hints: Mapped[Hints] = mapped_column(Json(Hints), default=NO_HINTS)
    feed_hints: Mapped[Hints] = mapped_column(Json(Hints), default=NO_HINTS)
    turn: Mapped[int] = mapped_column(default=0)

    # The table that it is about. Its number may change when the file is read again, so it goes by rows.
    part: Mapped[str] = mapped_column(default="")
    layout: Mapped[Layout | None] = mapped_column(Json(Layout))
    # A correction pins every layout of its part. These it left as they were, so they keep their own confidence.
    untouched: Mapped[tuple[tuple[Layout, float], ...]] = mapped_column(
        Json(tuple[tuple[Layout, float], ...]), default=()
    )
    # Its `LayoutTemplate` for other files of the same layout, as JSON, and the family of feeds that those go to.
    template: Mapped[str | None] = mapped_column("memo")
    family: Mapped[str | None] = mapped_column(index=True)
    # The name that a renamed feed had.
    moved_from: Mapped[str | None] = mapped_column(index=True)
    # Made in bulk, on a table that nobody looked at, so no model learns from it.
    unseen: Mapped[bool] = mapped_column(default=False)

    @property
    def label(self) -> str:
        """The decision as the ledger and the CSVW name it."""
        return f"Decision {self.id} by {self.who} on {self.made_at:%Y-%m-%d}: {self.summary}"

    @property
    def on_its_file(self) -> TableDecision:
        """What it says of the file that it was made on."""
        return TableDecision(self.id, self.action, self.part, self.layout, self.file_hints, self.untouched)


class Claim(Base):
    """A drop location that an orchestrator takes files from, and the warehouse that it loads them into."""

    __tablename__ = "claims"

    location: Mapped[str] = mapped_column(primary_key=True)
    warehouse: Mapped[str]


class UnreadDrop(Base):
    """A drop, or a whole drop location, that the last pass could not open."""

    __tablename__ = "unread_drops"

    url: Mapped[str] = mapped_column(primary_key=True)
    message: Mapped[str]
    since: Mapped[datetime] = mapped_column(default=now)


class Announcement(Base):
    """Something that a person or another system has been told, so that it is not told twice."""

    __tablename__ = "announcements"

    # Who was told, and what.
    channel: Mapped[str] = mapped_column(primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    sent_at: Mapped[datetime] = mapped_column(default=now)


class LearnedModel(Base):
    """A model that was learned from decisions. The latest is in use, unless the settings name another."""

    __tablename__ = "learned_models"

    id: Mapped[int] = mapped_column(primary_key=True)
    made_at: Mapped[datetime] = mapped_column(default=now)
    sha256: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)
