import ipaddress
import os
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from itertools import count

import fsspec
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.storage.file_servers import LOGIN, ftp_server, sftp_server


class Place:
    """A drop location, and its sender's way of writing to it."""

    def __init__(self, kind, url, folder=None, server=None):
        self.kind, self.url, self.server = kind, url, server
        self.fs, self.root = fsspec.url_to_fs(str(folder or url), use_listings_cache=False)
        self._clock = count(1_700_000_000) if folder else None

    def put(self, path, text, *, just_now=False):
        if self._clock:
            self.fs.makedirs(f"{self.root}/{path}".rpartition("/")[0], exist_ok=True)
        self.fs.pipe_file(f"{self.root}/{path}", text.encode())
        if self._clock and not just_now:
            os.utime(f"{self.root}/{path}", (moment := next(self._clock), moment))

    def remove(self, path):
        self.fs.rm_file(f"{self.root}/{path}")


@pytest.fixture(autouse=True)
def user_home(tmp_path, monkeypatch):
    """No test may use the keys or the agent of whoever runs it."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)
    return tmp_path / "user"


@pytest.fixture
def certificate(tmp_path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=tests"),
        datetime.now(UTC),
    )
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    unsigned = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    signed, pem = unsigned.add_extension(address, False).sign(key, hashes.SHA256()), serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "server.pem").write_bytes(private + signed.public_bytes(pem))
    return str(tmp_path / "server.pem")


@pytest.fixture(params=["local", "sftp", "ftp", "ftps", "ftp without MLSD", "s3", "azure", "gcs"])
def place(request, tmp_path, user_home, monkeypatch):
    kind, folder = request.param, tmp_path / "served/in"
    folder.mkdir(parents=True)
    with ExitStack() as stack:
        if kind == "local":
            yield Place(kind, str(folder), folder)
        elif "ftp" not in kind:
            yield Place(kind, f"{request.getfixturevalue(f'{kind}_url')}/in")
        else:
            if kind == "sftp":
                serving = sftp_server(folder.parent, user_home / ".ssh")
            elif kind == "ftps":
                monkeypatch.setenv("SSL_CERT_FILE", request.getfixturevalue("certificate"))
                serving = ftp_server(folder.parent, os.environ["SSL_CERT_FILE"])
            else:
                serving = ftp_server(folder.parent, without=kind.split()[2:])
            server = stack.enter_context(serving)
            yield Place(kind, f"{kind.split()[0]}://{LOGIN}@127.0.0.1:{server.port}/in", folder, server)
