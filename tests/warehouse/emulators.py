"""The emulators of Snowflake and BigQuery, on loopback. Run as a module, this is Snowflake's."""

import os
import pickle
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.servers import ROOT, free_port, serving

BIGQUERY = ROOT / ".tools/bigquery"
# Its own BIGNUMERIC is wider than any type of DuckDB's, so that no table with one can be created.
_BQEMULATOR = """
from bqemulator import cli
from bqemulator.storage import type_map
type_map._BQ_TO_DUCKDB["BIGNUMERIC"] = "DECIMAL(38, 10)"
cli.main()
"""


@contextmanager
def running_snowflake():
    port = free_port()
    with serving([sys.executable, "-m", __name__, str(port)], port, cwd=ROOT):
        yield port


@contextmanager
def running_bigquery(folder):
    """It needs an older DuckDB, so it has an environment of its own."""
    if not (BIGQUERY / "bin/bqemulator").exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("bqemulator is missing: `scripts/install-emulators`")
    # It would download these extensions if they were not in its home folder.
    ask = "import duckdb; print(duckdb.sql('PRAGMA platform').fetchone()[0])"
    platform = subprocess.check_output([BIGQUERY / "bin/python", "-c", ask], text=True).strip()
    extensions = list(BIGQUERY.glob("lib/*/site-packages/duckdb_extension_*/extensions/*/*.duckdb_extension"))
    assert sorted(each.stem for each in extensions) == ["avro", "spatial"]
    for extension in extensions:
        (target := folder / ".duckdb/extensions" / extension.parent.name / platform).mkdir(parents=True, exist_ok=True)
        shutil.copy(extension, target)
    port = free_port()
    command = [BIGQUERY / "bin/python", "-c", _BQEMULATOR, "start", "--rest-port", str(port), "--grpc-port", "0"]
    with serving(command, port, cwd=folder, env=os.environ | {"HOME": str(folder)}):
        yield port


def serve_snowflake(port):
    import uvicorn
    from fakesnow.server import app as emulator
    from fakesnow.server import sessions, shared_fs
    from starlette.requests import Request
    from starlette.responses import Response

    async def app(scope, receive, send):
        if scope.get("path") == "/query":
            # The emulator sends the connector a null timestamp as 1970, so the tests read through this door.
            asked = await Request(scope, receive).json()
            rows = shared_fs.connect(asked["database"]).cursor().execute(asked["sql"]).fetchall()
            return await Response(pickle.dumps(rows))(scope, receive, send)
        if scope.get("path") == "/session/v1/login-request":
            # Snowflake in time rolls back the transaction of a client that has gone. Here the next login does.
            for session in sessions.values():
                session.rollback()
        return await emulator(scope, receive, send)

    uvicorn.run(app, host="127.0.0.1", port=port, log_level="error")


if __name__ == "__main__":
    serve_snowflake(int(sys.argv[1]))
