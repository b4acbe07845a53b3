"""`pytheas status`: how the feeds are doing, or what happened to a file."""

import json
from dataclasses import asdict
from datetime import timedelta
from os.path import commonpath
from typing import TYPE_CHECKING

import click

from pytheas_core.cli import options
from pytheas_core.cli.output import print_json

if TYPE_CHECKING:
    from pytheas_core.pipeline.status import DropStatus, FeedStatus
    from pytheas_core.pipeline.workspace import Workspace


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option(
    "--quiet-after",
    "days",
    type=click.FloatRange(0, 36500, min_open=True),
    metavar="DAYS",
    help="Call a feed quiet after so long without a file.  [default: twice its usual gap]",
)
@options.as_json
@options.with_workspace()
def status(workspace: "Workspace", files: tuple[str, ...], days: float | None, as_json: bool) -> None:
    """Show the feeds and which have gone quiet, or all that happened to a file."""
    from pytheas_core.cli.reports import status_json
    from pytheas_core.pipeline.status import drop_statuses, feed_statuses

    after = timedelta(days=days) if days else None
    for drop in (drop for name in files for drop in drop_statuses(workspace, name)):
        if as_json:
            *earlier, latest = map(status_json, drop.versions)
            decisions = [asdict(each) | {"made_at": each.made_at.isoformat()} for each in drop.decisions]
            print_json(latest | {"earlier_versions": earlier, "decisions": decisions})
        else:
            _show_drop(drop)
    if not files and as_json:
        for feed in feed_statuses(workspace):
            counts = {name: getattr(feed, name) for name in ("mode", "row_count", "files", "held", "error")}
            arrival = {"last_arrival": feed.last_arrival.isoformat(), "quiet": feed.is_quiet(after)}
            print_json({"feed": feed.name, **counts, **arrival})
    elif not files:
        _show_feeds(workspace, feed_statuses(workspace), after)


def _show_feeds(workspace: "Workspace", feeds: list["FeedStatus"], after: timedelta | None) -> None:
    from rich.console import Console

    from pytheas_core.cli.reports import listing, state
    from pytheas_core.pipeline.status import route_suggestions, stopped_files

    def remark(feed: "FeedStatus") -> str:
        return feed.error or ("waiting to load" if feed.is_behind else "quiet" if feed.is_quiet(after) else "")

    console = Console(markup=False, highlight=False)
    rows = [(f.name, f.row_count, f.files, f.held, f"{f.last_arrival:%Y-%m-%d %H:%M}", remark(f)) for f in feeds]
    console.print(listing("Feed", "Rows", "Files", "Held", "Last file (UTC)", "", rows=rows))
    if stopped := stopped_files(workspace):
        console.print()
        console.print(listing("File", "", "Cause", rows=[(f.path, state(f.state), f.message) for f in stopped]))
    for group in route_suggestions(feeds)[:3]:
        schema = group[0].name.partition(".")[0]
        names = ", ".join(feed.name for feed in group[:3]) + ", ..." * (len(group) > 3)
        console.print(f"\n{len(group)} feeds have the same header ({names}).")
        console.print("If they are one feed, add a route to pytheas.toml and reprocess its files:\n")
        glob = json.dumps(f"{commonpath([feed.last_path for feed in group])}/*".lstrip("/"))
        console.print(f'  [[routes]]\n  glob = {glob}\n  table = "{schema}.combined"', soft_wrap=True)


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
                (
                    t.id,
                    state(t.state),
                    t.feed,
                    t.row_count,
                    f"{t.confidence:.3f}",
                    " ".join((t.reason or "", *t.notices)),
                )
                for t in file.tables
            ]
            console.print(listing("Id", "State", "Feed", "Rows", "Confidence", "", rows=tables))
    if drop.decisions:
        made = [
            (
                d.id,
                f"{d.made_at:%Y-%m-%d %H:%M}",
                d.who,
                d.summary + (f" (undone by {d.undone_by})" if d.undone_by else ""),
            )
            for d in drop.decisions
        ]
        console.print()
        console.print(listing("Decision", "When (UTC)", "Who", "What", rows=made))
    console.print()
