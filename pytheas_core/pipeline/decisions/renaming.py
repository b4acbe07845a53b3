"""Rename a column in every table of its feed, so that its values stay in one column of the warehouse."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from sqlalchemy import select
from sqlalchemy.orm import Session, contains_eager, undefer

from pytheas_core.catalog import Decision, File, SourceTable, active_decisions
from pytheas_core.errors import BadHint
from pytheas_core.feeds.templates import value_hints
from pytheas_core.model import ColumnHint, Hints, safe_name
from pytheas_core.pipeline.decisions.drafts import ReviewRequest
from pytheas_core.pipeline.gating.directory import feed_schema


@dataclass
class Renaming:
    """What the feed's other tables need in order to follow a decision's renames."""

    # The decision's hints for the feed, with a name for every header that feeds a renamed column.
    feed_hints: Hints
    # The tables that follow those hints once they pass the gate again.
    table_ids: set[int] = field(default_factory=set)
    # A request for each table that does not follow them, because its column was named by a decision of its own.
    requests: list[ReviewRequest] = field(default_factory=list)


def renaming_for(session: Session, table: SourceTable, feed_hints: Hints) -> Renaming:
    """Work out how the names that a decision on a table gives reach its feed. Raises `BadHint` if they cannot."""
    renaming = Renaming(feed_hints)
    before = {column.key: column.name for column in table.reading.columns} if table.reading else {}
    renames = [
        (key, before[key], safe_name(hint.name))
        for key, hint in feed_hints.columns.items()
        if hint.name and before.get(key) not in (None, safe_name(hint.name))
    ]
    known = feed_schema(session, table.feed).columns if renames else {}
    if not (renames := [each for each in renames if each[1] in known]):
        return renaming

    others = dict(_names_in_other_tables(session, table))
    usual_names = _usual_names(others)
    lessons, vacated = dict(feed_hints.columns), {old for _, old, _ in renames}
    own_names: dict[SourceTable, dict[str, ColumnHint]] = defaultdict(dict)
    for key, old, new in renames:
        if others and new != key and new in known and new in before.values():
            # Two of the feed's columns trade places. That mends this file's header, and would cross the others' values.
            lessons[key] = replace(lessons[key], name=None)
            continue
        # Mapping a header to another of the feed's columns, or taking that back, leaves other headers where they are.
        is_whole_column = new not in known and (new != key or known[old].key == key)
        if is_whole_column and old in table.feed.key:
            raise BadHint(f"{old} is the key of {table.feed.name}, so it cannot be renamed.")
        for other, names in others.items():
            header = next((each for each, name in names.items() if name == old), None)
            if header and (is_whole_column or header == key) and (new in vacated or new not in names.values()):
                _check_can_follow(other, header, old)
                if usual_names[header] == old:
                    lessons[header] = replace(lessons.get(header, ColumnHint()), name=new)
                    renaming.table_ids.add(other.id)
                if usual_names[header] != old or _has_own_name(session, other, header):
                    own_names[other][header] = ColumnHint(name=new)
    renaming.feed_hints = replace(feed_hints, columns={k: hint for k, hint in lessons.items() if hint != ColumnHint()})
    renaming.requests = [
        ReviewRequest(table=other.id, corrections=Hints(columns=columns), remember=False, unseen=True)
        for other, columns in own_names.items()
    ]
    return renaming


def _names_in_other_tables(session: Session, table: SourceTable) -> Iterator[tuple[SourceTable, dict[str, str]]]:
    """The feed's other tables that fit it, each with the names of its columns by key."""
    query = select(SourceTable).join(File).options(contains_eager(SourceTable.file), undefer(SourceTable.shape))
    fitting = SourceTable.feed_id == table.feed_id, SourceTable.turn.is_not(None), ~File.obsolete
    for other in session.scalars(query.where(*fitting, SourceTable.id != table.id)):
        yield other, {column.key: column.name for column in other.shape.columns} if other.shape else {}


def _usual_names(tables: dict[SourceTable, dict[str, str]]) -> dict[str, str]:
    """The name that each key is most often loaded under. In a tie, that is the key itself."""
    counts = Counter(pair for names in tables.values() for pair in names.items())
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair[0] == pair[1])))


def _check_can_follow(table: SourceTable, key: str, name: str) -> None:
    file = table.file
    if file.pruned and table.outcome == "kept":
        raise BadHint(f"{name} cannot be renamed in {file.path}, which was pruned from the store. Drop it again first.")
    if file.route and file.route.hints.columns.get(key, ColumnHint()).name:
        raise BadHint(f"A route names the column {name}. To rename it, change the route and reprocess the files.")


def _has_own_name(session: Session, table: SourceTable, key: str) -> bool:
    """Whether a decision on the table itself names this column, which outweighs what is decided for the feed."""
    made: list[Decision] = active_decisions(session, [table.file.key])[table.file.key] if table.decision_id else []
    if not (made and table.reading):
        return False
    return bool(value_hints(table.reading, [each.on_its_file for each in made]).columns.get(key, ColumnHint()).name)
