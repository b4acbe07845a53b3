"""The settings of Pytheas, from Airflow's connections."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from airflow.configuration import AIRFLOW_HOME, conf
from airflow.sdk import BaseHook, Connection

from pytheas_airflow.installation import Installation
from pytheas_core.errors import PytheasError

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace

Drops = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

# The URL scheme for each type of connection to a server, and those of its extras that the URL takes.
_DATABASES = {"postgres": "postgresql", "postgresql": "postgresql", "mysql": "mysql"}
_FILE_SERVERS = {"sftp": "sftp", "ssh": "sftp", "ftp": "ftp", "ftps": "ftps"}
_PARAMETERS = {
    "postgresql": ("sslmode", "sslcert", "sslkey", "sslrootcert", "options"),
    "mysql": ("charset", "unix_socket"),
    "sftp": ("key_file", "known_hosts"),
}


class PytheasHook(BaseHook):
    """Opens a workspace. Settings that neither the arguments nor the connections give come from the usual places.

    Args:
        drops: A folder or URL, or several. With a connection to a file server, they are paths on that server.
        pytheas_conn_id: A connection of the type `pytheas`, whose extra holds any of the settings.
        warehouse_conn_id: A connection of the type `postgres`, `mysql`, `sqlite`, `duckdb` or `generic`.
        catalog_conn_id: A connection of the type `postgres` or `sqlite`.
        drops_conn_id: A connection of the type `aws`, which also serves the store, or `sftp`, `ssh` or `ftp`.
        settings: Any of the settings. They win over the connections.
    """

    conn_name_attr = "pytheas_conn_id"
    default_conn_name = "pytheas_default"
    conn_type = "pytheas"
    hook_name = "Pytheas"

    def __init__(
        self,
        drops: Drops = (),
        *,
        pytheas_conn_id: str | None = None,
        warehouse_conn_id: str | None = None,
        catalog_conn_id: str | None = None,
        drops_conn_id: str | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        self.drops = [os.fspath(each) for each in ([drops] if isinstance(drops, str | os.PathLike) else drops)]
        self.pytheas_conn_id, self.drops_conn_id = pytheas_conn_id, drops_conn_id
        self.warehouse_conn_id, self.catalog_conn_id = warehouse_conn_id, catalog_conn_id
        # A trigger's arguments are stored as JSON.
        self.settings = {name: str(each) if isinstance(each, Path) else each for name, each in (settings or {}).items()}

    @classmethod
    def get_ui_field_behaviour(cls) -> dict[str, Any]:
        """Return how Airflow's form shows the connection: as its extra alone."""
        return {
            "hidden_fields": ["host", "schema", "login", "password", "port"],
            "relabeling": {},
            "placeholders": {"extra": '{"store": "s3://acme/store", "threshold": 0.98}'},
        }

    @property
    def arguments(self) -> dict[str, Any]:
        """The arguments that make this hook again."""
        names = ("drops", "pytheas_conn_id", "warehouse_conn_id", "catalog_conn_id", "drops_conn_id", "settings")
        return {name: getattr(self, name) for name in names}

    def get_conn(self) -> "Workspace":
        """Return the workspace that the functions of `pytheas_core.pipeline` take. Use it in a `with` block."""
        return self.installation().workspace()

    def installation(self) -> Installation:
        """Look the connections up."""
        settings = self.get_connection(self.pytheas_conn_id).extra_dejson if self.pytheas_conn_id else {}
        for name, conn_id in (("warehouse", self.warehouse_conn_id), ("catalog", self.catalog_conn_id)):
            settings |= {name: _database_url(self.get_connection(conn_id))} if conn_id else {}
        drops, environment = self.drops, {}
        if self.drops_conn_id and (source := self.get_connection(self.drops_conn_id)).conn_type == "aws":
            environment = _aws_variables(source)
        elif self.drops_conn_id:
            drops = [_server_url(source, _FILE_SERVERS, path) for path in drops]
        is_one_machine = conf.get("core", "executor") == "LocalExecutor"
        home = Path(AIRFLOW_HOME, "pytheas") if is_one_machine else None
        return Installation(drops, settings | self.settings, environment, home)


def _database_url(connection: Connection) -> str:
    if connection.conn_type in ("sqlite", "duckdb", "generic"):
        # The host is the file, or for any other warehouse its whole URL.
        if not (place := connection.host or connection.schema):
            raise PytheasError(f"The connection {connection.conn_id} needs a file or a URL as its host.")
        return f"sqlite:///{place}" if connection.conn_type == "sqlite" else place
    return _server_url(connection, _DATABASES, quote(connection.schema or ""))


def _server_url(connection: Connection, schemes: Mapping[str, str], path: str) -> str:
    if not (scheme := schemes.get(connection.conn_type or "")):
        raise PytheasError(
            f"The connection {connection.conn_id} has the type {connection.conn_type}, which Pytheas cannot use there. "
            "Give the place's URL as a setting instead."
        )
    login = ":".join(quote(part or "", safe="") for part in (connection.login, connection.password)).removesuffix(":")
    host = f"[{connection.host}]" if ":" in (connection.host or "") else connection.host or ""
    port = f":{connection.port}" if connection.port else ""
    query = urlencode(
        {name: each for name, each in connection.extra_dejson.items() if name in _PARAMETERS.get(scheme, ())}
    )
    return f"{scheme}://{login and f'{login}@'}{host}{port}/{path.lstrip('/')}{query and f'?{query}'}"


def _aws_variables(connection: Connection) -> dict[str, str]:
    extra = connection.extra_dejson
    if "role_arn" in extra:
        raise PytheasError(f"Pytheas cannot assume the role of {connection.conn_id}. Name a `profile_name` that does.")
    variables = {
        "AWS_ACCESS_KEY_ID": connection.login or extra.get("aws_access_key_id"),
        "AWS_SECRET_ACCESS_KEY": connection.password or extra.get("aws_secret_access_key"),
        "AWS_SESSION_TOKEN": extra.get("aws_session_token"),
        "AWS_DEFAULT_REGION": extra.get("region_name"),
        "AWS_ENDPOINT_URL": extra.get("endpoint_url"),
        "AWS_PROFILE": extra.get("profile_name"),
    }
    return {name: value for name, value in variables.items() if value}
