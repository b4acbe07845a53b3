"""`pytheas review`: the app, and the queue of held tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

import click

from pytheas_core.cli import options
from pytheas_core.cli.output import print_json
from pytheas_core.cli.serving import access_options, add_user, remove_user
from pytheas_core.errors import PytheasError
from pytheas_core.hints import ColumnHint, ColumnType, DateOrder, Hints
from pytheas_core.phrases import counted, rounded_down

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace

Command = TypeVar("Command", bound=Callable[..., None])

_ids = click.argument("ids", nargs=-1, type=click.IntRange(1, 2**31 - 1), metavar="ID...")


@click.group(invoke_without_command=True, commands=[add_user, remove_user])
@access_options
@click.option(
    "--home", type=click.Path(file_okay=False, path_type=Path), help="The catalog's folder.  [default: .pytheas]"
)
@click.pass_context
def review(context: click.Context, /, home: Path | None, who: str, **serving: Any) -> None:
    """Serve the review app, or decide on held tables from here."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"home": home, "who": who}}
        return
    from pytheas_core.pipeline.workspace import Workspace
    from pytheas_core.review.access import Access
    from pytheas_core.review.app import listen, server
    from pytheas_core.settings import Settings

    with Workspace(Settings.load(home=home)) as workspace, suppress(KeyboardInterrupt):
        access = Access(home=workspace.settings.home, owner=who, **serving)
        app, listener = server(workspace, access), listen(access)
        click.echo(f"Review app: {access.entrance}\nCtrl-C stops it.")
        app.run([listener])


@review.command("list")
@options.as_json
@options.with_workspace()
def list_held(workspace: "Workspace", as_json: bool) -> None:
    """List the held tables."""
    from rich.console import Console

    from pytheas_core.cli.reports import held_json, listing
    from pytheas_core.pipeline.status import held_tables

    held = held_tables(workspace)
    if as_json:
        for path, table in held:
            print_json(held_json(path, table))
    elif held:
        rows = [(t.id, t.place(path), t.feed, rounded_down(t.confidence), t.reason) for path, t in held]
        Console().print(listing("Id", "File", "Feed", "Confidence", "Reason", rows=rows))
    else:
        click.echo("Nothing is held.")


@review.command()
@click.argument("id", type=click.IntRange(1, 2**31 - 1))
@options.with_workspace()
def show(workspace: "Workspace", id: int) -> None:
    """Show a table's rows, its doubts and their answers."""
    from rich.console import Console

    from pytheas_core.cli.display import display
    from pytheas_core.pipeline.queries import table_by_id
    from pytheas_core.pipeline.rereading import reread

    with workspace.catalog.read() as session:
        table = table_by_id(session, id)
        found = reread(workspace, table)
        reading = replace(found.reading, tables=(table.reading,)) if table.reading else found.reading
        console = Console(markup=False, highlight=False)
        console.print(display(table.file.path, reading, found.grids, table.number or None))
        console.print(f"Table id {id} is {table.state}, for the feed {table.feed.name}.")


def _pairs(context: click.Context, option: click.Parameter, given: Sequence[str]) -> dict[str, str]:
    if any("=" not in pair for pair in given):
        raise click.BadParameter(f"write it as {option.metavar}")
    return dict(pair.split("=", 1) for pair in given)


def _pair_option(name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(name, multiple=True, metavar=metavar, callback=_pairs, help=help)


@review.command()
@_ids
@click.option("--all", "every", is_flag=True, help="Every held table.")
@_pair_option("--answer", "DOUBT=N", "Take another answer to a doubt, numbered as `review show` does.")
@click.option(
    "--runner-up", type=click.IntRange(1), metavar="N", help="Take another reading of the rows, by its number."
)
@_pair_option("--rename", "COLUMN=NAME", "Load a column under another name.")
@_pair_option("--type", "COLUMN=TYPE", f"Set a column's type: {', '.join(get_args(ColumnType))}.")
@click.option("--date-order", type=click.Choice(get_args(DateOrder)), help="The order of day, month and year.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--once", is_flag=True, help="Do not remember this for the feed's other tables.")
@options.who
@options.with_workspace()
def accept(
    workspace: "Workspace",
    ids: Sequence[int],
    every: bool,
    answer: dict[str, str],
    runner_up: int | None,
    once: bool,
    who: str,
    **changes: Any,
) -> None:
    """Accept tables. The next run loads them.

    Each is taken in its likeliest reading, unless the options say otherwise.
    """
    from pytheas_core.pipeline.decisions import accept_all, decide
    from pytheas_core.pipeline.rulings import Ruling

    corrections = _corrections(**changes)
    if every == bool(ids) or (every and (answer or runner_up or once or corrections != Hints())):
        raise click.UsageError("Name the tables by id, or pass --all with no other option.")
    if not all(number.isdecimal() for pair in answer.items() for number in pair):
        raise click.BadParameter("write two numbers, as in 1=2", param_hint="--answer")
    choices = {int(doubt) - 1: int(option) - 1 for doubt, option in answer.items()}
    rulings = [
        Ruling(table=id, choices=choices, corrections=corrections | _rows(workspace, id, runner_up), remember=not once)
        for id in ids
    ]
    _settle(workspace, accept_all(workspace, who) if every else decide(workspace, rulings, who), ids)


@review.command()
@_ids
@click.option(
    "--always/--once",
    "remember",
    default=None,
    help="Whether to reject the feed's other tables of this layout too.  [default: if it was held for its layout]",
)
@options.who
@options.with_workspace()
def reject(workspace: "Workspace", ids: Sequence[int], remember: bool | None, who: str) -> None:
    """Reject tables. The next run takes out any of their rows that were loaded."""
    from pytheas_core.pipeline.decisions import decide
    from pytheas_core.pipeline.rulings import Ruling

    if not ids:
        raise click.UsageError("Name the tables by id.")
    _settle(workspace, decide(workspace, [Ruling(table=id, reject=True, remember=remember) for id in ids], who), ids)


@review.command()
@click.argument("decision", type=click.IntRange(1, 2**31 - 1))
@options.who
@options.with_workspace()
def undo(workspace: "Workspace", decision: int, who: str) -> None:
    """Undo a decision. The next run takes out the rows that it let in."""
    from pytheas_core.pipeline.decisions import undo

    undo(workspace, decision, who)
    click.echo(f"Undid decision {decision}.")
    _settle(workspace, [], [])


def _corrections(rename: dict[str, str], type: dict[str, Any], **spellings: Any) -> Hints:
    if unknown := set(type.values()) - set(get_args(ColumnType)):
        raise click.BadParameter(
            f"{unknown.pop()} is not one of {', '.join(get_args(ColumnType))}", param_hint="--type"
        )
    columns = {key: ColumnHint(name=rename.get(key), type=type.get(key)) for key in (*rename, *type)}
    return Hints(columns=columns, **spellings)


def _rows(workspace: "Workspace", id: int, runner_up: int | None) -> Hints:
    from pytheas_core.pipeline.queries import table_by_id

    if runner_up is None:
        return Hints()
    with workspace.catalog.read() as session:
        reading = table_by_id(session, id).reading
    if not reading or runner_up > len(reading.rivals):
        raise PytheasError(f"Table {id} has no runner-up {runner_up}. `pytheas review show {id}` numbers them.")
    return Hints(layouts=reading.rivals[runner_up - 1].layouts)


def _settle(workspace: "Workspace", decisions: Sequence[int], ids: Sequence[int]) -> None:
    from pytheas_core.catalog.models import Decision
    from pytheas_core.cli.display import printable
    from pytheas_core.pipeline.decisions import settle
    from pytheas_core.pipeline.status import held_tables

    settle(workspace)
    held = held_tables(workspace)
    if ids:
        with workspace.catalog.read() as session:
            lines = [f"Recorded decision {id}: {session.get_one(Decision, id).summary}." for id in decisions]
    else:
        lines = [f"Recorded {counted(len(decisions), 'decision')}."] * bool(decisions)
    lines += [f"Table {table.id} has another doubt: {table.reason}" for _, table in held if table.id in ids]
    for line in (*lines, f"{len(held):,} still held. The next `pytheas ingest` or Dagster run updates the warehouse."):
        click.echo(printable(line))
