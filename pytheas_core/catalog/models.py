"""The catalog's tables. A change here needs a migration."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import BigInteger, Double, ForeignKey, MetaData, Text, UniqueConstraint
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column, relationship

from pytheas_core.catalog.types import Json, Moment, Words, now
from pytheas_core.hints import NO_HINTS, Hints
from pytheas_core.layout import Layout
from pytheas_core.settings import Mode
from pytheas_core.tables.reading import Column, Reading, TableReading

# A file is "requeued" when something that its feed learned may change what the gate says of it.
FileState = Literal["registered", "discovered", "requeued", "gated", "refused", "failed"]
Verdict = Literal["held", "accepted", "rejected"]
Action = Literal["accept", "correct", "reject", "retract", "restore"]
TableState = Literal["held", "accepted", "loaded", "rejected", "replaced", "retracted"]


@dataclass(frozen=True)
class Shape:
    """What a table adds to its feed's identity and schema."""

    columns: tuple[Column, ...]
    # The words of its title and part, less dates.
    subject: tuple[str, ...]


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        str: Words,
        **dict.fromkeys((FileState, Verdict, Action, Mode), Text),
        float: Double,
        datetime: Moment,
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
    """One version of a drop. Ids give the order of arrival."""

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

    state: Mapped[FileState] = mapped_column(default="registered", index=True)
    # Counts the times that it was sent back to discovery, so that a slow worker's result is not taken for new.
    round: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str | None]
    message: Mapped[str | None]
    # What discovery found before the feed had its say, and the spool of each table.
    reading: Mapped[Reading | None] = mapped_column(Json(Reading), deferred=True)
    spools: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())

    # The first version of those that correct one another, if this is a later one. Only one of them is current.
    corrects: Mapped[int | None] = mapped_column(index=True)
    current: Mapped[bool] = mapped_column(default=True)
    replaced: Mapped[bool] = mapped_column(default=False)
    retracted: Mapped[bool] = mapped_column(default=False)
    pruned: Mapped[bool] = mapped_column(default=False)

    drop: Mapped[Drop] = relationship(back_populates="versions")
    tables: Mapped[list["Table"]] = relationship(
        back_populates="file", order_by="Table.number", cascade="all, delete-orphan"
    )

    @property
    def place(self) -> int:
        """Its place in the order of arrival. A correction keeps the place of the file that it corrects."""
        return self.corrects or self.id


class Spool(Base):
    """A table's typed rows in the store, named by their content, with a fingerprint of each row."""

    __tablename__ = "spools"

    id: Mapped[str] = mapped_column(primary_key=True)
    fingerprints: Mapped[bytes]


class Feed(Base):
    """A warehouse table and the files that keep arriving for it."""

    __tablename__ = "feeds"

    id: Mapped[int] = mapped_column(primary_key=True)
    # "schema.table". Feeds that were kept apart although their files are named alike share a family.
    name: Mapped[str] = mapped_column(unique=True)
    family: Mapped[str] = mapped_column(index=True)
    mode: Mapped[Mode] = mapped_column(default="append")
    key: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())

    # A new token whenever what the table should hold changes, and the last one that was loaded.
    revision: Mapped[str | None]
    loaded_revision: Mapped[str | None]
    row_count: Mapped[int] = mapped_column(BigInteger, default=0)
    # Why the last load failed.
    error: Mapped[str | None]


class Table(Base):
    """A table of a file, as the gate left it. A file with text but no table is held as number 0, with no reading."""

    __tablename__ = "tables"
    __table_args__ = (UniqueConstraint("file_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    file_id: Mapped[int] = mapped_column(ForeignKey("files.id"))
    number: Mapped[int]
    feed_id: Mapped[int] = mapped_column(ForeignKey("feeds.id"), index=True)
    # Rises with each decision or new reading, so that nobody decides on what they have not seen.
    version: Mapped[int] = mapped_column(default=0)

    verdict: Mapped[Verdict] = mapped_column(index=True)
    # Why it is held, as a doubt's kind or "layout" or "no_table", and as a sentence.
    cause: Mapped[str | None]
    reason: Mapped[str | None]
    # How its columns differ from the feed's, where that loses nothing.
    notices: Mapped[tuple[str, ...]] = mapped_column(Json(tuple[str, ...]), default=())
    confidence: Mapped[float]
    # The same for tables of one layout.
    layout_key: Mapped[str] = mapped_column(index=True)
    decision_id: Mapped[int | None] = mapped_column(ForeignKey("decisions.id"), index=True)
    # Its reading leans on what the feed had learned, so it is gated again if that is taken back.
    guided: Mapped[bool] = mapped_column(default=False)

    # The reading, with the feed's doubts after its own, and the hints that give it.
    reading: Mapped[TableReading | None] = mapped_column(Json(TableReading), deferred=True, deferred_group="reading")
    hints: Mapped[Hints] = mapped_column(Json(Hints), default=NO_HINTS, deferred=True, deferred_group="reading")
    own_doubts: Mapped[int] = mapped_column(default=0)
    shape: Mapped[Shape | None] = mapped_column(Json(Shape), deferred=True)
    spool_id: Mapped[str | None] = mapped_column(ForeignKey("spools.id"), index=True)

    # The rows that it loads, and a bit for each row that it leaves out because the feed has it.
    row_count: Mapped[int] = mapped_column(BigInteger, default=0)
    omitted: Mapped[bytes] = mapped_column(default=b"")
    # Earlier tables that it repeats and takes the place of, as a year-to-date file does.
    covers: Mapped[tuple[int, ...]] = mapped_column(Json(tuple[int, ...]), default=())
    # Its `_load` in the warehouse.
    load: Mapped[str | None] = mapped_column(index=True)
    loaded_at: Mapped[datetime | None]
    # Accepted, but a later table stands in its place.
    displaced: Mapped[bool] = mapped_column(default=False)

    file: Mapped[File] = relationship(back_populates="tables")
    feed: Mapped[Feed] = relationship()
    decision: Mapped["Decision | None"] = relationship()

    @property
    def state(self) -> TableState:
        if self.file.retracted:
            return "retracted"
        if self.verdict != "rejected" and (self.file.replaced or self.displaced):
            return "replaced"
        return "loaded" if self.verdict == "accepted" and self.loaded_at else self.verdict


class Decision(Base):
    """What a person decided. It is never deleted: undoing it is recorded too."""

    __tablename__ = "decisions"

    id: Mapped[int] = mapped_column(primary_key=True)
    action: Mapped[Action]
    who: Mapped[str]
    made_at: Mapped[datetime] = mapped_column(default=now)
    # The decision in words.
    summary: Mapped[str]
    undone_by: Mapped[str | None]
    undone_at: Mapped[datetime | None]

    file_key: Mapped[str] = mapped_column(index=True)
    feed_id: Mapped[int | None] = mapped_column(ForeignKey("feeds.id"), index=True)
    # Added to the hints of the file, and to those of every table of the feed.
    file_hints: Mapped[Hints] = mapped_column(Json(Hints), default=NO_HINTS)
    feed_hints: Mapped[Hints] = mapped_column(Json(Hints), default=NO_HINTS)

    # The table that was accepted or rejected. Its number may change when the file is read again, so it goes by rows.
    part: Mapped[str] = mapped_column(default="")
    layout: Mapped[Layout | None] = mapped_column(Json(Layout))
    # A correction pins every layout of its part. These it left as they were, so they keep their own confidence.
    untouched: Mapped[tuple[tuple[Layout, float], ...]] = mapped_column(
        Json(tuple[tuple[Layout, float], ...]), default=()
    )
    # What it keeps for other files of the same layout, as `feeds.memory.Memo`, and the family of feeds that they go to.
    memo: Mapped[str | None]
    family: Mapped[str | None] = mapped_column(index=True)
    # Made in bulk, on a table that nobody looked at, so no model learns from it.
    unseen: Mapped[bool] = mapped_column(default=False)

    @property
    def label(self) -> str:
        return f"Decision {self.id} by {self.who} on {self.made_at:%Y-%m-%d}: {self.summary}"


class LearnedModel(Base):
    """A model that was learned from decisions. The latest is in use, unless the settings name another."""

    __tablename__ = "learned_models"

    id: Mapped[int] = mapped_column(primary_key=True)
    made_at: Mapped[datetime] = mapped_column(default=now)
    sha256: Mapped[str]
    data: Mapped[bytes] = mapped_column(deferred=True)
