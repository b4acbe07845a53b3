"""Which of a feed's accepted tables its warehouse table should hold."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Feed, File, Table


@dataclass(frozen=True)
class Contents:
    # Load ids, oldest first.
    loads: list[str]
    # Where that differs from what the catalog last noted.
    newly_loaded: set[str]
    newly_displaced: set[str]
    newly_withdrawn: set[str]


def contents(session: Session, feed: Feed) -> Contents:
    tables = session.execute(
        select(Table.id, Table.file_id, Table.verdict, Table.load, Table.covers, Table.loaded_at, Table.displaced)
        .add_columns(File.current, File.pruned)
        .join(File)
        .where(Table.feed_id == feed.id)
        .order_by(func.coalesce(File.corrects, File.id), File.id, Table.number)
    ).all()
    # The rows of a pruned file can stay, but cannot come back.
    standing = [each for each in tables if each.load and each.current and (each.loaded_at or not each.pruned)]
    covered = {id for each in standing for id in each.covers}
    wanted = [each for each in standing if each.id not in covered]
    if feed.mode == "replace":
        undecided = {each.file_id for each in tables if each.verdict == "held"}
        newest = [each.file_id for each in wanted if each.file_id not in undecided][-1:]
        passed = {each.load for each in wanted if each.file_id in undecided}
        wanted = [each for each in wanted if [each.file_id] == newest]
        standing = [each for each in standing if each.load not in passed]

    loads = dict.fromkeys(each.load for each in wanted)
    return Contents(
        list(loads),
        newly_loaded={each.load for each in wanted if not each.loaded_at},
        newly_displaced={each.load for each in standing if each.load not in loads and not each.displaced},
        newly_withdrawn={each.load for each in tables if each.loaded_at and each.load not in loads},
    )
