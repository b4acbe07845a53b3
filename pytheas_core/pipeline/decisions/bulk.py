"""One action on many held tables: all that match a filter, or all that share a layout and a reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager, undefer_group

from pytheas_core.catalog import Feed, File, SourceTable, queue
from pytheas_core.errors import BadHint, PytheasError
from pytheas_core.feeds import FileRoute
from pytheas_core.model import NO_HINTS, Doubt, Hints, Option
from pytheas_core.pipeline.decisions.actions import decide, settle
from pytheas_core.pipeline.decisions.drafts import ReviewRequest
from pytheas_core.pipeline.gating.directory import feed_schema
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.settings import matches

# The kinds of doubt whose answers are about as likely as each other, each with the hint that settles it.
_EVEN_DOUBTS = {"date_order": "date_order", "decimal_mark": "decimal", "encoding": "encoding"}
# Answering one doubt about a table can bring up the next, but not without end.
_MOST_ANSWERS = 10


@dataclass(frozen=True)
class HeldFilter:
    """Which held tables an action is about: those of some feeds, given by name or glob, and of some causes."""

    feeds: Sequence[str] = ()
    causes: Sequence[str] = ()

    def query(self, session: Session) -> Select[tuple[SourceTable]]:
        """The tables, in order of arrival. Raises `PytheasError` for a feed that does not exist."""
        query = queue().options(contains_eager(SourceTable.file), undefer_group("reading"))
        if self.feeds:
            names = session.scalars(select(Feed.name)).all()
            if unknown := [glob for glob in self.feeds if not any(matches(name, glob) for name in names)]:
                raise PytheasError(f"There is no feed {unknown[0]}. `pytheas status` lists them.")
            chosen = [name for name in names if any(matches(name, glob) for glob in self.feeds)]
            query = query.join(Feed).where(Feed.name.in_(chosen))
        return query.where(SourceTable.cause.in_(self.causes)) if self.causes else query


def accept_all(
    workspace: Workspace,
    who: str,
    which: HeldFilter | None = None,
    *,
    choices: Mapping[int, int] | None = None,
    corrections: Hints = NO_HINTS,
    remember: bool | None = None,
) -> list[int]:
    """Accept held tables as one action, and return its decisions.

    A table stays held if its likeliest answer would lose something, or is no likelier than another, unless `choices` or
    `corrections` give the answer. Like tables are decided a few at a time, since one decision often settles the rest.
    """
    made: list[int] = []
    answered, rounds = Counter[int](), Counter[object]()
    while True:
        settle(workspace)
        alike = defaultdict(list)
        with workspace.catalog.read() as session:
            for table in session.scalars((which or HeldFilter()).query(session)):
                # A numbered choice is for the doubt that the table had at first.
                given = {} if answered[table.id] else choices or {}
                if answered[table.id] < _MOST_ANSWERS and _has_safe_answers(session, table, given, corrections):
                    request = ReviewRequest(
                        table=table.id,
                        version=table.version,
                        choices=given,
                        corrections=corrections,
                        remember=remember,
                        unseen=True,
                    )
                    is_about_rows = table.outcome == "held"
                    alike[table.feed_id if is_about_rows else (table.feed_id, table.layout_key, table.cause)].append(
                        request
                    )
        requests = [request for key, group in alike.items() for request in group[: 1 << rounds[key]]]
        if not requests:
            return made
        made += decide(workspace, requests, who, group=made[0] if made else None)
        answered.update(request.table for request in requests)
        rounds.update(alike.keys())


def reject_all(workspace: Workspace, who: str, which: HeldFilter, *, remember: bool | None = None) -> list[int]:
    """Reject held tables as one action, and return its decisions."""
    settle(workspace)
    with workspace.catalog.read() as session:
        requests = [
            ReviewRequest(table=table.id, version=table.version, reject=True, remember=remember, unseen=True)
            for table in session.scalars(which.query(session))
        ]
    return decide(workspace, requests, who) if requests else []


def held_alike(table: SourceTable) -> Select[tuple[SourceTable]]:
    """The other held tables, of any feed, that have this one's layout and cause."""
    same = SourceTable.layout_key == table.layout_key, SourceTable.cause == table.cause, SourceTable.id != table.id
    return queue().where(*same, File.state.in_(("gated", "discovered")))


def requests_alike(
    workspace: Workspace, session: Session, table: SourceTable, request: ReviewRequest, last: int
) -> Iterator[ReviewRequest]:
    """The same request for the tables of `held_alike`, up to the id `last`.

    A table that lacks an answer which the reviewer chose, or a column which they set, stays held.
    """
    said = request.corrections
    if not request.reject and said != Hints(columns=said.columns):
        raise BadHint("Changes to rows or to the dialect reach other files only by being remembered. Accept this one.")
    doubts = table.reading.doubts if table.reading else ()
    picked = ((doubt, (request.choices or {}).get(at, 0)) for at, doubt in enumerate(doubts))
    chosen = {doubt.kind: doubt.options[option] for doubt, option in picked if 0 <= option < len(doubt.options)}

    def family_of(file: File) -> str:
        return (file.route or FileRoute.of(workspace.settings, file.path)).family(file.path)

    taught = {family_of(table.file)}
    query = (
        held_alike(table)
        .where(SourceTable.id <= last)
        .options(contains_eager(SourceTable.file), undefer_group("reading"))
    )
    for other in session.scalars(query):
        family, choices = family_of(other.file), None
        if not request.reject:
            if not other.reading or said.columns.keys() - {column.key for column in other.reading.columns}:
                continue
            if (choices := _same_choices(other.reading.doubts, chosen, request.choices or {})) is None:
                continue
        # A feed needs to learn it only once.
        remember = request.remember and family not in taught
        taught.add(family)
        yield ReviewRequest(
            table=other.id,
            version=other.version,
            reject=request.reject,
            choices=choices,
            corrections=Hints(columns=said.columns),
            remember=remember,
            unseen=True,
        )


def _same_choices(
    doubts: Sequence[Doubt], chosen: Mapping[str, Option], given: Mapping[int, int]
) -> dict[int, int] | None:
    """The options of another table that say what the chosen ones do. None if it has a doubt that they do not answer."""
    choices = {}
    for index, doubt in enumerate(doubts):
        if (option := chosen.get(doubt.kind)) is None:
            return None
        same = [at for at, each in enumerate(doubt.options) if each.hints == option.hints or each.label == option.label]
        # The first repair of a broken row is each file's own, and is the same answer as long as no other was chosen.
        if not same and (any(given.values()) or not option.hints.repairs):
            return None
        choices[index] = same[0] if same else 0
    return choices


def _has_safe_answers(session: Session, table: SourceTable, choices: Mapping[int, int], corrections: Hints) -> bool:
    """Whether every doubt about a table is answered by the person, or has a clear first answer that loses nothing."""
    if (reading := table.reading) is None or corrections.columns.keys() - {column.key for column in reading.columns}:
        return False
    if any(at >= len(reading.doubts) or option >= len(reading.doubts[at].options) for at, option in choices.items()):
        return False
    for at, doubt in enumerate(reading.doubts):
        if at in choices or (doubt.kind in _EVEN_DOUBTS and getattr(corrections, _EVEN_DOUBTS[doubt.kind])):
            continue
        if table.outcome == "held":
            return table.has_clear_answer
        if doubt.kind in _EVEN_DOUBTS or not doubt.options:
            return False
        hints = doubt.options[0].hints
        is_corrected = bool(hints.columns) and hints.columns.keys() <= corrections.columns.keys()
        if not is_corrected and _loses_something(session, table, hints):
            return False
    return True


def _loses_something(session: Session, table: SourceTable, hints: Hints) -> bool:
    """Whether an answer leaves out a row, makes values null, or turns the feed's amounts or dates into text."""
    if (
        None in hints.repairs.values()
        or any(hints.totals.values())
        or any(each.missing for each in hints.columns.values())
    ):
        return True
    assert table.reading
    as_text = [
        each.name
        for each in table.reading.columns
        if each.key in hints.columns and hints.columns[each.key].type == "text"
    ]
    known = feed_schema(session, table.feed).columns if as_text else {}
    return any(name in known and known[name].type not in (None, "text", "integer") for name in as_text)
