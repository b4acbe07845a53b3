"""One ruling for all the held tables that share a layout and a reason, in whichever feed."""

from collections.abc import Iterator, Sequence

from sqlalchemy import Select
from sqlalchemy.orm import Session, contains_eager, undefer_group

from pytheas_core.catalog.models import File, Table
from pytheas_core.doubts import Doubt, Option
from pytheas_core.errors import BadHint
from pytheas_core.feeds.memory import family_of
from pytheas_core.hints import Hints
from pytheas_core.pipeline.queries import queue
from pytheas_core.pipeline.rulings import Ruling
from pytheas_core.review.desk import Desk


def held_alike(table: Table) -> Select[tuple[Table]]:
    same = Table.layout_key == table.layout_key, Table.cause == table.cause, Table.id != table.id
    return queue().where(*same, File.state.in_(("gated", "requeued")))


def rulings_alike(desk: Desk, session: Session, table: Table, ruling: Ruling, last: int) -> Iterator[Ruling]:
    """A table that lacks an answer which the reviewer chose, or a column which they set, stays held."""
    said = ruling.corrections
    if not ruling.reject and said != Hints(columns=said.columns):
        raise BadHint("Changes to rows or to the dialect reach other files only by being remembered. Accept this one.")
    doubts = table.reading.doubts if table.reading else ()
    chosen = {
        doubts[doubt].kind: doubts[doubt].options[option]
        for doubt, option in (ruling.choices or {}).items()
        if 0 <= doubt < len(doubts) and 0 < option < len(doubts[doubt].options)
    }
    settings = desk.workspace.settings
    taught = {family_of(settings, table.file.path)}
    query = held_alike(table).where(Table.id <= last).options(contains_eager(Table.file), undefer_group("reading"))
    for other in session.scalars(query):
        family, choices = family_of(settings, other.file.path), None
        if not ruling.reject:
            if not other.reading or said.columns.keys() - {column.key for column in other.reading.columns}:
                continue
            if (choices := _same_choices(other.reading.doubts, chosen)) is None:
                continue
        # A feed needs to learn it only once.
        remember = ruling.remember and family not in taught
        taught.add(family)
        yield Ruling(
            table=other.id,
            version=other.version,
            reject=ruling.reject,
            choices=choices,
            corrections=Hints(columns=said.columns),
            remember=remember,
            unseen=True,
        )


def _same_choices(doubts: Sequence[Doubt], chosen: dict[str, Option]) -> dict[int, int] | None:
    choices = {}
    for index, doubt in enumerate(doubts):
        if option := chosen.get(doubt.kind):
            same = [
                at for at, each in enumerate(doubt.options) if each.hints == option.hints or each.label == option.label
            ]
            if not same:
                return None
            choices[index] = same[0]
    return choices
