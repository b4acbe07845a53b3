"""The peers' loads, run as `peers.py NAME DROPS TARGET` in an environment of their own."""

import sys
from functools import partial
from pathlib import Path


def dlt(drops: str, target: str, chunk_size: int = 100_000) -> None:
    """dlt's fastest reader: DuckDB's CSV reader, handing over Arrow in larger chunks than its default."""
    import dlt
    from dlt.sources.filesystem import filesystem, read_csv_duckdb

    on_postgresql = "://" in target
    destination = dlt.destinations.postgres(target) if on_postgresql else dlt.destinations.duckdb(target)
    rows = filesystem(drops, file_glob="*.csv") | read_csv_duckdb(use_pyarrow=True, chunk_size=chunk_size)
    pipeline = dlt.pipeline("benchmark", destination=destination, dataset_name="drops")
    pipeline.run(rows, table_name="orders", loader_file_format="csv" if on_postgresql else "parquet")


def duckdb(drops: str, target: str) -> None:
    """A statement for each file, with types from a sample."""
    import duckdb

    first, *others = sorted(Path(drops).glob("*.csv"))
    with duckdb.connect(target) as connection:
        connection.execute(f"CREATE SCHEMA drops; CREATE TABLE drops.orders AS FROM read_csv('{first}')")
        for file in others:
            connection.execute(f"INSERT INTO drops.orders FROM read_csv('{file}')")


if __name__ == "__main__":
    peers = {"dlt": dlt, "dlt, default chunks": partial(dlt, chunk_size=5000), "duckdb": duckdb}
    peers[sys.argv[1]](*sys.argv[2:])
