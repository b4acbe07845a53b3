"""Write down how each table of a file fits its feed, and note what must therefore be planned."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from pytheas_core.catalog import NEXT_TURN, Feed, File, SourceTable, lifecycle, new_table_ids
from pytheas_core.feeds import load_id
from pytheas_core.feeds.planning import Policy, sure_period
from pytheas_core.feeds.templates import decision_on, layout_key
from pytheas_core.model import Hints
from pytheas_core.pipeline.gating.directory import CatalogDirectory
from pytheas_core.pipeline.gating.fitting import FittedTable
from pytheas_core.pipeline.gating.structure import FileStructure

# The outcomes that have a bearing on the rows of other tables.
_PLANNED = ("kept", "superseded", "corrected")
_MISSED_PARTS_NAMED = 5


class Recorder:
    """Records the files of one batch."""

    def __init__(self, session: Session, feeds: CatalogDirectory) -> None:
        self._session, self._feeds = session, feeds
        self._ids = new_table_ids(session)

    def record(self, file: File, structure: FileStructure, hints: Hints, tables: Sequence[FittedTable]) -> None:
        """Bring the file's rows of the catalog in line with its fitted tables."""
        has_no_table = not tables or bool(structure.reading.missed)
        placeholder = next((row for row in file.tables if row.number == 0 and has_no_table), None)
        self._make_room(file, {**{each.earlier: each.reading.number for each in tables}, placeholder: 0})
        for table in tables:
            self._record_table(file, table, hints)
        if has_no_table:
            self._record_no_table(file, placeholder, structure, hints)
        lifecycle.mark_gated(file)

    def _make_room(self, file: File, numbers: dict[SourceTable | None, int]) -> None:
        """Delete the rows of tables that are no more, and free the numbers of those that have moved."""
        moved = [row for row in file.tables if numbers.get(row) != row.number]
        for row in moved:
            if row in numbers:
                row.number = -row.number
            else:
                self._withdraw(row)
                file.tables.remove(row)
        if moved:
            self._session.flush()

    def _record_table(self, file: File, table: FittedTable, hints: Hints) -> None:
        reading, feed = table.reading, self._feeds.row(table.feed)
        if feed.route_policy != table.feed.route_policy:
            is_other = (feed.route_policy or Policy())[:2] != (table.feed.route_policy or Policy())[:2]
            feed.route_policy = table.feed.route_policy
            lifecycle.need_planning(feed, "replay" if is_other else "retry")
        row = table.earlier or self._new_row(file, reading.number, feed)
        answers, period = dict(table.answers), sure_period((*reading.context, reading.part))
        made_of = (feed, table.staged_id, table.decision_id, reading.number)
        is_same_load = row.load is not None and (row.feed, row.staged_id, row.decision_id, row.number) == made_of
        if table.earlier and (row.decision_id != table.decision_id or not row.reading or _differs(row, table)):
            row.version += 1
        if not (table.fits and is_same_load and (row.answers or {}) == answers and row.outcome in _PLANNED):
            self._place(file, row, table, feed)
        if not (table.fits and is_same_load):
            row.load = (
                load_id(file.key, reading.number, feed.name, table.staged_id, b"", table.decision_id)
                if table.fits
                else None
            )
            row.loaded_at = None

        row.feed, row.number, row.reading, row.hints = feed, reading.number, reading, hints
        row.set_shape(table.shape)
        row.staged_id, row.part, row.period, row.answers = table.staged_id, reading.part, period, answers
        row.decision_id, row.guided, row.stale, row.notices = table.decision_id, table.is_guided, False, table.notices
        row.confidence, row.layout_key, row.has_clear_answer = reading.confidence, layout_key(reading), False
        row.verdict = "accepted" if table.fits else "rejected" if table.is_rejected else "held"
        row.cause = row.reason = None
        if row.verdict == "held" and reading.doubts:
            row.cause, row.reason = reading.doubts[0].kind, reading.doubts[0].message
        elif row.verdict == "held":
            row.cause, row.reason = "layout", reading.rivals[0].reason if reading.rivals else "The layout is unusual."

    def _place(self, file: File, row: SourceTable, table: FittedTable, feed: Feed) -> None:
        """Give a new or changed table its turn. One that had rows in this feed keeps the turn that it had."""
        had_turn = row.turn if row.outcome in _PLANNED and row.feed is feed else None
        self._withdraw(row)
        if file.rereads and not had_turn:
            had_turn = _turn_of_earlier_reading(file, table, feed)
        row.turn = (had_turn or NEXT_TURN) if table.fits and not file.retracted else None
        row.outcome = row.carried = row.selection = row.unasked = None
        row.omitted, row.row_count = b"", table.reading.row_count
        lifecycle.need_planning(feed, "replay" if had_turn else "retry" if file.round else "extend")

    def _withdraw(self, row: SourceTable) -> None:
        if row.outcome:
            lifecycle.need_planning(row.feed, "replay" if row.outcome in _PLANNED else "retry")

    def _record_no_table(self, file: File, row: SourceTable | None, structure: FileStructure, hints: Hints) -> None:
        assert file.route
        family = file.route.family(file.path)
        feed = self._feeds.row(self._feeds.named(family, family))
        row = row or self._new_row(file, 0, feed)
        decision = decision_on(None, structure.decisions)
        missed = structure.reading.missed[:_MISSED_PARTS_NAMED] if structure.reading.tables else ()
        row.verdict, row.decision_id = ("rejected", decision.id) if decision else ("held", None)
        row.cause, row.reason = "no_table", " ".join(missed) or "The file has text, but no table was found in it."
        row.feed, row.confidence, row.layout_key, row.hints, row.stale = feed, 0, "no_table", hints, False
        lifecycle.need_planning(feed, "retry" if file.round else "extend")

    def _new_row(self, file: File, number: int, feed: Feed) -> SourceTable:
        row = SourceTable(id=next(self._ids), file=file, number=number, feed=feed, version=0)
        self._session.add(row)
        return row


def _differs(row: SourceTable, table: FittedTable) -> bool:
    """Whether a reviewer would see another table than before. The planner's question is not the fit's to judge."""
    assert row.reading
    return row.reading != table.reading and not (row.outcome == "held" and row.staged_id == table.staged_id)


def _turn_of_earlier_reading(file: File, table: FittedTable, feed: Feed) -> int | None:
    """A reprocessed table stands where its earlier reading did, so that the files after it are planned as they were."""
    earlier = [
        row
        for version in file.drop.versions
        if version.key == file.key and version.id < file.id and not version.obsolete
        for row in version.tables
        if row.feed is feed and row.outcome in _PLANNED
    ]
    closest = max(
        earlier,
        key=lambda row: (row.part == table.reading.part, row.number == table.reading.number, row.id),
        default=None,
    )
    return closest.turn if closest else None
