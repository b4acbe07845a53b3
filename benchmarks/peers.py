"""The peers' loads, run as `peers.py NAME DROPS TARGET` in an environment of their own."""

import hashlib
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path


def dlt(drops: str, target: str, chunk_size: int = 100_000) -> None:
    """dlt's fastest reader: DuckDB's CSV reader, handing over Arrow in larger chunks than its default."""
    import dlt
    from dlt.sources.filesystem import filesystem, read_csv_duckdb

    kind, _, folder = target.partition("+")
    options = {"loader_file_format": "parquet"}
    if kind in ("delta", "iceberg"):
        destination, options = dlt.destinations.filesystem(folder), options | {"table_format": kind}
    elif target.startswith("mysql"):
        destination = dlt.destinations.sqlalchemy(target.replace("mysql:", "mysql+pymysql:"))
    elif "://" in target:
        destination, options = dlt.destinations.postgres(target), {"loader_file_format": "csv"}
    else:
        destination = dlt.destinations.duckdb(target)
    rows = filesystem(drops, file_glob="*.csv") | read_csv_duckdb(use_pyarrow=True, chunk_size=chunk_size)
    pipeline = dlt.pipeline("benchmark", destination=destination, dataset_name="drops")
    pipeline.run(rows, table_name="orders", **options)


def duckdb(drops: str, target: str) -> None:
    """A statement for each file, with types from a sample."""
    import duckdb

    first, *others = sorted(Path(drops).glob("*.csv"))
    with duckdb.connect(target) as connection:
        connection.execute(f"CREATE SCHEMA drops; CREATE TABLE drops.orders AS FROM read_csv('{first}')")
        for file in others:
            connection.execute(f"INSERT INTO drops.orders FROM read_csv('{file}')")


def arrow(drops: str, target: str, kept: bool = False) -> None:
    """No loader, but a floor: Arrow's reader, told the types, with no checks.

    If `kept`, it also does what Pytheas must whatever it checks: copy and hash the file, stage rows and add lineage.
    """
    import duckdb
    import pyarrow as pa
    from pyarrow import csv

    (file,) = Path(drops).glob("*.csv")
    types = {"amount": pa.decimal128(18, 2), "placed_at": pa.timestamp("us")}
    # Blocks of just under one of DuckDB's row groups.
    options = (
        csv.ReadOptions(block_size=12_000_000),
        None,
        csv.ConvertOptions(column_types=types, strings_can_be_null=True),
    )
    rows, lineage = csv.open_csv(file, *options), ""
    if kept:
        with ThreadPoolExecutor(1) as thread, pa.ipc.new_stream("staged", rows.schema) as staged:
            copied = thread.submit(_copy, file)
            for batch in rows:
                staged.write_batch(batch)
        rows = pa.ipc.open_stream(pa.memory_map("staged"))
        lineage = f", id + 1 AS _row, '{file.name}' AS _file, '{copied.result()[:16]}' AS _load"
    with duckdb.connect(target) as connection:
        connection.register("parsed", rows)
        connection.execute(f"CREATE SCHEMA drops; CREATE TABLE drops.orders AS SELECT *{lineage} FROM parsed")


def _copy(file: Path) -> str:
    digest = hashlib.sha256()
    with file.open("rb") as source, Path("copy").open("wb") as copy:
        while block := source.read(8 << 20):
            digest.update(block)
            copy.write(block)
    return digest.hexdigest()


if __name__ == "__main__":
    peers = {"dlt": dlt, "dlt, default chunks": partial(dlt, chunk_size=5000), "duckdb": duckdb}
    peers |= {"arrow": arrow, "arrow, copy, staging and lineage": partial(arrow, kept=True)}
    peers[sys.argv[1]](*sys.argv[2:])
