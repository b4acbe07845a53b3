"""Write down how each table of a file fits its feed, and note what must therefore be planned."""

from collections.abc import Sequence

from sqlalchemy.orm import Session

from pytheas_core.catalog import NEXT_TURN, Feed, File, GateState, SourceTable, lifecycle, new_table_ids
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
        reading, feed = table.reading, self._feed_of(table)
        row = table.earlier or self._new_row(file, reading.number, feed)
        made_of = (feed, table.staged_id, table.decision_id, reading.number)
        is_same_load = (
            table.fits and bool(row.load) and (row.feed, row.staged_id, row.decision_id, row.number) == made_of
        )
        is_as_planned = is_same_load and bool(row.outcome) and (row.answers or {}) == table.answers
        if not is_as_planned:
            self._place(file, row, table, feed)
        elif row.outcome not in _PLANNED:
            lifecycle.need_planning(feed, "retry")
        if not is_same_load:
            new_load = load_id(file.key, reading.number, feed.name, table.staged_id, table.decision_id)
            row.load, row.loaded_at = new_load if table.fits else None, None
        # The planner's question stays on the table until the planner has looked again.
        if not (is_as_planned and row.outcome == "held"):
            row.version += bool(table.earlier and (row.decision_id, row.reading) != (table.decision_id, reading))
            row.reading, row.confidence = reading, reading.confidence
            row.verdict, row.cause, row.reason = _verdict(table)

        row.feed, row.number, row.part, row.hints = feed, reading.number, reading.part, hints
        row.chosen_feed_id = self._feeds.row(table.chosen).id if table.chosen is not table.feed else None
        row.staged_id, row.answers, row.period = (
            table.staged_id,
            dict(table.answers),
            sure_period((*reading.context, reading.part)),
        )
        row.decision_id, row.guided, row.stale = table.decision_id, table.is_guided, False
        row.notices, row.layout_key = table.notices, layout_key(reading)
        row.set_shape(table.shape)

    def _feed_of(self, table: FittedTable) -> Feed:
        """The table's feed, with the policy that its route names. Another policy applies to the feed's every file."""
        feed, policy = self._feeds.row(table.feed), table.feed.route_policy
        if policy and policy != feed.route_policy:
            before, feed.route_policy = feed.route_policy or Policy(), policy
            lifecycle.need_planning(
                feed, "retry" if (before.mode, before.key) == (policy.mode, policy.key) else "replay"
            )
        return feed

    def _place(self, file: File, row: SourceTable, table: FittedTable, feed: Feed) -> None:
        """Give a new or changed table its turn. One that had rows in this feed keeps the turn that it had."""
        had_turn = row.turn if row.outcome in _PLANNED and row.feed is feed else None
        self._withdraw(row)
        if file.rereads and not had_turn:
            had_turn = _turn_of_earlier_reading(file, table, feed)
        row.turn = (had_turn or NEXT_TURN) if table.fits and not file.retracted else None
        row.outcome = row.carried = row.selection = row.unasked = None
        row.omitted, row.row_count, row.has_clear_answer = b"", table.reading.row_count, False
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


def _verdict(table: FittedTable) -> tuple[GateState, str | None, str | None]:
    """The gate's verdict on how a table was read, with the cause and the reason if it is held."""
    reading = table.reading
    if table.fits or table.is_rejected:
        return "accepted" if table.fits else "rejected", None, None
    if reading.doubts:
        return "held", reading.doubts[0].kind, reading.doubts[0].message
    return "held", "layout", reading.rivals[0].reason if reading.rivals else "The layout is unusual."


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
