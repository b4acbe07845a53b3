"""A reviewer's decision becomes hints, and its file goes through discovery and the gate again."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from pytheas_core.catalog.models import Action, Decision, File, Table
from pytheas_core.catalog.types import now
from pytheas_core.errors import BadHint, Conflict, PytheasError
from pytheas_core.hints import NO_HINTS, ColumnHint, Hints
from pytheas_core.layout import Layout
from pytheas_core.pipeline.discover import discover
from pytheas_core.pipeline.gate import gate, requeue
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.tables.interpret import Interpretation, interpret
from pytheas_core.tables.reading import TableReading

# Answering one doubt can bring up the next, but not without end.
_MOST_ROUNDS = 10


@dataclass(frozen=True, kw_only=True)
class Ruling:
    """What a reviewer says of one table."""

    table: int
    # The `Table.version` that they saw. The ruling is refused if the table has changed since.
    version: int | None = None
    reject: bool = False
    # The option chosen for each doubt, both counted from 0. The other doubts take their first. None answers no doubt.
    choices: Mapping[int, int] | None = None
    corrections: Hints = NO_HINTS
    # Whether the feed's other tables may make use of it.
    remember: bool = True


def queue() -> Select[tuple[Table]]:
    """The held tables, in order of arrival."""
    held = (Table.verdict == "held", ~File.replaced, ~File.retracted)
    return select(Table).join(File).where(*held).order_by(File.id, Table.number)


def table_by_id(session: Session, id: int) -> Table:
    if table := session.get(Table, id):
        return table
    raise PytheasError(f"There is no table {id}. `pytheas review list` shows the held ones.")


def reread(workspace: Workspace, table: Table, hints: Hints = NO_HINTS) -> Interpretation:
    """The table's file as the gate read it, or as it would be with further hints."""
    _check_stored(table.file)
    with workspace.store.file(table.file.sha256) as path:
        return interpret(path, table.hints | hints, name=table.file.path, model=workspace.model)


def decide(workspace: Workspace, rulings: Sequence[Ruling], who: str) -> list[int]:
    """Record rulings, all or none, and return their decisions. `settle` or the next run acts on them."""
    outcomes = [_outcome(workspace, ruling) for ruling in rulings]
    with workspace.catalog.write() as session:
        decisions = [_record(session, *outcome, who) for outcome in outcomes]
        session.flush()
        return [decision.id for decision in decisions]


def undo(workspace: Workspace, decision_id: int, who: str) -> None:
    with workspace.catalog.write() as session:
        decision = session.get(Decision, decision_id)
        if decision is None or decision.action in ("retract", "restore"):
            raise PytheasError(f"There is no review decision {decision_id}. `pytheas status FILE` lists a file's.")
        if decision.undone_at:
            raise Conflict(f"{decision.undone_by} has undone decision {decision_id} already.")
        decision.undone_by, decision.undone_at = who, now()
        for file in session.scalars(select(File).where(File.key == decision.file_key, ~File.replaced)):
            reopen(file)
            for table in file.tables:
                table.version += 1
        requeue(session, Table.feed_id == decision.feed_id, Table.guided.is_(True))


def settle(workspace: Workspace) -> None:
    """Act on what was decided, up to the gate. It does not open the warehouse."""
    with workspace.catalog.read() as session:
        reopened = list(session.scalars(select(File.id).where(File.state == "registered", File.round > 0)))
    discover(workspace, reopened)
    gate(workspace)


def accept_all(workspace: Workspace, who: str) -> list[int]:
    """Accept every held table in its likeliest reading. Files with no table have nothing to accept, and stay held."""
    made: list[int] = []
    for _ in range(_MOST_ROUNDS):
        settle(workspace)
        with workspace.catalog.read() as session:
            held = session.execute(queue().where(Table.number > 0).with_only_columns(Table.id, Table.version)).all()
        if not held:
            break
        made += decide(workspace, [Ruling(table=id, version=version, choices={}) for id, version in held], who)
    return made


def reopen(file: File) -> None:
    """Send a file back to discovery."""
    _check_stored(file)
    file.state, file.round = "registered", file.round + 1


def answers(table: TableReading, choices: Mapping[int, int]) -> tuple[Hints, list[str]]:
    """The hints of the chosen options, and their labels."""
    for doubt, option in choices.items():
        if not (0 <= doubt < len(table.doubts) and 0 <= option < len(table.doubts[doubt].options)):
            raise BadHint(f"The table has no doubt {doubt + 1} with an answer {option + 1}.")
    chosen = [doubt.options[choices.get(index, 0)] for index, doubt in enumerate(table.doubts) if doubt.options]
    return reduce(or_, (option.hints for option in chosen), NO_HINTS), [option.label for option in chosen]


def _check_stored(file: File) -> None:
    if file.pruned:
        raise PytheasError(f"{file.path} was pruned from the store, so it cannot be read again.")


def _outcome(workspace: Workspace, ruling: Ruling) -> tuple[Ruling, Decision]:
    """Work out the decision, and try any corrections on the file, before the catalog is locked."""
    with workspace.catalog.read() as session:
        table = table_by_id(session, ruling.table)
        reading, file = table.reading, table.file
        part = reading.part if reading else next(iter(ruling.corrections.parts), "")
        decision = Decision(
            file_key=file.key, feed_id=table.feed_id, part=part, layout=reading and reading.layout, untouched=()
        )
        ruling = replace(ruling, version=table.version if ruling.version is None else ruling.version)
        if ruling.reject:
            decision.action, decision.summary = "reject", "Rejected"
            return ruling, decision

        hints, labels = answers(reading, ruling.choices) if reading and ruling.choices is not None else (NO_HINTS, [])
        hints |= ruling.corrections.for_part(part)
        decision.file_hints = replace(hints, parts={}).only_for(part, table.number or 1)
        decision.feed_hints = _lessons(hints) if ruling.remember else NO_HINTS
        action: Action = "accept" if ruling.corrections == NO_HINTS else "correct"
        decision.action, decision.summary = action, "; ".join([*labels, *_in_words(ruling.corrections)]) or "Accepted"
        if action == "correct":
            after = reread(workspace, table, decision.file_hints).reading
            keys = {column.key for each in after.tables for column in each.columns}
            if unknown := sorted(ruling.corrections.columns.keys() - keys):
                raise BadHint(f"The table has no column {unknown[0]}. It has {', '.join(sorted(keys))}.")
            if hints.layouts is not None:
                decision.layout, decision.untouched = _pinned(
                    table, [each for each in after.tables if each.part == part]
                )
        elif reading is None:
            raise PytheasError(f"{file.path} has no table to accept. Mark one in the review app, or reject it.")
        return ruling, decision


def _pinned(table: Table, after: Sequence[TableReading]) -> tuple[Layout | None, tuple[tuple[Layout, float], ...]]:
    """The corrected table's new layout, and the other tables of its part that the correction left as they were."""
    others = [each.reading for each in table.file.tables if each.reading and each is not table]
    layouts = [each.layout for each in after]
    untouched = {other.layout: other.layout_confidence for other in others if other.layout in layouts}
    return next((layout for layout in layouts if layout not in untouched), None), tuple(untouched.items())


def _record(session: Session, ruling: Ruling, decision: Decision, who: str) -> Decision:
    table = session.get(Table, ruling.table)
    if table is None or table.version != ruling.version or table.file.replaced or table.file.retracted:
        raise Conflict(f"Table {ruling.table} has changed since you opened it. Look at it again before you decide.")
    decision.who = who
    session.add(decision)
    table.version += 1
    reopen(table.file)
    if table.verdict == "accepted":
        requeue(session, Table.feed_id == table.feed_id, Table.guided.is_(True))
    return decision


def _lessons(hints: Hints) -> Hints:
    """What holds for the whole feed. A spelling is only what is usual, since a later file may prove another."""
    columns = hints.columns.values()
    kept = {
        key: ColumnHint(name=hint.name, type=hint.type, missing=hint.missing) for key, hint in hints.columns.items()
    }
    return Hints(
        columns={key: hint for key, hint in kept.items() if hint != ColumnHint()},
        answers=hints.answers,
        usual_date_order=next((hint.date_order for hint in columns if hint.date_order), hints.date_order),
        usual_decimal=next((hint.decimal for hint in columns if hint.decimal), hints.decimal),
    )


def _in_words(hints: Hints) -> Iterable[str]:
    for name in ("encoding", "delimiter", "quote", "escape", "date_order", "decimal"):
        if (value := getattr(hints, name)) is not None:
            yield f"Set the {name.replace('_', ' ')} to {value!r}"
    if hints.layouts is not None:
        yield "Set the rows: " + (", ".join(f"{each.first} to {each.last}" for each in hints.layouts) or "no table")
    for row, cells in hints.repairs.items():
        yield f"{'Left out' if cells is None else 'Repaired'} row {row}"
    for key, column in hints.columns.items():
        yield f"Set {key}: " + ", ".join(f"{name} {value}" for name, value in vars(column).items() if value)
