"""Write each sheet of a workbook as CSV. This runs as a script, in a process of its own: see `workbook.py`.

Arguments: the memory allowed, in bytes, and a folder that holds the file `workbook`. Sheet N is written to the file N
there, and one line of JSON for each sheet goes to standard output. It imports little, so that it starts quickly.
"""

import csv
import datetime
import json
import sys
from decimal import Decimal
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

LOCKED, UNREADABLE = 3, 4


def cell_text(value: object) -> str:
    match value:
        case str():
            return value
        case bool():
            return "TRUE" if value else "FALSE"
        case float():
            # A spreadsheet keeps 15 digits. Any more are the noise of binary fractions.
            text = f"{value + 0.0:.15g}" if abs(value) < 1e15 else repr(value)
            return f"{Decimal(text):f}" if "e-" in text and abs(value) > 1e-10 else text
        case datetime.datetime():
            return value.isoformat(" ")
        case datetime.timedelta():
            minutes, rest = divmod(abs(value), datetime.timedelta(minutes=1))
            sign = "-" if value.days < 0 else ""
            fraction = f".{rest.microseconds:06}" if rest.microseconds else ""
            return f"{sign}{minutes // 60:02}:{minutes % 60:02}:{rest.seconds:02}{fraction}"
        case CellError():
            return value.value
    return str(value)


def write_sheets(folder: Path) -> None:
    with (folder / "workbook").open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    for index, about in enumerate(workbook.sheets_metadata):
        if about.typ != SheetTypeEnum.WorkSheet:
            continue
        sheet = workbook.get_sheet_by_index(index, load_merged_cells=False)
        if sheet.start is None or sheet.end is None:
            continue
        # Rows are counted from the top of the sheet, but cells from the first column in use.
        margin = [""] * sheet.start[1]
        with (folder / str(index)).open("w", encoding="utf-8", newline="") as out:
            rows = sheet.iter_rows(preserve_errors=True)
            csv.writer(out, quoting=csv.QUOTE_ALL).writerows([*margin, *map(cell_text, row)] for row in rows)
        print(json.dumps({"name": about.name, "file": str(index), "width": sheet.end[1] + 1}))


def main(memory: str, folder: str) -> int:
    if sys.platform == "linux":
        import resource

        allowed = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (int(memory) if allowed < 0 else min(int(memory), allowed), allowed))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        write_sheets(Path(folder))
    except PasswordError:
        return LOCKED
    except CalamineError as error:
        print(error, file=sys.stderr)
        return UNREADABLE
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
