"""Find the connector that a location's URL names."""

from pathlib import Path

from pytheas_core.storage.connectors.filesystems import Bucket, LocalFolder
from pytheas_core.storage.connectors.ftp import FtpServer
from pytheas_core.storage.connectors.interface import Connector
from pytheas_core.storage.connectors.sftp import SftpServer
from pytheas_core.storage.connectors.web import LIST_SUFFIX, WebFiles

_BY_SCHEME: dict[str, type[LocalFolder | SftpServer | FtpServer | WebFiles]] = {
    **dict.fromkeys(("file", "local"), LocalFolder),
    **dict.fromkeys(("sftp", "ssh"), SftpServer),
    **dict.fromkeys(("ftp", "ftps"), FtpServer),
    **dict.fromkeys(("http", "https"), WebFiles),
}


def connector_for(url: str) -> Connector:
    """The connector for a path or a URL. Any scheme that has none of its own is left to fsspec."""
    if "://" in url:
        return _BY_SCHEME.get(url.partition("://")[0].lower(), Bucket)(url)
    return WebFiles(url) if url.endswith(LIST_SUFFIX) and not Path(url).is_dir() else LocalFolder(url)
