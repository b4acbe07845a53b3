"""`pytheas extract`: each table of some files as a clean file of its own."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from pytheas_core.cli.output import Json, error_json, file_json, print_json, table_json
from pytheas_core.doubts import GATE
from pytheas_core.errors import BadHint, Refused
from pytheas_core.hints import Hints

if TYPE_CHECKING:
    from pytheas_core.tables.export import Exporter, FileFormat
    from pytheas_core.tables.table import Table

SOME_REFUSED, SOME_HELD = 1, 3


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
@click.option("--accept", is_flag=True, help="Take tables in doubt in their likeliest reading.")
@click.option("--threshold", type=click.FloatRange(0, 1), default=GATE, show_default=True, help="The gate.")
@click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read dates such as 01/02/2024.")
@click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark.")
@click.option("--encoding", help="The files' encoding, in place of detection.")
@click.option("--delimiter", help="The files' delimiter, in place of detection.")
@click.option("--model", type=click.Path(exists=True, path_type=Path), help="A model from `pytheas train`.")
@click.option("--json", "as_json", is_flag=True, help="Print one line of JSON for each file.")
def extract(
    files: tuple[Path, ...],
    out: Path,
    file_format: "FileFormat",
    accept: bool,
    threshold: float,
    model: Path | None,
    as_json: bool,
    **hints: Any,
) -> None:
    """Write each table of FILES as clean CSV or Parquet, beside its CSVW metadata.

    A table in doubt goes to the folder `held` inside --out, and the exit status is then 3.
    """
    from pytheas_core.discovery.model import load_model
    from pytheas_core.tables.export import Exporter
    from pytheas_core.tables.interpret import interpret

    exporter, finder = Exporter(out, file_format, files), load_model(model)
    statuses = set()
    for file in dict.fromkeys(files):
        try:
            found = interpret(file, Hints(**hints), model=finder)
            tables = _write(exporter, file, found.gated(threshold), accept)
            line = file_json(str(file), tables, found.reading.parts)
            statuses |= {SOME_HELD for table in tables if table["state"] == "held"}
        except (Refused, BadHint) as error:
            line = error_json(str(file), str(error), error.cause if isinstance(error, Refused) else "bad_hint")
            statuses.add(SOME_REFUSED)
        (print_json if as_json else _report)(line)
    if SOME_HELD in statuses and not as_json:
        click.echo(
            "Check the held tables. Then answer with an option such as --date-order, or pass --accept.", err=True
        )
    raise SystemExit(min(statuses, default=0))


def _write(exporter: "Exporter", file: Path, tables: "list[Table]", accept: bool) -> list[Json]:
    with file.open("rb") as source:
        sha256 = hashlib.file_digest(source, "sha256").hexdigest()
    lines = []
    for table in tables:
        status = "automatic" if not table.held else "accepted" if accept else "held"
        try:
            path = exporter.write(
                table.accept() if accept else table, file, sha256, alone=len(tables) == 1, status=status
            )
        except OSError as error:
            raise click.ClickException(f"Cannot write to {exporter.folder}: {error.strerror}.") from error
        state = {"state": "held", "reasons": table.reasons} if status == "held" else {"state": "written"}
        lines.append(table_json(table.reading) | state | {"path": str(path), "row_count": table.reading.row_count})
    return lines


def _report(line: Json) -> None:
    from pytheas_core.cli.display import printable

    if "error" in line:
        click.echo(printable(f"{line['file']}: {line['error']}"), err=True)
    for table in line.get("tables", ()):
        rows = f"{table['row_count']:,} row{'s' * (table['row_count'] != 1)}"
        click.echo(printable(f"{line['file']} -> {table['path']}: {rows}, confidence {table['confidence']:.2f}"))
        for reason in table["reasons"] if table["state"] == "held" else ():
            click.echo(printable(f"  held: {reason}"))
