"""Decide who may use the app: a holder of the token, a reviewer with a password, or a user that a proxy names."""

import hashlib
import json
import os
import secrets
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import IPv4Network, IPv6Network, ip_address
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from starlette.requests import Request

from pytheas_core.errors import PytheasError
from pytheas_core.pipeline.decisions import check_name

LOOPBACK = ("127.0.0.1", "localhost", "::1")
SESSION_SECONDS = 12 * 3600
MIN_PASSWORD_LENGTH = 10
# Each name may get this many passwords wrong in a minute. Addresses do not count, since a proxy gives everyone its own.
_MAX_FAILURES = 5


class Reviewers:
    """Names and salted password hashes, in a file that only its owner can read."""

    def __init__(self, home: Path) -> None:
        self._path = home / "reviewers.json"

    def all(self) -> dict[str, str]:
        """Return each reviewer's password hash, by name."""
        return dict(json.loads(self._path.read_text())["scrypt"]) if self._path.exists() else {}

    def add(self, name: str, password: str) -> None:
        """Add a reviewer, or set their password."""
        check_name(name)
        if len(password) < MIN_PASSWORD_LENGTH:
            raise PytheasError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
        self._save(self.all() | {name: _hashed(password, secrets.token_hex(16))})

    def remove(self, name: str) -> None:
        """Remove a reviewer. Raises `PytheasError` if there is none of this name."""
        if name not in (known := self.all()):
            raise PytheasError(f"There is no reviewer {name}. The reviewers are: {', '.join(known) or 'none'}.")
        self._save({other: hashed for other, hashed in known.items() if other != name})

    def _save(self, hashes: dict[str, str]) -> None:
        _write_private(self._path, json.dumps({"scrypt": hashes}, indent=2))


@dataclass(kw_only=True)
class Access:
    """Where the app is served, how people sign in, and the sessions of those who have."""

    home: Path
    host: str = "127.0.0.1"
    port: int = 8765
    # The address that reviewers use, where that is not the host and port.
    url: str | None = None
    # The name that decisions are recorded under when the token is used.
    owner: str
    proxies: tuple[IPv4Network | IPv6Network, ...] = ()
    identity_header: str | None = None

    # By cookie: the reviewer's name, their password hash and when the session ends.
    _sessions: dict[str, tuple[str, str, float]] = field(default_factory=dict, init=False)
    # The time and name of each failed sign-in.
    _failures: deque[tuple[float, str]] = field(default_factory=lambda: deque(maxlen=10_000), init=False)

    def __post_init__(self) -> None:
        check_name(self.owner)
        if bool(self.proxies) != bool(self.identity_header):
            raise PytheasError("--proxy and --identity-header go together.")
        if self.url and not (urlsplit(self.url).scheme in ("http", "https") and not urlsplit(self.url).path.strip("/")):
            raise PytheasError(f"Write the address as https://review.example.org, with no path, not as {self.url}.")
        if self.host in ("0.0.0.0", "::", "") and not self.url:
            raise PytheasError("To serve on every interface, give the address that reviewers will use with --url.")
        if self.mode == "token" and not {self.host, urlsplit(self.address).hostname} <= {*LOOPBACK}:
            raise PytheasError(
                "Serving beyond this machine needs sign-in. Add a reviewer with `pytheas review add-user NAME`, "
                "or name a proxy that signs people in with --proxy and --identity-header."
            )

    @cached_property
    def mode(self) -> Literal["token", "password", "proxy"]:
        """How people are identified. It is fixed at first use, so the first reviewer needs a restart."""
        return "proxy" if self.proxies else "password" if Reviewers(self.home).all() else "token"

    @property
    def address(self) -> str:
        """The app's address, with no slash at the end."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return (self.url or f"http://{host}:{self.port}").rstrip("/")

    @property
    def entrance(self) -> str:
        """The address to open first, which includes the token if one is needed."""
        return f"{self.address}/?token={self.token}" if self.mode == "token" else self.address

    @property
    def cookie(self) -> str:
        """The cookie's name. It includes the port, because browsers share cookies among the ports of a host."""
        return f"pytheas_{self.port}"

    @cached_property
    def token(self) -> str:
        """The secret for this machine's user. It is kept in a file, so that links from Dagster work after a restart."""
        path = self.home / "review.token"
        if not (path.exists() and path.read_text().strip()):
            _write_private(path, secrets.token_urlsafe(24))
        return path.read_text().strip()

    def is_token(self, text: str) -> bool:
        """Return whether the text is the token, and the app accepts tokens."""
        return self.mode == "token" and secrets.compare_digest(text.encode(), self.token.encode())

    def knows_host(self, request: Request) -> bool:
        """Return whether the Host header names this app, which stops DNS rebinding."""
        name = request.headers.get("host", "").lower()
        name = name if name.endswith("]") else name.rsplit(":", 1)[0]
        return name.strip("[]") in (*LOOPBACK, urlsplit(self.address).hostname)

    def is_same_origin(self, request: Request) -> bool:
        """Return whether one of the app's own pages made the request. Another site cannot forge the Origin header."""
        return request.headers.get("origin") in (self.address, f"http://{request.headers['host']}")

    def who(self, request: Request) -> str | None:
        """Return the name of the request's sender, or None if they are not signed in."""
        cookie = request.cookies.get(self.cookie, "")
        if self.mode == "token":
            return self.owner if self.is_token(cookie) else None
        if self.identity_header:
            names = request.headers.getlist(self.identity_header)
            peer = request.client and ip_address(request.client.host)
            trusted = peer and any(peer in proxy for proxy in self.proxies)
            return _header_text(names[0]) if trusted and len(names) == 1 else None
        name, hashed, until = self._sessions.get(cookie, ("", "", 0.0))
        # Removing a reviewer, or changing their password, ends their sessions.
        return name if time.time() < until and Reviewers(self.home).all().get(name) == hashed else None

    def sign_in(self, name: str, password: str) -> str:
        """Check a password, and return the new session's cookie."""
        now = time.time()
        if sum(who == name and when > now - 60 for when, who in list(self._failures)) >= _MAX_FAILURES:
            raise PytheasError("Too many wrong passwords for this name. Wait a minute, and try again.")
        self._failures.append(attempt := (now, name))
        hashed = Reviewers(self.home).all().get(name, "")
        if not secrets.compare_digest(_hashed(password, hashed.partition(":")[0]), hashed):
            raise PytheasError("The name or the password is wrong.")
        self._failures.remove(attempt)
        self._sessions = {key: each for key, each in self._sessions.items() if now < each[2]}
        self._sessions[cookie := secrets.token_urlsafe(24)] = name, hashed, now + SESSION_SECONDS
        return cookie

    def sign_out(self, request: Request) -> None:
        """End the session that the request's cookie names."""
        self._sessions.pop(request.cookies.get(self.cookie, ""), None)


def _header_text(value: str) -> str | None:
    """Return a header's text, or None if it is blank. Servers decode it as Latin-1, but most proxies send UTF-8."""
    with suppress(UnicodeDecodeError):
        value = value.encode("latin-1").decode()
    return value.strip() if any(map(str.isalnum, value)) else None


def _hashed(password: str, salt: str) -> str:
    return f"{salt}:{hashlib.scrypt(password.encode(), salt=salt.encode(), n=1 << 14, r=8, p=5).hex()}"


def _write_private(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_suffix(".draft")
    with open(temporary, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.write(text)
    temporary.replace(path)
