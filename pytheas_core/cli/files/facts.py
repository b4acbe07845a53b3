"""The `pytheas facts` command, which prints what the numbers in some files mean."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli.output import Json, error_json, print_json
from pytheas_core.errors import Refused
from pytheas_core.model import DEFAULT_THRESHOLD

if TYPE_CHECKING:
    from pytheas_core.settings import Settings

# A file's facts are printed as one line, so they are all in memory.
_MAX_CELLS = 250_000
_PRINTED_PARTS = ("scale", "unit", "currency", "physical_unit", "period", "entity", "measure")
# Longer labels are cut, so that a fact fits on a line.
_MAX_PART_WIDTH = 48


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--weights",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A file of weights to use in place of the shipped ones.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
def facts(files: tuple[Path, ...], weights: Path | None, as_json: bool) -> None:
    """Say what the numbers in FILES mean.

    Each has an entity, measure, period, scale, unit and currency. A part that is not sure is followed by a question
    mark. The tuples of the relations in pytheas.toml come last.
    """
    from pytheas_core.facts import load_weights
    from pytheas_core.parallel import each
    from pytheas_core.settings import Settings

    # Report a bad weights file once, before any file is read.
    load_weights(weights)
    refused = False
    for line in each(partial(_file_facts, Settings.load(), weights), files):
        refused |= "error" in line
        (print_json if as_json else _print_facts)(line)
    raise click.exceptions.Exit(refused)


def _file_facts(settings: "Settings", weights: Path | None, file: Path) -> Json:
    """Return one file's line of JSON: its facts, relations and tables in doubt, or else an error."""
    from pytheas_core.discovery import load_model
    from pytheas_core.facts import fact_json, facts_of, find_tuples, load_weights, prose_of
    from pytheas_core.tables.interpret import interpret

    try:
        name = file.as_posix()
        found = interpret(
            file, settings.route(name).hints, name=name, model=load_model(settings.model, settings.method)
        )
        tables = found.gated(settings.threshold)
        if (cells := sum(table.reading.row_count * len(table.plans) for table in tables)) > _MAX_CELLS:
            raise Refused(
                "too_large",
                f"Its tables have {cells:,} cells, and this command takes {_MAX_CELLS:,}. "
                "Use `pytheas extract` for what each column means, or ingest it with `facts = true`.",
            )
    except Refused as refusal:
        return error_json(str(file), refusal.message, refusal.cause)
    except OSError as error:
        return error_json(str(file), f"Cannot read {file}: {error.strerror}.", "unreadable")
    line: Json = {"file": str(file), "facts": [], "relations": [], "in_doubt": []}
    for table in tables:
        grid, reading = table.body.grid, table.reading
        prose = prose_of(grid, reading, found.reading.tables)
        where = {"table": reading.number} | ({"part": reading.part} if reading.part else {})
        facts = facts_of(grid, reading, prose, load_weights(weights), settings.route(name).hints)
        line["facts"] += [where | fact_json(fact) for fact in facts]
        for relation in settings.relations:
            line["relations"] += [where | asdict(each) for each in find_tuples(relation, grid, reading, prose)]
        if table.held:
            line["in_doubt"].append(where | {"reasons": table.reasons})
    return line


def _print_facts(line: Json) -> None:
    from pytheas_core.cli.display import printable

    if "error" in line:
        click.echo(printable(f"{line['file']}: {line['error']}"), err=True)
        return
    click.secho(printable(f"{line['file']}: {len(line['facts']):,} facts"), bold=True)
    for table in line["in_doubt"]:
        click.echo(printable(f"Table {table['table']} is in doubt. {' '.join(table['reasons'])}"))
    known = [name for name in _PRINTED_PARTS if any(fact[name] for fact in line["facts"])]
    rows = [
        [
            f"{fact['table']}:{fact['row']},{fact['column']}",
            fact["value"],
            *(_format_part(fact, name) for name in known),
        ]
        for fact in line["facts"]
    ]
    if rows:
        _print_aligned([["cell", "value", *known], *rows])
    for found in line["relations"]:
        arguments = ", ".join(found["arguments"].values())
        through = f" through {found['through']}" if found["through"] else ""
        click.echo(printable(f"{found['relation']}({arguments}){through}: {found['probability']:.2f}"))


def _format_part(fact: Json, name: str) -> str:
    """Return the text of one part of a fact, with a question mark if it is not sure."""
    if not fact[name]:
        return ""
    mark = "?" if fact["evidence"][name]["probability"] < DEFAULT_THRESHOLD else ""
    return f"{fact[name][:_MAX_PART_WIDTH]}{mark}"


def _print_aligned(rows: Sequence[Sequence[str]]) -> None:
    from pytheas_core.cli.display import printable

    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, map(printable, row), widths)).rstrip())
