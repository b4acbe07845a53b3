"""`pytheas extract`: write each table of some files as a clean file of its own."""

import hashlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, get_args

import click

from pytheas_core.cli.options import as_json
from pytheas_core.cli.output import Json, error_json, file_json, print_json, table_json
from pytheas_core.errors import BadHint, Refused
from pytheas_core.model import DEFAULT_THRESHOLD, Hints, Shape, Spans, parse_delimiter
from pytheas_core.phrases import counted, rounded_down

if TYPE_CHECKING:
    from pytheas_core.model import Reading
    from pytheas_core.tables import FileFormat, OutputNames

HELD_FOLDER = "held"
# Exit statuses. The lower one wins.
SOME_REFUSED, SOME_HELD = 1, 3


def _widths(text: str) -> tuple[int, ...]:
    return tuple(map(int, text.split(",")))


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "parquet", "spreadsheet"]),
    default="csv",
    show_default=True,
    help="A spreadsheet file is CSV in which no text can run as a formula.",
)
@click.option("--tidy", is_flag=True, help="Write each table in its likeliest tidy form.")
@click.option("--shape", type=click.Choice(get_args(Shape)), help="The tidy form to write, where two are likely.")
@click.option("--spans", type=click.Choice(get_args(Spans)), help="Which columns the upper labels of a header cover.")
@click.option("--accept", is_flag=True, help="Take tables in doubt in their likeliest reading.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1),
    default=DEFAULT_THRESHOLD,
    show_default=True,
    help="The confidence under which a table is held.",
)
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read dates such as 01/02/2024.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--encoding", help="The files' encoding, in place of detection.")
@click.option("--delimiter", type=parse_delimiter, metavar="TEXT", help="The files' delimiter, such as ';' or tab.")
@click.option("--widths", type=_widths, metavar="N,N...", help="The widths of the columns of fixed-width text.")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="A model from `pytheas train`.")
@as_json
def extract(
    files: tuple[Path, ...],
    out: Path,
    file_format: "FileFormat",
    tidy: bool,
    accept: bool,
    threshold: float,
    model: Path | None,
    as_json: bool,
    **hints: Any,
) -> None:
    """Write each table as clean CSV or Parquet, with its CSVW.

    A table in doubt goes to the folder `held` inside --out, and the exit status is then 3.
    """
    from pytheas_core.parallel import each
    from pytheas_core.tables import OutputNames

    hints["shape"] = hints["shape"] or ("tidy" if tidy else None)
    files = tuple(dict.fromkeys(files))
    outputs = OutputNames(file_format, files)
    statuses = set()
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".partial-", dir=out) as stage:
            write = partial(_write, Path(stage).resolve(), file_format, Hints(**hints), model, threshold)
            for file, result in zip(files, each(write, list(enumerate(files))), strict=True):
                line = _place(file, result, outputs, out, accept)
                statuses |= {SOME_REFUSED} if "error" in line or "unread" in line else set()
                statuses |= {SOME_HELD for table in line.get("tables", ()) if table["state"] == "held"}
                (print_json if as_json else _report)(line)
    except OSError as error:
        raise click.ClickException(f"Cannot write to {out}: {error.strerror}.") from error
    if SOME_HELD in statuses and not as_json:
        click.echo("Check the held tables, then give an option such as --date-order, or --accept.", err=True)
    raise click.exceptions.Exit(min(statuses, default=0))


@dataclass(frozen=True)
class _Written:
    """A file whose tables have been written to the staging folder."""

    reading: "Reading"
    sha256: str
    # For each table: where it was written, and why it is held.
    paths: list[Path]
    reasons: list[list[str]]


def _write(
    stage: Path, format: "FileFormat", hints: Hints, model: Path | None, threshold: float, job: tuple[int, Path]
) -> _Written | Refused:
    """Write one file's tables to the staging folder, or return its refusal. This may run in a worker process."""
    from pytheas_core.discovery import load_model
    from pytheas_core.facts import add_column_meanings
    from pytheas_core.tables import write_table
    from pytheas_core.tables.interpret import interpret

    index, file = job
    try:
        found = interpret(file, hints, name=file.as_posix(), model=load_model(model))
        tables = found.gated(threshold)
        with file.open("rb") as source:
            sha256 = hashlib.file_digest(source, "sha256").hexdigest()
    except Refused as refusal:
        return refusal
    except BadHint as error:
        return Refused("settings", str(error))
    except OSError as error:
        return Refused("unreadable", f"Cannot read {file}: {error.strerror}.")
    paths = [stage / f"{index}-{table.reading.number}" for table in tables]
    for table, path in zip(tables, paths, strict=True):
        write_table(table.accept(), path, format)
    return _Written(
        add_column_meanings(found), sha256, paths, [table.reasons if table.held else [] for table in tables]
    )


def _place(file: Path, written: _Written | Refused, outputs: "OutputNames", out: Path, accept: bool) -> Json:
    """Move one file's staged tables to their final names, and return the file's line of JSON."""
    from pytheas_core.tables import describe, stem_of

    if isinstance(written, Refused):
        return error_json(str(file), written.message, written.cause)
    reading, lines = written.reading, []
    for table, staged, reasons in zip(reading.tables, written.paths, written.reasons, strict=True):
        status = "automatic" if not reasons else "accepted" if accept else "held"
        document = partial(describe, table, source=file.as_posix(), sha256=written.sha256, review_status=status)
        folder = out / HELD_FOLDER if status == "held" else out
        path = outputs.place(staged, folder, stem_of(file, table, len(reading.tables) == 1), document)
        state = {"state": "held", "reasons": reasons} if status == "held" else {"state": "written"}
        lines.append(table_json(table) | state | {"path": str(path), "row_count": table.row_count})
    return file_json(str(file), lines, reading)


def _report(line: Json) -> None:
    from pytheas_core.cli.display import printable

    for problem in [line["error"]] if "error" in line else line.get("unread", ()):
        click.echo(printable(f"{line['file']}: {problem}"), err=True)
    for table in line.get("tables", ()):
        about = f"{counted(table['row_count'], 'row')}, confidence {rounded_down(table['confidence'])}"
        click.echo(printable(f"{line['file']} -> {table['path']}: {about}"))
        for reason in table["reasons"] if table["state"] == "held" else ():
            click.echo(printable(f"  held: {reason}"))
