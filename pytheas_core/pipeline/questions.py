"""What the gate asks of a table besides its own doubts: does it fit its feed, and has the feed its rows already?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import File, Table
from pytheas_core.feeds.drift import drift_doubts, drift_notices
from pytheas_core.feeds.fingerprints import Fingerprints, could_miss
from pytheas_core.feeds.history import REMEMBERED_ROWS, Member
from pytheas_core.feeds.keys import key_doubt
from pytheas_core.feeds.renames import rename_doubt
from pytheas_core.feeds.repeats import Matches, Repeats, judge_repeats, of_the_export
from pytheas_core.feeds.row_index import RowIndex
from pytheas_core.feeds.schema import own_columns
from pytheas_core.feeds.versions import Relation, overwritten_doubt, relation, shortened_doubt, shortened_key
from pytheas_core.pipeline.candidate import Candidate, stored_fingerprints
from pytheas_core.pipeline.spool import fingerprints_of, spooled_hashes, spooled_rows
from pytheas_core.pipeline.store import Store


def ask_about_version(session: Session, store: Store, file: File, candidates: Sequence[Candidate]) -> File | None:
    """The earlier version at the file's path that it corrects, if any."""
    if again := [
        each
        for each in file.drop.versions
        if each.place == file.corrects and each.key == file.key and each.id < file.id
    ]:
        return again[-1]
    earlier = [each for each in file.drop.versions if each.id < file.id and not each.retracted and _kept(each)]
    if not earlier:
        return None
    if not candidates:
        return earlier[-1]
    loaded = [each for each in earlier if each.current and any(t.verdict == "accepted" for t in each.tables)]
    relations = {
        each: _relation(session, store, each, candidates) for each in dict.fromkeys([*loaded[-1:], earlier[-1]])
    }
    if corrected := [each for each, found in relations.items() if found == "corrected"]:
        return corrected[0]
    if shortened := [each for each, found in relations.items() if found == "shortened"]:
        if not any(shortened_key(file) in each.hints.answers for each in candidates):
            for candidate in candidates:
                candidate.doubts.append(shortened_doubt(file))
        return shortened[0]
    if "rolled" in relations.values() or all(each.history.feed.mode != "append" for each in candidates):
        return None

    replaced = next(iter(relations))
    answers = {each.hints.answers.get("overwritten") for each in candidates}
    for candidate in candidates:
        candidate.answered.append("overwritten")
        if answers == {None}:
            candidate.doubts.append(overwritten_doubt(file, replaced))
    return replaced if "replace" in answers else None


def ask_about_feed(store: Store, candidate: Candidate, routed: bool, beside: Callable[[Member], bool]) -> None:
    """`beside` tells whether a table of the feed would stay in the warehouse beside this one."""
    reading, history, hints = candidate.reading, candidate.history, candidate.hints

    def samples() -> tuple[dict[str, list[object]], dict[str, list[object]]]:
        last = history.latest
        return _sample(store, candidate.spool.id), _sample(store, last.spool) if last and last.is_whole else {}

    if rename := rename_doubt(reading, history, hints, routed, samples):
        candidate.doubts.append(rename)
    candidate.doubts += drift_doubts(reading, history, hints)
    if rename:
        # Which columns are new, and which rows, is known only once the columns are matched.
        return
    candidate.notices += drift_notices(reading, history)
    if history.feed.mode == "merge":
        if doubt := key_doubt(reading, spooled_rows(store, candidate.spool.id), history.feed.key):
            candidate.answered.append(doubt.kind)
            candidate.doubts += [doubt] * (doubt.kind not in hints.answers)
    elif history.feed.mode == "append" and (repeats := _repeats(store, candidate, beside)):
        candidate.answered.append(repeats.kind)
        candidate.doubts += filter(None, [repeats.doubt])
        candidate.covers = tuple(dict.fromkeys((*candidate.covers, *repeats.covers)))
        if repeats.omitted is not None:
            candidate.omitted = np.packbits(repeats.omitted).tobytes()


def _repeats(store: Store, candidate: Candidate, beside: Callable[[Member], bool]) -> Repeats | None:
    history, row_count = candidate.history, candidate.reading.row_count

    def judge(matches: Matches) -> Repeats | None:
        members = [history.members[id] for id in matches.shared if id not in history.covered]
        return judge_repeats(matches, list(filter(beside, members)), history.feed.name, candidate.hints.answers)

    if repeats := judge(_matches(store, candidate)):
        return repeats
    # A year-to-date file that gains or loses a column still repeats the last one.
    last = history.latest
    if (
        last
        and last.is_whole
        and (common := _common({column.name for column in own_columns(last.shape.columns)}, candidate))
    ):
        index = RowIndex({last.id: fingerprints_of(store, last.spool, last.row_count, common)})
        return judge(Matches.find(fingerprints_of(store, candidate.spool.id, row_count, common), row_count, index))
    return None


def _matches(store: Store, candidate: Candidate) -> Matches:
    """Where a sample of a large table could miss all of a short one, the large one's rows are hashed again."""
    history, rows, row_count = candidate.history, candidate.spool.fingerprints, candidate.reading.row_count
    hashes = partial(spooled_hashes, store)
    history.sharpen(row_count, hashes)
    if rows.thinning and any(could_miss(member.row_count, rows.thinning) for member in history.members.values()):
        rows = Fingerprints.of(hashes(candidate.spool.id), row_count, REMEMBERED_ROWS)
        # Only its sample is kept, so its rows still cannot be left out one by one.
        return replace(Matches.find(rows, row_count, history.rows), is_exact=False)
    return Matches.find(rows, row_count, history.rows)


def _relation(session: Session, store: Store, earlier: File, candidates: Sequence[Candidate]) -> Relation:
    tables = [(table.spool_id, table.reading) for table in _kept(earlier) if table.spool_id and table.reading]
    if not earlier.pruned and len(tables) == len(candidates) == 1:
        (spool, reading), new = tables[0], candidates[0]
        if common := _common({column.name for column in own_columns(reading.columns)}, new):
            old = fingerprints_of(store, spool, reading.row_count, common)
            return relation([old], [fingerprints_of(store, new.spool.id, new.reading.row_count, common)])
    return relation(
        [stored_fingerprints(session, spool) for spool, _ in tables], [each.spool.fingerprints for each in candidates]
    )


def _common(names: set[str], candidate: Candidate) -> set[str]:
    """The columns to compare, where one table has merely gained or lost a few, or some only describe the export."""
    own = {column.name for column in own_columns(candidate.reading.columns)}
    fewer, more = sorted((names, own), key=len)
    common = fewer - of_the_export(candidate.reading.columns)
    return common if fewer <= more and common < more and 2 * len(common) >= len(more) else set()


def _sample(store: Store, spool: str) -> dict[str, list[object]]:
    return next((batch.slice(0, 50).to_pydict() for batch in spooled_rows(store, spool)), {})


def _kept(file: File) -> list[Table]:
    return [table for table in file.tables if table.verdict != "rejected"]
