"""`pytheas facts`: what the numbers of some files mean. `pytheas compare-facts`: how well each system says so."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from pytheas_core.cli.output import Json, error_json, print_json
from pytheas_core.doubts import GATE
from pytheas_core.errors import Refused

if TYPE_CHECKING:
    from pytheas_core.settings import Settings

# A file's facts are printed as one line, so they are all in memory.
MOST_CELLS = 250_000
_FILE = click.Path(dir_okay=False, path_type=Path)
_SHOWN = ("scale", "unit", "currency", "physical_unit", "period", "entity", "measure")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--weights", type=_FILE, help="Weights from `pytheas compare-facts --out`.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
def facts(files: tuple[Path, ...], weights: Path | None, as_json: bool) -> None:
    """Say what the numbers in FILES mean.

    Each has an entity, measure, period, scale, unit and currency. A part that is not sure is followed by a question
    mark. The tuples of the relations in pytheas.toml come last.
    """
    from pytheas_core.facts.model import load_weights
    from pytheas_core.parallel import each
    from pytheas_core.settings import Settings

    load_weights(weights)
    refused = False
    for line in each(partial(_read, Settings.load(), weights), files):
        refused |= "error" in line
        (print_json if as_json else _report)(line)
    raise click.exceptions.Exit(refused)


def _read(settings: "Settings", weights: Path | None, file: Path) -> Json:
    from pytheas_core.discovery.model import load_model
    from pytheas_core.facts.fact import facts_of
    from pytheas_core.facts.model import load_weights
    from pytheas_core.facts.passage import prose_of
    from pytheas_core.facts.records import fact_json
    from pytheas_core.facts.relations import tuples_of
    from pytheas_core.tables.interpret import interpret

    try:
        name = file.as_posix()
        found = interpret(
            file, settings.route(name).hints, name=name, model=load_model(settings.model, settings.method)
        )
        tables = found.gated(settings.threshold)
        if (cells := sum(table.reading.row_count * len(table.plans) for table in tables)) > MOST_CELLS:
            raise Refused(
                "too_large",
                f"Its tables have {cells:,} cells, and this command takes {MOST_CELLS:,}. "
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
            line["relations"] += [where | asdict(each) for each in tuples_of(relation, grid, reading, prose)]
        line["in_doubt"] += [where | {"reasons": table.reasons}] * table.held
    return line


def _report(line: Json) -> None:
    from pytheas_core.cli.display import printable

    if "error" in line:
        click.echo(printable(f"{line['file']}: {line['error']}"), err=True)
        return
    click.secho(printable(f"{line['file']}: {len(line['facts']):,} facts"), bold=True)
    for table in line["in_doubt"]:
        click.echo(printable(f"Table {table['table']} is in doubt. {' '.join(table['reasons'])}"))
    known = [name for name in _SHOWN if any(fact[name] for fact in line["facts"])]
    rows = [
        [f"{fact['table']}:{fact['row']},{fact['column']}", fact["value"], *(_part(fact, name) for name in known)]
        for fact in line["facts"]
    ]
    _columns([["cell", "value", *known], *rows] * bool(rows))
    for found in line["relations"]:
        arguments, through = ", ".join(found["arguments"].values()), f" through {found['through']}"
        click.echo(
            printable(f"{found['relation']}({arguments}){through * bool(found['through'])}: {found['probability']:.2f}")
        )


def _part(fact: Json, name: str) -> str:
    return f"{fact[name][:48]}{'?' * (fact['evidence'][name]['probability'] < GATE)}" if fact[name] else ""


def _columns(rows: Sequence[Sequence[str]]) -> None:
    from pytheas_core.cli.display import printable

    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo("  ".join(map(str.ljust, map(printable, row), widths)).rstrip())


@click.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--folds", type=click.IntRange(2), default=5, show_default=True, help="A group stays in one fold.")
@click.option("--linguistic", is_flag=True, help="Add spaCy's features, and leave out each sort of them in turn.")
@click.option(
    "--train-on", metavar="SUBFOLDER", help="Train on this subfolder and test on the rest, in place of folds."
)
@click.option("--predictions", type=_FILE, help="Write JOINT's held-out facts here, as `pytheas facts --json` would.")
@click.option("--out", type=_FILE, help="Write JOINT's weights here, fitted to every file.")
def compare_facts(
    folder: Path, folds: int, linguistic: bool, train_on: str | None, predictions: Path | None, out: Path | None
) -> None:
    """Compare the four systems of facts on labelled files.

    They are TABLE, TEXT, MERGE and JOINT. Each NAME.csv in or under FOLDER has a NAME.json beside it, with its "group"
    and some of its "facts".
    """
    from pytheas_core.learning.fact_systems import Comparison

    comparison = Comparison(folder, folds=folds, linguistic=linguistic, train_on=train_on)
    _columns(comparison.report())
    try:
        if predictions:
            comparison.write_predictions(predictions)
        if out:
            comparison.weights().save(out)
    except OSError as error:
        raise click.ClickException(f"Cannot write {error.filename}: {error.strerror}.") from error
