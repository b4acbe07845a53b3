"""Keep the facts that the planner needs, and turn what release 0.3.1 had loaded into a plan that changes no row."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# The answers to the old questions about rows, as answers to the planner.
_ANSWERS = {
    ("overlap", "replace"): {"policy": "cumulative", "key": ""},
    ("overlap", "new_rows"): {"policy": "rolling", "key": ""},
    ("overlap", "keep"): {"policy": "snapshot", "key": ""},
    ("duplicate", "skip"): {"duplicate": "skip"},
    ("duplicate", "keep"): {"repeats": "keep"},
    ("overwritten", "keep"): {"version": "keep"},
    ("overwritten", "replace"): {"version": "replace"},
    ("shortened", "replace"): {"version": "replace"},
    ("merge_key", "load"): {"merge_key": "load"},
}
_OLD_QUESTIONS = {question for question, _ in _ANSWERS}
_OF_THE_FEED = ("policy", "key", "duplicate")


def upgrade() -> None:
    """Add the new columns, fill them from the old ones, and drop those."""
    _add_columns()
    _add_operating_state()
    connection = op.get_bind()
    _convert_decisions(connection)
    _convert_tables(connection)
    _convert_files_and_feeds(connection)
    for table, column in (
        ("files", "current"),
        ("tables", "covers"),
        ("tables", "own_doubts"),
        ("tables", "displaced"),
    ):
        op.drop_column(table, column)


def _add_operating_state() -> None:
    def text(name: str) -> sa.Column[Any]:
        return sa.Column(name, sa.Text, nullable=False)

    moment = sa.DateTime()
    for name, kind in (
        ("loaded_at", moment),
        ("counted_rows", sa.BigInteger()),
        ("ledger_rows", sa.BigInteger()),
        ("acknowledged_by", sa.Text()),
        ("acknowledged_at", moment),
    ):
        op.add_column("feeds", sa.Column(name, kind))
    op.create_table(
        "claims", text("location"), text("warehouse"), sa.PrimaryKeyConstraint("location", name="pk_claims")
    )
    op.create_table(
        "unread_drops",
        text("url"),
        text("message"),
        sa.Column("since", moment, nullable=False),
        sa.PrimaryKeyConstraint("url", name="pk_unread_drops"),
    )
    op.create_table(
        "announcements",
        text("channel"),
        text("key"),
        sa.Column("sent_at", moment, nullable=False),
        sa.PrimaryKeyConstraint("channel", "key", name="pk_announcements"),
    )


def _add_columns() -> None:
    def required(name: str, kind: Any, default: Any) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False, server_default=default)

    def texts(*names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, sa.Text) for name in names]

    added = {
        "files": [
            sa.Column("rereads", sa.Integer),
            *texts("route", "reading_key"),
            required("obsolete", sa.Boolean, sa.false()),
        ],
        "spools": [
            required("row_count", sa.BigInteger, "0"),
            *texts("profile"),
            *(
                required(name, sa.Double, "0")
                for name in ("first_date", "last_date", "lowest_number", "highest_number")
            ),
            sa.Column("exported", sa.Double),
        ],
        "feeds": [
            *texts("route_policy", "planning_need"),
            required("needs_audit", sa.Boolean, sa.false()),
            required("former_names", sa.Text, "[]"),
            sa.Column("merged_into_id", sa.Integer),
        ],
        "tables": [
            *(required(name, sa.Boolean, sa.false()) for name in ("has_clear_answer", "stale")),
            required("part", sa.Text, ""),
            sa.Column("turn", sa.Integer),
            sa.Column("chosen_feed_id", sa.Integer),
            *texts("period", "answers", "assumed", "outcome", "carried", "unasked", "selection", "shape_key"),
        ],
        "decisions": [
            sa.Column("group_id", sa.Integer),
            required("scope", sa.Text, "table"),
            *texts("moved_from"),
            required("turn", sa.Integer, "0"),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)
    op.create_index("ix_tables_turn", "tables", ["turn"])
    op.create_index("ix_decisions_moved_from", "decisions", ["moved_from"])
    op.create_index("ix_decisions_group_id", "decisions", ["group_id"])
    op.create_table(
        "job_results",
        sa.Column("file_id", sa.Integer, sa.ForeignKey("files.id", name="fk_job_results_file_id"), nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("file_id", "key", name="pk_job_results"),
    )
    op.create_table(
        "vector_chunks",
        sa.Column("staged_id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("staged_id", "name", "number", name="pk_vector_chunks"),
    )
    op.create_table(
        "revisions", sa.Column("token", sa.Text, nullable=False), sa.PrimaryKeyConstraint("token", name="pk_revisions")
    )


def _convert_decisions(connection: sa.Connection) -> None:
    """A decision holds from the first file that it was about or that it settled."""
    first_file = (
        "(SELECT min(f.id) FROM files f JOIN tables t ON t.file_id = f.id "
        "WHERE f.key = decisions.file_key OR t.decision_id = decisions.id)"
    )
    connection.execute(sa.text(f"UPDATE decisions SET turn = coalesce({first_file}, 0)"))
    with_policy = set()
    for decision in _rows(connection, "SELECT id, feed_id, file_hints, feed_hints, memo FROM decisions", "id"):
        of_file, of_feed = json.loads(decision.file_hints), json.loads(decision.feed_hints)
        for hints in of_file["tables"].values():
            hints["answers"] = _converted(hints["answers"])
        keeps_versions = of_feed["answers"].get("overwritten") == "keep" and decision.feed_id not in with_policy
        kept = {name: value for name, value in of_feed["answers"].items() if not _is_old_question(name)}
        of_feed["answers"] = kept | {n: v for n, v in _converted(of_feed["answers"]).items() if n in _OF_THE_FEED}
        if keeps_versions:
            of_feed["answers"] = {"policy": "append", "key": ""} | of_feed["answers"]
        if "policy" in of_feed["answers"]:
            with_policy.add(decision.feed_id)
        scope = "feed" if any(of_feed.values()) else "layout" if decision.memo else "table"
        hints = {"file_hints": json.dumps(of_file), "feed_hints": json.dumps(of_feed)}
        _update(connection, "decisions", decision.id, **hints, scope=scope)


def _convert_tables(connection: sa.Connection) -> None:
    """Each accepted table keeps the rows that it has, and the answers that would give it those rows again."""
    own: dict[tuple[str, int], dict[str, str]] = {}
    for decision in _rows(connection, "SELECT id, file_key, file_hints FROM decisions WHERE undone_at IS NULL", "id"):
        for number, hints in json.loads(decision.file_hints)["tables"].items():
            own[decision.file_key, int(number)] = own.get((decision.file_key, int(number)), {}) | hints["answers"]
    query = (
        "SELECT t.id, t.file_id, t.number, t.verdict, t.shape, t.reading, t.spool_id, t.omitted, t.covers, "
        't.displaced, f.key, f.corrects, f."current", f.replaced, f.retracted '
        "FROM tables t JOIN files f ON f.id = t.file_id"
    )
    for table in _rows(connection, f"{query} WHERE t.reading IS NOT NULL", "t.id"):
        reading = json.loads(table.reading)
        _update(connection, "spools", table.spool_id, row_count=reading["row_count"])
        values = {"part": reading["part"]}
        values["shape_key"] = hashlib.sha256(table.shape.encode()).hexdigest()[:16]
        if table.verdict == "accepted" and not table.retracted:
            assumed = {
                "version": "replace" if table.corrects else "keep",
                "missing": "remove" if table.covers != "[]" else "keep",
                "repeats": "skip" if table.omitted else "keep",
                "merge_key": "load",
                "reused_ids": "keep",
                "unverified": "load",
            }
            stands = "superseded" if table.displaced else "kept"
            values |= {
                "turn": table.file_id,
                "outcome": "corrected" if table.replaced else stands if table.current else "waiting",
                "answers": json.dumps(own.get((table.key, table.number), {})),
                "assumed": json.dumps(assumed),
            }
        _update(connection, "tables", table.id, **values)
    # These give way at the next load, if it has not come yet.
    covering = "SELECT t.id, t.covers FROM tables t WHERE t.outcome IN ('kept', 'superseded') AND t.covers <> '[]'"
    for covered in {id for table in _rows(connection, covering, "t.id") for id in json.loads(table.covers)}:
        connection.execute(
            sa.text("UPDATE tables SET outcome = 'superseded' WHERE id = :id AND outcome = 'kept'"), {"id": covered}
        )


def _convert_files_and_feeds(connection: sa.Connection) -> None:
    old_questions = ", ".join(f"'{name}'" for name in sorted(_OLD_QUESTIONS))
    statements = (
        # A reprocessed file is a later version with the same key, in the same place.
        "UPDATE files SET rereads = corrects WHERE EXISTS (SELECT 1 FROM files e WHERE e.drop_id = files.drop_id "
        "AND e.id = (SELECT max(p.id) FROM files p WHERE p.drop_id = files.drop_id AND p.id < files.id "
        "AND coalesce(p.corrects, p.id) = files.corrects) AND e.key = files.key)",
        "UPDATE files SET obsolete = TRUE WHERE replaced AND EXISTS (SELECT 1 FROM files r WHERE r.id > files.id "
        'AND r.rereads = coalesce(files.corrects, files.id) AND (r."current" OR r.replaced))',
        # The planner asks its own questions, with other answers.
        "UPDATE files SET state = 'registered', round = round + 1 WHERE NOT pruned "
        "AND (state IN ('requeued', 'discovered') OR "
        "(state = 'gated' AND NOT replaced AND NOT retracted AND id IN "
        f"(SELECT file_id FROM tables WHERE verdict = 'held' AND cause IN ({old_questions}))))",
        "INSERT INTO revisions SELECT revision FROM feeds WHERE revision IS NOT NULL "
        "UNION SELECT loaded_revision FROM feeds WHERE loaded_revision IS NOT NULL",
        "UPDATE feeds SET needs_audit = TRUE",
        # The warehouse used to overwrite a merge's rows, and to pick a replacement. Now the plan names the rows.
        "UPDATE feeds SET planning_need = 'replay' WHERE mode <> 'append'",
    )
    for statement in statements:
        connection.execute(sa.text(statement))
    for feed in _rows(connection, "SELECT id, mode, key FROM feeds WHERE mode <> 'append'", "id"):
        _update(connection, "feeds", feed.id, route_policy=json.dumps([feed.mode, json.loads(feed.key), True]))
    active = "SELECT d.id, d.feed_id, d.feed_hints FROM decisions d JOIN feeds f ON f.id = d.feed_id"
    for decision in _rows(connection, f"{active} WHERE d.undone_at IS NULL AND f.route_policy IS NULL", "d.id"):
        if mode := json.loads(decision.feed_hints)["answers"].get("policy"):
            _update(connection, "feeds", decision.feed_id, mode=mode)


def _is_old_question(name: str) -> bool:
    return name.partition(":")[0] in _OLD_QUESTIONS


def _converted(answers: dict[str, str]) -> dict[str, str]:
    converted = {name: value for name, value in answers.items() if not _is_old_question(name)}
    for name, value in answers.items():
        converted |= _ANSWERS.get((name.partition(":")[0], value), {})
    return converted


def _rows(connection: sa.Connection, query: str, id: str) -> Iterator[Any]:
    """The rows of a query in order of their id, a page at a time, so that they can be updated meanwhile."""
    last = 0
    page = sa.text(f"{query} {'AND' if ' WHERE ' in query else 'WHERE'} {id} > :last ORDER BY {id} LIMIT 1000")
    while rows := connection.execute(page, {"last": last}).all():
        yield from rows
        last = rows[-1].id


def _update(connection: sa.Connection, table: str, id: object, **values: object) -> None:
    assignments = ", ".join(f"{name} = :{name}" for name in values)
    connection.execute(sa.text(f"UPDATE {table} SET {assignments} WHERE id = :id"), {**values, "id": id})
