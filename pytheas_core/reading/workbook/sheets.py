"""Write each sheet of a workbook as CSV. This runs as a script, in a process of its own: see `read.py`.

Arguments: the memory allowed, in bytes, and a folder that holds the file `workbook`. Sheet N is written to the file N
there, and one line of JSON for each sheet goes to standard output. It imports little, so that it starts quickly.
"""

import csv
import datetime
import json
import re
import sys
import zipfile
from decimal import Decimal
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum

LOCKED, UNREADABLE = 3, 4
# A formula whose result is empty text has the type "str", and its empty value is the true one.
_NO_RESULT = re.compile(rb'<c r="[A-Z]+(\d+)"(?![^<>]*t="str")[^<>]*><f(?:[^<>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')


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


def rows_without_results(archive: zipfile.ZipFile) -> dict[str, list[int]]:
    """The rows of each sheet of an .xlsx file that have a formula with no result, as scripts save them."""
    paths = {PurePosixPath(name).name: name for name in archive.namelist() if name.startswith("xl/worksheets/")}
    found = {base: rows for base, path in paths.items() if base.endswith(".xml") and (rows := _scan(archive, path))}
    if not found:
        return {}
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.get("name", ""): found[base]
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.items()
        if key.endswith("}id") and (base := targets.get(link)) in found
    }


def _scan(archive: zipfile.ZipFile, path: str) -> list[int]:
    rows: set[int] = set()
    with archive.open(path) as sheet:
        text = b""
        while block := sheet.read(1 << 20):
            text = text[-16_384:] + block  # A cell may straddle two blocks.
            if b"<f" in text:
                rows.update(map(int, _NO_RESULT.findall(text)))
    return sorted(rows)


def write_sheets(folder: Path) -> None:
    with (folder / "workbook").open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    lacking: dict[str, list[int]] = {}
    if zipfile.is_zipfile(folder / "workbook"):
        with zipfile.ZipFile(folder / "workbook") as archive:
            lacking = rows_without_results(archive)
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
        facts = {"name": about.name, "width": sheet.end[1] + 1, "no_results": lacking.get(about.name, [])}
        print(json.dumps({"file": str(index), **facts}))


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
