import os
import uuid
from itertools import count

import pytest

from tests.warehouse.clients import KINDS
from tests.warehouse.emulators import running_bigquery, running_snowflake


@pytest.fixture(scope="session")
def snowflake_port():
    with running_snowflake() as port:
        yield port


@pytest.fixture(scope="session")
def bigquery_port(tmp_path_factory):
    with running_bigquery(tmp_path_factory.mktemp("bigquery")) as port:
        yield port


@pytest.fixture
def new_warehouse(request, tmp_path, monkeypatch):
    """A function that gives the URL of an empty warehouse of some kind."""
    numbers = count()

    def make(kind):
        (folder := tmp_path / f"warehouse {next(numbers)}").mkdir()
        if kind in ("postgresql", "mysql"):
            return request.getfixturevalue("postgres" if kind == "postgresql" else "mariadb").new_database()
        if kind == "snowflake":
            # The connector would otherwise read this user's settings, and ask which cloud it runs in.
            monkeypatch.setenv("SNOWFLAKE_HOME", str(folder))
            monkeypatch.setenv("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true")
            address = f"host=127.0.0.1&port={request.getfixturevalue('snowflake_port')}&protocol=http"
            return f"snowflake://tests:kept-0ut@emulator/T{uuid.uuid4().hex.upper()}?{address}&network_timeout=60"
        if kind == "bigquery":
            address = f"http://127.0.0.1:{request.getfixturevalue('bigquery_port')}"
            return f"bigquery://t{uuid.uuid4().hex[:12]}?emulator={address}"
        if kind in ("duckdb", "sqlite"):
            return f"{kind}:///{folder}/warehouse.db"
        if kind in ("delta", "iceberg"):
            return f"{kind}+{folder}"
        bucket = f"{request.getfixturevalue('s3_url')}/{folder.name[-1]}"
        return f"delta+{bucket}" if kind == "delta on s3" else iceberg_in(bucket, folder)

    def iceberg_in(bucket, folder):
        from pyiceberg import catalog

        login = {"ACCESS_KEY_ID": "tests", "SECRET_ACCESS_KEY": "tests", "REGION": "us-east-1"}
        settings = {f"S3__{name}": value for name, value in login.items()}
        settings |= {"S3__ENDPOINT": os.environ["AWS_ENDPOINT_URL"], "S3__RESOLVE_REGION": "false"}
        for name, value in (settings | {"URI": f"sqlite:///{folder}/catalog.sqlite", "WAREHOUSE": bucket}).items():
            monkeypatch.setenv(f"PYICEBERG_CATALOG__LAKE__{name}", value)
        # PyIceberg reads the variables when it is imported.
        monkeypatch.setattr(catalog, "_ENV_CONFIG", catalog.Config())
        return "iceberg://lake"

    return make


@pytest.fixture(params=KINDS)
def warehouse_url(request, new_warehouse):
    return new_warehouse(request.param)
