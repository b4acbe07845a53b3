"""Write tables as CSV or Parquet files, each beside its CSVW document."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import count
from pathlib import Path, PurePath
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pytheas_core.arrays import string_array
from pytheas_core.model import TableReading, safe_name
from pytheas_core.tables.csvw import NAMESPACE, Json
from pytheas_core.tables.table import Table

FileFormat = Literal["csv", "parquet", "spreadsheet"]

_SUFFIXES: dict[FileFormat, str] = {"csv": ".csv", "parquet": ".parquet", "spreadsheet": ".spreadsheet.csv"}
# File systems allow 255 bytes, which must also hold the part's name and the suffixes.
_MAX_STEM_BYTES = 150
# A spreadsheet set up for another separator starts a cell after it, whatever the quotes say.
_FORMULA_START = r"(^|[;\t\r\n])([\s\"]*[-=+@＝＋－＠])"
# Arrow writes a decimal with an exponent when it has more zeros than this after the point.
_PLAIN_DECIMALS = 6


class OutputNames:
    """Chooses the names of output files. A table replaces its own earlier output, and never any other file."""

    def __init__(self, format: FileFormat, inputs: Iterable[Path]) -> None:
        self._suffix = _SUFFIXES[format]
        self._taken = {path.resolve() for path in inputs}
        self._attempts: dict[Path, Iterator[int]] = {}

    def place(self, written: Path, folder: Path, stem: str, describe: Callable[..., Json]) -> Path:
        """Move a written table into `folder`, write its document beside it, and return its new path.

        `describe` takes the file's name as `url` and returns the document.
        """
        folder.mkdir(exist_ok=True)
        for attempt in self._attempts.setdefault(folder / stem, count(1)):
            path = folder / f"{stem}{f'_{attempt}' * (attempt > 1)}{self._suffix}"
            if self._is_free(path, document := describe(url=path.name)):
                break
        self._taken.add(path.resolve())
        # The document comes first, so that a run cut short still knows the file as its own.
        _metadata_of(path).write_text(json.dumps(document, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
        return written.replace(path)

    def _is_free(self, path: Path, document: Json) -> bool:
        metadata = _metadata_of(path)
        if {path.resolve(), metadata.resolve()} & self._taken:
            return False
        if not metadata.exists():
            return not path.exists()
        try:
            return _origin(json.loads(metadata.read_bytes())) == _origin(document)
        except (ValueError, LookupError, TypeError):
            # Not a document that Pytheas wrote.
            return False


def stem_of(source: PurePath, table: TableReading, alone: bool) -> str:
    """Return the stem of a table's output file: the source's, plus its part and number unless it is `alone`."""
    # The metadata names the file by a URL, and not every reader undoes escapes.
    stem = re.sub(r"[^\w.-]+", "_", PurePath(source.name.removesuffix(".gz")).stem).encode()[:_MAX_STEM_BYTES]
    labels = [] if alone else [safe_name(PurePath(table.part).stem), str(table.number)]
    return "-".join(filter(None, [stem.decode(errors="ignore"), *labels]))


def _metadata_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-metadata.json")


def _origin(document: Json) -> tuple[str, int]:
    derived = document["prov:wasDerivedFrom"]
    return derived["dc:isPartOf"]["@id"], derived[f"{NAMESPACE}table"]


def write_table(table: Table, path: Path, format: FileFormat) -> None:
    """Write a table's rows to `path` in the given format, a batch at a time."""
    with path.open("wb") as file:
        if format == "parquet":
            from pyarrow.parquet import ParquetWriter

            with ParquetWriter(file, table.schema) as writer:
                for batch in table.batches():
                    writer.write_batch(batch)
            return
        for_spreadsheet = format == "spreadsheet"
        # A spreadsheet takes a file for UTF-8 only if it starts with a byte order mark.
        file.write((",".join(table.schema.names) + "\n").encode("utf-8-sig" if for_spreadsheet else "utf-8"))
        for batch in table.batches():
            columns = [(_escape_formulas if for_spreadsheet else _as_csvw)(column) for column in batch.columns]
            spelled = pa.RecordBatch.from_arrays(columns, batch.schema.names)
            pyarrow.csv.write_csv(spelled, file, pyarrow.csv.WriteOptions(include_header=False))


def _escape_formulas(column: pa.Array) -> pa.Array:
    """Return the column with an apostrophe before any text that a spreadsheet would run as a formula."""
    return pc.replace_substring_regex(column, _FORMULA_START, r"\1'\2") if pa.types.is_string(column.type) else column


def _as_csvw(column: pa.Array) -> pa.Array:
    """Return the column as text in XML Schema's notation where Arrow's differs, and otherwise unchanged."""
    type = column.type
    if pa.types.is_timestamp(type) or pa.types.is_time(type):
        return pc.replace_substring(pc.replace_substring(column.cast(pa.string()), " ", "T"), ".000000", "")
    if pa.types.is_floating(type) and pc.any(pc.is_inf(column)).as_py():
        return pc.utf8_upper(column.cast(pa.string()))
    if pa.types.is_decimal(type) and type.scale > _PLAIN_DECIMALS:
        text = column.cast(pa.string())
        tiny = pc.match_substring(text, "E")
        plain = string_array([f"{Decimal(each):f}" for each in text.filter(tiny).to_pylist()])
        return pc.replace_with_mask(text, tiny, plain)
    return column
