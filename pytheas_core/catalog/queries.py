"""Finding files and tables in the catalog, as users name and see them."""

from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Select, exists, func, select
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog.models import Decision, Drop, Feed, File, SourceTable
from pytheas_core.errors import PytheasError
from pytheas_core.settings import matches

# Conditions on a table joined to its file.
ACTIVE = ~File.replaced & ~File.retracted
HELD = (SourceTable.verdict == "held") & ACTIVE


def queue() -> Select[tuple[SourceTable]]:
    """The held tables, in order of arrival."""
    return select(SourceTable).join(File).where(HELD).order_by(File.id, SourceTable.number)


def stopped() -> Select[tuple[File]]:
    """The refused and failed files that no later version has followed, newest first."""
    later = aliased(File)
    is_last = ~exists().where(later.drop_id == File.drop_id, later.id > File.id)
    return select(File).where(File.state.in_(("refused", "failed")), ~File.retracted, is_last).order_by(File.id.desc())


def table_by_id(session: Session, id: int) -> SourceTable:
    """The table with this id. Raises `PytheasError` if there is none."""
    if table := session.get(SourceTable, id):
        return table
    raise PytheasError(f"There is no table {id}. `pytheas review list` shows the held ones.")


def find_drops(session: Session, name: str) -> list[Drop]:
    """The drops that a user names: by URL or local path, by path under the drop folder, by file name, or by a glob."""
    exact = Drop.url.in_((name, Path(name).resolve().as_posix()))
    for test in (exact, Drop.path == name, Drop.url.endswith(f"/{name}", autoescape=True)):
        if found := list(session.scalars(select(Drop).where(test).order_by(Drop.id))):
            if len(found) > 1:
                raise PytheasError(f"{name} could be {found[0].url} or {found[1].url}. Give the whole path.")
            return found
    if found := [drop for drop in session.scalars(select(Drop).order_by(Drop.id)) if matches(drop.path, name)]:
        return found
    raise PytheasError(f"No file {name} has been ingested. Give its path under the drop folder, or a glob.")


def active_decisions(session: Session, keys: Iterable[str]) -> dict[str, list[Decision]]:
    """The review decisions on each of these files that were not undone, oldest first."""
    found: dict[str, list[Decision]] = {key: [] for key in keys}
    reviews = Decision.undone_at.is_(None), Decision.action.not_in(("retract", "restore"))
    for decision in session.scalars(
        select(Decision).where(Decision.file_key.in_(found), *reviews).order_by(Decision.id)
    ):
        found[decision.file_key].append(decision)
    return found


def next_turn(session: Session) -> int:
    """A turn after that of every table, at which every decision so far holds."""
    tables, decisions = (session.scalar(select(func.max(turn))) or 0 for turn in (SourceTable.turn, Decision.turn))
    return max(tables + 1, decisions)


def feeds_of_family(family: str | None) -> Select[tuple[int]]:
    """The ids of the feeds that files of one name, or of one route, go to."""
    return select(Feed.id).where((Feed.family == family) | (Feed.name == family))


def held_by_feed(session: Session) -> dict[int, int]:
    """How many tables are held for each feed that has any, by its id."""
    counts = queue().order_by(None).with_only_columns(SourceTable.feed_id, func.count()).group_by(SourceTable.feed_id)
    return dict(session.execute(counts).tuples().all())
