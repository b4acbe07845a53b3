"""`pytheas status`: how the feeds are doing, or what happened to a file."""

import json
import shlex
from dataclasses import asdict, replace
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from pytheas_core.cli import options
from pytheas_core.cli.output import print_json
from pytheas_core.phrases import rounded_down

if TYPE_CHECKING:
    from pytheas_core.pipeline.reports import CheckResult, DropStatus, FeedStatus, RouteSuggestion
    from pytheas_core.pipeline.workspace import Workspace

_FAULTS_SHOWN = 3


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--quiet-after",
    "days",
    type=click.FloatRange(0, 36500, min_open=True),
    metavar="DAYS",
    help="Call a feed quiet after so long without a file.  [default: quiet_hours, or twice its usual gap]",
)
@options.as_json
@options.with_workspace()
def status(workspace: "Workspace", files: tuple[str, ...], days: float | None, as_json: bool) -> None:
    """Show the feeds, or all that happened to a file."""
    from pytheas_core.pipeline.reports import check_feeds, drop_statuses, feed_statuses

    if files:
        for drop in (drop for name in files for drop in drop_statuses(workspace, name)):
            (_print_drop if as_json else _show_drop)(drop)
        return
    feeds = [replace(feed, quiet_after=timedelta(days=days)) if days else feed for feed in feed_statuses(workspace)]
    if as_json:
        for feed, (_, checks) in zip(feeds, check_feeds(workspace, feeds), strict=True):
            _print_feed(feed, checks)
    else:
        _show_feeds(workspace, feeds)


def _print_feed(feed: "FeedStatus", checks: dict[str, "CheckResult"]) -> None:
    about = {name: getattr(feed, name) for name in ("mode", "row_count", "held", "error", "last_arrival")}
    passed = {name: result.passed for name, result in checks.items()}
    print_json({"feed": feed.name, **about, "files": len(feed.paths), "quiet": feed.is_quiet(), "checks": passed})


def _print_drop(drop: "DropStatus") -> None:
    from pytheas_core.cli.reports import status_json

    *earlier, latest = map(status_json, drop.versions)
    print_json(latest | {"earlier_versions": earlier, "decisions": list(map(asdict, drop.decisions))})


def _show_feeds(workspace: "Workspace", feeds: list["FeedStatus"]) -> None:
    from rich.console import Console

    from pytheas_core.cli.reports import listing, state
    from pytheas_core.pipeline.locations import unread_drops
    from pytheas_core.pipeline.reports import (
        check_feeds,
        idle_routes,
        route_suggestions,
        stopped_files,
        unasked_questions,
    )

    def row(feed: "FeedStatus") -> tuple[object, ...]:
        remarks = {"waiting to load": feed.is_behind, "retired": feed.is_retired, "quiet": feed.is_quiet()}
        policy = "" if feed.mode == "append" else feed.mode
        remark = feed.error or next((words for words, holds in remarks.items() if holds), policy)
        return feed.name, feed.row_count, len(feed.paths), feed.held, f"{feed.last_arrival:%Y-%m-%d %H:%M}", remark

    console = Console(markup=False, highlight=False)
    console.print(listing("Feed", "Rows", "Files", "Held", "Last file (UTC)", "", rows=map(row, feeds)))
    failing = [
        (
            feed,
            name,
            " ".join((result.summary, *(what for where, what in result.faults[:_FAULTS_SHOWN] if where != feed))),
        )
        for feed, checks in check_feeds(workspace, feeds)
        for name, result in checks.items()
        # The list above already says which feeds hold tables or are quiet.
        if not result.passed and name not in ("confidence", "quiet")
    ]
    if failing:
        console.print()
        console.print(listing("Feed", "Failed check", "", rows=failing))
    stopped = [(drop.url, state("unreadable"), drop.message) for drop in unread_drops(workspace)]
    if stopped := stopped + [(file.path, state(file.state), file.message or "") for file in stopped_files(workspace)]:
        console.print()
        console.print(listing("File", "", "Cause", rows=stopped))
    if unasked := unasked_questions(workspace):
        console.print("\nThese files stay as they were loaded, but would now be held. `pytheas reprocess FILE` asks.")
        console.print(listing("File", "Question", rows=unasked))
    for sentence in idle_routes(workspace.settings.routes, feeds):
        console.print(f"\n{sentence}")
    if wide := [feed.name for feed in feeds if feed.has_period_columns]:
        console.print(
            f"\nPeriods are columns in {', '.join(wide[:3])}{', ...' * (len(wide) > 3)}. For a row for each period, "
            'give the files a route with shape = "tidy" and a new table, and run `pytheas reprocess` on them.',
            soft_wrap=True,
        )
    for suggestion in route_suggestions(feeds):
        console.print(_advice(suggestion), soft_wrap=True)


def _advice(suggestion: "RouteSuggestion") -> str:
    feeds, glob = suggestion.feeds, suggestion.glob
    alike = f"\n{len(feeds)} feeds have the same header: {', '.join(feeds[:3])}{', ...' * (len(feeds) > 3)}\n"
    if glob is None or not glob.isprintable():
        return f"{alike}If they are one feed, route each one's files to the same table in pytheas.toml."
    return (
        f"{alike}If they are one feed, add this to pytheas.toml, and run `pytheas reprocess {shlex.quote(glob)}`:\n\n"
        f'  [[routes]]\n  glob = {json.dumps(glob, ensure_ascii=False)}\n  table = "{suggestion.table}"'
    )


def _show_drop(drop: "DropStatus") -> None:
    from rich.console import Console
    from rich.text import Text

    from pytheas_core.cli.display import printable
    from pytheas_core.cli.reports import listing, state

    console = Console(markup=False, highlight=False)
    console.print(Text(printable(drop.versions[-1].url), "bold underline"), soft_wrap=True)
    for number, file in enumerate(drop.versions, 1):
        about = f", arrived {file.arrived_at:%Y-%m-%d %H:%M} UTC, sha256 {file.sha256[:12]}{', pruned' * file.pruned}"
        console.print(Text.assemble((f"\nVersion {number}: ", "bold"), state(file.state), about))
        if file.message:
            console.print(printable(file.message))
        for part in file.reading.parts:
            classes = " + ".join(f"{count:,} {row_class}" for row_class, count in part.accounting.items() if count)
            rows = f"{part.row_count:,} rows = {classes or 0}"
            console.print(printable(part.error or (f"{part.name}: {rows}" if part.name else rows)))
        if file.tables:
            tables = [
                (t.id, state(t.state), t.feed, t.row_count, rounded_down(t.confidence), t.reason or " ".join(t.notices))
                for t in file.tables
            ]
            console.print(listing("Id", "State", "Feed", "Rows", "Confidence", "", rows=tables))
    if drop.decisions:
        made = [
            (d.id, f"{d.made_at:%Y-%m-%d %H:%M}", d.who, d.summary + f" (undone by {d.undone_by})" * bool(d.undone_by))
            for d in drop.decisions
        ]
        console.print()
        console.print(listing("Decision", "When (UTC)", "Who", "What", rows=made))
    console.print()
