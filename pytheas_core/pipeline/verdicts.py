"""Write down what the gate concluded about each table."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy.orm import Session

from pytheas_core.catalog.catalog import new_table_ids
from pytheas_core.catalog.models import Decision, Feed, File, Table, Verdict
from pytheas_core.feeds.ids import load_id
from pytheas_core.feeds.memory import decision_on, layout_key
from pytheas_core.pipeline.candidate import Candidate
from pytheas_core.pipeline.discover import decided_hints
from pytheas_core.settings import Settings
from pytheas_core.tables.reading import TableReading


class Verdicts:
    def __init__(self, settings: Settings, session: Session) -> None:
        self._settings, self._session = settings, session
        self._ids = new_table_ids(session)
        # The feeds whose warehouse tables should now hold something else.
        self.changed: set[Feed] = set()

    def record(self, file: File, row: Table | None, candidate: Candidate) -> Table:
        """`row` is what an earlier pass through the gate left for this table."""
        reading = replace(candidate.reading, doubts=(*candidate.reading.doubts, *candidate.doubts))
        verdict, cause, reason = self._verdict(file, reading, candidate.decision)
        decision = candidate.decision or candidate.moved or candidate.recalled
        decision_id, load = decision.id if decision else None, None
        if verdict == "accepted":
            made_of = (file.key, reading.number, candidate.history.feed.name, candidate.spool.id, candidate.omitted)
            load = load_id(*made_of, decision_id)
        if row and row.decision_id != decision_id:
            row.version += 1

        row = self._row(file, row, candidate.history.feed, reading, load)
        row.verdict, row.cause, row.reason, row.notices = verdict, cause, reason, tuple(candidate.notices)
        row.confidence, row.layout_key, row.decision_id = reading.confidence, layout_key(reading), decision_id
        row.hints, row.shape, row.spool_id = candidate.file_hints, candidate.shape, candidate.spool.id
        row.own_doubts = len(candidate.reading.doubts)
        row.guided = bool(candidate.file_hints.tables or candidate.answered)
        row.omitted, row.covers = candidate.omitted, candidate.covers
        row.row_count = reading.row_count - int.from_bytes(candidate.omitted).bit_count()
        if verdict == "accepted" and not file.retracted:
            candidate.history.add(row, candidate.spool.fingerprints)
        return row

    def record_no_table(self, file: File, row: Table | None, feed: Feed, decisions: Sequence[Decision]) -> None:
        row = self._row(file, row, feed, None, None)
        decision = decision_on(None, decisions)
        row.verdict, row.decision_id = ("rejected", decision.id) if decision else ("held", None)
        missed = file.reading.missed if file.reading and file.reading.tables else ()
        row.cause, row.reason = "no_table", " ".join(missed[:5]) or "The file has text, but no table was found in it."
        row.confidence, row.layout_key = 0, "no_table"
        row.hints = self._settings.route(file.path).hints | decided_hints(decisions)

    def _row(self, file: File, row: Table | None, feed: Feed, reading: TableReading | None, load: str | None) -> Table:
        if row is None:
            row = Table(id=next(self._ids), file=file, number=reading.number if reading else 0, version=0, load=None)
            self._session.add(row)
        elif row.reading != reading:
            row.version += 1
        if row.load != load:
            self.changed |= {feed, row.feed or feed}
            row.loaded_at, row.displaced = None, False
        row.feed, row.reading, row.load = feed, reading, load
        return row

    def _verdict(
        self, file: File, table: TableReading, decision: Decision | None
    ) -> tuple[Verdict, str | None, str | None]:
        if decision and decision.action == "reject":
            return "rejected", None, None
        if table.doubts:
            return "held", table.doubts[0].kind, table.doubts[0].message
        if decision or table.confidence >= self._settings.threshold_for(file.path):
            return "accepted", None, None
        return "held", "layout", table.rivals[0].reason if table.rivals else "The layout is unusual."
