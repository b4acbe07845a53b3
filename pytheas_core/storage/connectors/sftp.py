"""SFTP, through paramiko. fsspec's own would trust any host, and list nothing on a session that has closed."""

import logging
import stat
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.storage.connectors.interface import BLOCK_BYTES, TIMEOUT_SECONDS
from pytheas_core.storage.connectors.servers import FileServer, FolderItem

_PORT = 22
# The most that every server sends in answer to one request.
_PACKET_BYTES = 32 << 10
_SYSTEM_HOSTS = Path("/etc/ssh/ssh_known_hosts")

# paramiko logs a traceback for each error that it also raises.
logging.getLogger("paramiko").addHandler(logging.NullHandler())


class SftpServer(FileServer):
    """A folder at `sftp://user:password@host:port/folder?key_file=PATH&known_hosts=PATH`."""

    _parameters = ("key_file", "known_hosts")
    _client: Any = None
    _session: Any = None

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = self._session = None

    def _real_path(self, folder: str) -> str:
        if not stat.S_ISDIR(self._sftp().stat(folder).st_mode):
            raise FileNotFoundError(folder)
        return str(self._sftp().normalize(folder))

    def _list(self, folder: str) -> list[FolderItem]:
        items = []
        for listed in self._sftp().listdir_attr(folder):
            # A link may lead nowhere.
            with suppress(FileNotFoundError):
                name = listed.filename
                real = self._sftp().stat(f"{folder}/{name}") if stat.S_ISLNK(listed.st_mode) else listed
                if stat.S_ISDIR(real.st_mode) or stat.S_ISREG(real.st_mode):
                    items.append(FolderItem(name, stat.S_ISDIR(real.st_mode), real.st_size or 0, real.st_mtime or 0))
        return items

    def _read(self, path: str) -> Iterator[bytes]:
        with self._sftp().open(path, "rb") as file:
            size = file.stat().st_size
            for start in range(0, size, BLOCK_BYTES):
                # All the packets of a block are asked for at once, since each takes a round trip.
                offsets = range(start, min(start + BLOCK_BYTES, size), _PACKET_BYTES)
                yield b"".join(file.readv([(offset, min(_PACKET_BYTES, size - offset)) for offset in offsets]))

    def _sftp(self) -> Any:
        if self._session is None or self._session.get_channel().closed:
            self.close()
            self._connect()
        return self._session

    def _connect(self) -> None:
        try:
            import paramiko
        except ImportError:
            raise PytheasError(f"Cannot use {self.name}. Install pytheas-dagster[sftp].") from None
        files = {name: str(Path(path).expanduser()) for name, path in self._options.items()}
        for name, path in files.items():
            if not Path(path).is_file():
                raise Unavailable(f"The {name} of {self.name} is not a file on this machine. Check its path.")
        port, has_no_login = self._port or _PORT, not (self._password or "key_file" in files)
        with ExitStack() as on_failure:
            client = on_failure.enter_context(paramiko.SSHClient())
            if "known_hosts" not in files and _SYSTEM_HOSTS.is_file():
                client.load_system_host_keys(str(_SYSTEM_HOSTS))
            client.load_system_host_keys(files.get("known_hosts"))
            try:
                client.connect(
                    self._host,
                    port,
                    self._user or None,
                    self._password or None,
                    key_filename=files.get("key_file"),
                    allow_agent=has_no_login,
                    look_for_keys=has_no_login,
                    **dict.fromkeys(("timeout", "banner_timeout", "auth_timeout", "channel_timeout"), TIMEOUT_SECONDS),
                )
            except paramiko.BadHostKeyException as error:
                raise Unavailable(
                    f"The host key of {self.name} has changed, to {error.key.fingerprint}, so no login was sent. "
                    "If the server's owner confirms that key, replace the host's line in known_hosts."
                ) from None
            except paramiko.SSHException as error:
                if "known_hosts" not in str(error):
                    raise
                key = client.get_transport().get_remote_server_key()
                host = self._host if port == _PORT else f"[{self._host}]:{port}"
                raise Unavailable(
                    f"The host key of {self.name} is not known, so no login was sent. If the server's owner confirms "
                    f"{key.fingerprint}, add this line to {files.get('known_hosts', '~/.ssh/known_hosts')}: "
                    f"{host} {key.get_name()} {key.get_base64()}"
                ) from None
            self._session = client.open_sftp()
            self._session.get_channel().settimeout(TIMEOUT_SECONDS)
            self._client = client
            on_failure.pop_all()
