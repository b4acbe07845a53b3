"""FTP, plain or over TLS. fsspec's own drops the times of files, and takes a refusal for an empty folder."""

import ftplib
import socket
import ssl
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import Any

from pytheas_core.storage.connectors.interface import BLOCK_BYTES, TIMEOUT_SECONDS
from pytheas_core.storage.connectors.servers import FileServer, FolderItem

_PORT = 21
# The replies of a server that has no such command, and of one that has no such file or will not show it.
_UNKNOWN_COMMAND, _NO_ACCESS = ("500", "502"), "550"


class _SecureFtp(ftplib.FTP_TLS):
    """Most servers take a data connection only if it resumes the TLS session of the login."""

    def ntransfercmd(self, cmd: str, rest: Any = None) -> tuple[socket.socket, int | None]:
        """Open the data connection of a command."""
        data, size = ftplib.FTP.ntransfercmd(self, cmd, rest)
        assert isinstance(self.sock, ssl.SSLSocket)
        return self.context.wrap_socket(data, server_hostname=self.host, session=self.sock.session), size


class FtpServer(FileServer):
    """A folder at `ftp://user:password@host:port/folder`, or at `ftps://` for explicit TLS."""

    _hidden_password = ":***"
    _client: ftplib.FTP | None = None
    _home = "/"

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _real_path(self, folder: str) -> str:
        with self._asking() as ftp:
            ftp.cwd(self._absolute(folder))
            return _from_wire(ftp.pwd())

    def _list(self, folder: str) -> list[FolderItem]:
        with self._asking() as ftp:
            # A server may take the path in a listing's command for a pattern.
            ftp.cwd(self._absolute(folder))
            try:
                listed = dict(ftp.mlsd())
            except ftplib.error_perm as error:
                if not str(error).startswith(_UNKNOWN_COMMAND):
                    raise
                listed = {name: {} for name in _names(ftp)}
            return [
                _item(ftp, name, facts)
                for name, facts in listed.items()
                if name not in (".", "..") and facts.get("type", "").lower() not in ("cdir", "pdir")
            ]

    def _read(self, path: str) -> Iterator[bytes]:
        with self._asking() as ftp:
            ftp.voidcmd("TYPE I")
            with ftp.transfercmd(f"RETR {self._absolute(path)}") as data, data.makefile("rb") as source:
                while block := source.read(BLOCK_BYTES):
                    yield block
                if isinstance(data, ssl.SSLSocket):
                    data.unwrap()
            # Only this reply tells a whole file from a transfer that broke off.
            ftp.voidresp()

    def _absolute(self, path: str) -> str:
        return f"{self._home.rstrip('/')}/{_to_wire(path[2:])}" if path.startswith(".") else _to_wire(path)

    @contextmanager
    def _asking(self) -> Iterator[ftplib.FTP]:
        self._client = self._client or self._connect()
        try:
            yield self._client
        except ftplib.error_perm as error:
            if str(error).startswith(_NO_ACCESS):
                raise FileNotFoundError(str(error).rstrip(".")) from None
            raise

    def _connect(self) -> ftplib.FTP:
        # Latin-1 passes any bytes, and names need not be UTF-8.
        options: dict[str, Any] = {"timeout": TIMEOUT_SECONDS, "encoding": "latin-1"}
        is_secure = self._scheme == "ftps"
        ftp = _SecureFtp(context=ssl.create_default_context(), **options) if is_secure else ftplib.FTP(**options)
        with ExitStack() as on_failure:
            on_failure.enter_context(closing(ftp))
            ftp.connect(self._host, self._port or _PORT)
            ftp.login(_to_wire(self._user), _to_wire(self._password))
            if isinstance(ftp, ftplib.FTP_TLS):
                ftp.prot_p()
            with suppress(ftplib.error_perm):
                ftp.sendcmd("OPTS UTF8 ON")
            self._home = ftp.pwd()
            on_failure.pop_all()
        return ftp


def _names(ftp: ftplib.FTP) -> list[str]:
    """The names in the current folder. Some servers refuse to list one that is empty."""
    try:
        return ftp.nlst()
    except (ftplib.error_perm, ftplib.error_temp) as error:
        if "no files" in str(error).lower():
            return []
        raise


def _item(ftp: ftplib.FTP, name: str, facts: dict[str, str]) -> FolderItem:
    """What the listing left out is asked for. Only a file has a size."""
    kind = facts.get("type", "").lower()
    if kind != "dir" and not (kind == "file" and {"size", "modify"} <= facts.keys()):
        ftp.voidcmd("TYPE I")
        try:
            size = ftp.size(name)
        except ftplib.error_perm as error:
            if not str(error).startswith(_NO_ACCESS):
                raise
            kind = "dir"
        else:
            facts = {"size": str(size), "modify": ftp.voidcmd(f"MDTM {name}")[4:].strip()}
    if kind == "dir":
        return FolderItem(_from_wire(name), True)
    seconds, _, fraction = facts["modify"].partition(".")
    modified = datetime.strptime(seconds, "%Y%m%d%H%M%S").replace(tzinfo=UTC).timestamp() + float(f"0.{fraction}")
    return FolderItem(_from_wire(name), False, int(facts["size"]), modified)


def _to_wire(text: str) -> str:
    return text.encode(errors="surrogateescape").decode("latin-1")


def _from_wire(text: str) -> str:
    return text.encode("latin-1").decode(errors="surrogateescape")
