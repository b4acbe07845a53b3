"""What the pipeline did with files, as JSON and for people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from pytheas_core.cli.display import printable
from pytheas_core.cli.output import Json, error_json, file_json, table_json
from pytheas_core.phrases import counted
from pytheas_core.pipeline.reports import FileStatus, TableStatus
from pytheas_core.warehouse import Published

STYLES = {"loaded": "green", "accepted": "green", "held": "yellow", "refused": "red", "failed": "red"}
# A closing summary names this many of each kind. `pytheas status` has them all.
_SHOWN = 20
_LET_IN = ("loaded", "accepted")


def status_json(file: FileStatus) -> Json:
    """A file's line of JSON."""
    if file.message:
        return error_json(file.url, file.message, file.cause or file.state) | {"state": file.state}
    tables = [_table_json(table) for table in file.tables if table.reading]
    reason = {} if tables or not file.tables else {"id": file.tables[0].id, "reason": file.tables[0].reason}
    return file_json(file.url, tables, file.reading) | {"state": file.state, **reason}


def held_json(path: str, table: TableStatus) -> Json:
    """A held table's line of JSON."""
    about = _table_json(table) if table.reading else {"id": table.id, "feed": table.feed, "reason": table.reason}
    return {"file": path, **about, "cause": table.cause}


def listing(*headers: str, rows: Iterable[Sequence[object]]) -> Table:
    """A table to print. Users' text goes in as text, never as markup."""
    table = Table(box=None, pad_edge=False, header_style="bold")
    listed = list(rows)
    for index, header in enumerate(headers):
        numeric = all(isinstance(row[index], int | float) for row in listed)
        table.add_column(header, justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(*map(_cell, row))
    return table


def state(name: str) -> Text:
    """A state, in its colour."""
    return Text(name, STYLES.get(name, "dim"))


def table_changes(feeds: Mapping[str, Published]) -> Iterator[str]:
    """A sentence for each feed whose table lost rows, or was filled again."""
    for feed, change in feeds.items():
        now = f"It has {counted(change.row_count, 'row')}."
        if change.repaired:
            yield f"{feed} was changed outside Pytheas, so {counted(len(change.repaired), 'load')} went in again. {now}"
        elif change.rows_removed:
            yield f"{feed}: {counted(change.rows_removed, 'row')} removed and {change.rows_added:,} added. {now}"


def summarise(console: Console, files: Sequence[FileStatus], feeds: Mapping[str, Published] | None = None) -> None:
    """Print what a pass did with some files, and to the tables of some feeds."""
    tables = [(file, table) for file in files for table in file.tables]
    for heading in _LET_IN:
        rows: Counter[str] = Counter()
        counts = Counter(table.feed for _, table in tables if table.state == heading)
        for _, table in tables:
            rows[table.feed] += table.row_count * (table.state == heading)
        _section(
            console, heading, ("Feed", "Tables", "Rows"), [(feed, n, rows[feed]) for feed, n in sorted(counts.items())]
        )
    held = [(table.id, table.place(file.path), table.reason) for file, table in tables if table.state == "held"]
    _section(console, "held", ("Id", "File", "Reason"), held)
    for heading in ("refused", "failed"):
        _section(
            console, heading, ("File", "Cause"), [(file.path, file.message) for file in files if file.state == heading]
        )
    # A correction comes with the version that it replaced, and the two are one file to whoever sent it.
    latest = {file.url: file for file in files}
    replaced = [file for file in files if file.state == "replaced" and latest[file.url] is not file]
    files = [file for file in files if file.state != "replaced" or latest[file.url] is file]
    notices = [(file.path, "It replaces the rows of its earlier version.") for file in replaced]
    notices += [(file.path, " ".join(each.notices)) for file, each in tables if each.notices and each.state in _LET_IN]
    notices += [(file.path, sentence) for file in files if file.reading.tables for sentence in file.reading.unread]
    _section(console, "notices", ("File", "Notice"), notices)

    changes = list(table_changes(feeds or {}))
    for sentence in (*changes[:_SHOWN], *[f"and {len(changes) - _SHOWN:,} more"] * (len(changes) > _SHOWN)):
        console.print(Text(printable(sentence)), soft_wrap=True)
    counts = Counter(file.state for file in files)
    states = ", ".join(f"{counts[name]:,} {name}" for name in dict.fromkeys((*STYLES, *counts)) if counts[name])
    console.print(
        Text(
            f"{counted(len(files), 'file')}: {states}." if files else "No new files." if changes else "Nothing new.",
            "bold",
        )
    )
    if held:
        console.print(Text("Clear them with `pytheas review`, or see why with `pytheas review show ID`."))


def _section(console: Console, heading: str, headers: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        console.print(Text(heading.capitalize(), f"bold {STYLES.get(heading, '')}"))
        console.print(listing(*headers, rows=rows[:_SHOWN]))
        console.print(Text(f"and {len(rows) - _SHOWN:,} more\n" if len(rows) > _SHOWN else "", "dim"))


def _cell(value: object) -> Text:
    if isinstance(value, Text):
        return value
    return Text(f"{value:,}" if isinstance(value, int) else "" if value is None else printable(str(value)))


def _table_json(table: TableStatus) -> Json:
    assert table.reading
    line = table_json(table.reading) | {"id": table.id, "state": table.state, "feed": table.feed}
    if table.state == "loaded":
        schema, name = table.feed.split(".")
        columns = [
            {"name": column.name, "title": column.title, "type": column.type} for column in table.reading.columns
        ]
        line |= {"schema": schema, "table": name, "columns": columns, "row_count": table.row_count, "load": table.load}
    return line | {key: value for key, value in (("reason", table.reason), ("notices", table.notices)) if value}
