"""Record what the installed Pytheas stores in a week of use: `python tests/released/record.py tests/released/VERSION`.

Run it once for each release, with that release's code. What it writes is never edited.
"""

import base64
import gzip
import json
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import chdir, closing
from datetime import date, timedelta
from pathlib import Path

import duckdb

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "drops"
SETTINGS = """facts = true

[[routes]]
glob = "muehlental/*"
table = "muehlental.meters"
mode = "replace"

[[routes]]
glob = "life/stock*"
mode = "merge"
key = ["id"]
"""


def pytheas(*arguments):
    return subprocess.check_output([Path(sys.executable).with_name("pytheas"), *map(str, arguments)], text=True)


def held(name):
    return next(
        line["id"] for line in map(json.loads, pytheas("review", "list", "--json").splitlines()) if name in line["file"]
    )


def use():
    shutil.copytree(
        EXAMPLES, "drops", ignore=shutil.ignore_patterns("sales_2026-01.csv", "library_use.csv"), dirs_exist_ok=True
    )
    pytheas("ingest", "drops")
    pytheas("review", "accept", held("deliveries"), "--date-order", "dmy", "--as", "ops")
    pytheas("review", "add-user", "ops", "--password", "a long password")

    march = Path("drops/larkfield/2026/sales_2026-03.csv")
    april = march.read_text().replace("SO-10", "SO-11").replace("2026-03", "2026-04").replace("March", "April")
    march.write_text(march.read_text().replace("Mill Lane", "Mill Road", 1))
    march.with_name("sales_2026-04.csv").write_text(april.replace("Quantity", "Qty"))
    pytheas("ingest", "drops")
    pytheas("retract", "waste.csv", "--as", "ops")


def orders(name, numbers, amount="{}.25"):
    """Write a file of the folder `life`, and ingest it."""
    rows = (f"{1000 + n},{date(2026, 1, 1) + timedelta(n)},Part {'ABCDEFG'[n % 7]},{amount.format(n)}" for n in numbers)
    Path("drops/life").mkdir(parents=True, exist_ok=True)
    Path("drops/life", name).write_text("\n".join(["Id,Day,Item,Amount", *rows, ""]))
    pytheas("ingest", "drops")


def live():
    """A feed of each kind, among them two whose rows that release lost or doubled."""
    Path(".pytheas").mkdir()
    Path(".pytheas/pytheas.toml").write_text(SETTINGS)
    orders("old_1.csv", range(8))
    pytheas("prune", "--older-than", 0)
    for name, spans in {"ytd": [(0, 8), (0, 16), (0, 24)], "window": [(0, 10), (3, 13), (6, 16)]}.items():
        for number, span in enumerate(spans, 1):
            orders(f"{name}_{number}.csv", range(*span))
            if number == 2:
                pytheas("review", "accept", held(name), "--as", "ops")
    orders("stock_1.csv", range(8))
    orders("stock_2.csv", range(4, 12), "{}.75")
    orders("doubled_1.csv", range(10))
    orders("doubled_2.csv", range(8, 18))
    orders("lost.csv", range(10))
    orders("lost.csv", range(3, 10))
    orders("again_1.csv", range(8))
    orders("again_2.csv", range(8))
    pytheas("reprocess", "life/again_1.csv")


def warehouse_sql():
    def text(value):
        return "NULL" if value is None else "'" + value.replace("'", "''") + "'"

    with closing(duckdb.connect(".pytheas/warehouse.duckdb")) as warehouse:
        listed = "SELECT schema_name, schema_name || '.' || table_name, sql, comment FROM duckdb_tables() ORDER BY 2"
        for schema, table, create, comment in warehouse.execute(listed).fetchall():
            yield f"CREATE SCHEMA IF NOT EXISTS {schema};\n{create}\nCOMMENT ON TABLE {table} IS {text(comment)};"
            for row in warehouse.execute(f"SELECT COLUMNS(*)::VARCHAR FROM {table}").fetchall():
                yield f"INSERT INTO {table} VALUES ({', '.join(map(text, row))});"
        listed = "SELECT schema_name, table_name, column_name, comment FROM duckdb_columns() WHERE NOT internal"
        for schema, table, column, comment in warehouse.execute(f"{listed} AND comment <> ''").fetchall():
            yield f'COMMENT ON COLUMN {schema}.{table}."{column}" IS {text(comment)};'


def record(out):
    out.mkdir()
    with closing(sqlite3.connect(".pytheas/catalog.sqlite")) as catalog:
        (out / "catalog.sql").write_text("\n".join(catalog.iterdump()).replace(str(Path.cwd()), "/site") + "\n")
    (out / "warehouse.sql").write_text("\n".join(warehouse_sql()) + "\n")
    files = {
        path.as_posix(): base64.b64encode(gzip.compress(path.read_bytes(), mtime=0)).decode()
        for path in sorted(Path().rglob("*"))
        if path.is_file() and not path.name.startswith(("catalog.", "warehouse."))
    }
    (out / "files.json").write_text(json.dumps(files, indent=0) + "\n")


if __name__ == "__main__":
    out = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as site, chdir(site):
        live()
        use()
        record(out)
