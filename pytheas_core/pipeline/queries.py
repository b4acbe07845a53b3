"""Finding files and tables in the catalog, as users name and see them."""

from pathlib import Path

from sqlalchemy import Select, exists, select
from sqlalchemy.orm import Session, aliased

from pytheas_core.catalog.models import Drop, File, Table
from pytheas_core.errors import PytheasError
from pytheas_core.settings import matches

# Conditions on a table joined to its file.
STANDING = ~File.replaced & ~File.retracted
HELD = (Table.verdict == "held") & STANDING


def queue() -> Select[tuple[Table]]:
    """The held tables, in order of arrival."""
    return select(Table).join(File).where(HELD).order_by(File.id, Table.number)


def stopped() -> Select[tuple[File]]:
    """The refused and failed files that no later version has followed, newest first."""
    later = aliased(File)
    is_last = ~exists().where(later.drop_id == File.drop_id, later.id > File.id)
    return select(File).where(File.state.in_(("refused", "failed")), ~File.retracted, is_last).order_by(File.id.desc())


def table_by_id(session: Session, id: int) -> Table:
    if table := session.get(Table, id):
        return table
    raise PytheasError(f"There is no table {id}. `pytheas review list` shows the held ones.")


def find_drops(session: Session, name: str) -> list[Drop]:
    """By URL or local path, by path under the drop folder, by file name, or by a glob."""
    exact = Drop.url.in_((name, Path(name).resolve().as_posix()))
    for test in (exact, Drop.path == name, Drop.url.endswith(f"/{name}", autoescape=True)):
        if found := list(session.scalars(select(Drop).where(test).order_by(Drop.id))):
            if len(found) > 1:
                raise PytheasError(f"{name} could be {found[0].url} or {found[1].url}. Give the whole path.")
            return found
    if found := [drop for drop in session.scalars(select(Drop).order_by(Drop.id)) if matches(drop.path, name)]:
        return found
    raise PytheasError(f"No file {name} has been ingested. Give its path under the drop folder, or a glob.")
