"""Unpack archives and compressed files, within limits that a bomb cannot pass."""

import bz2
import gzip
import lzma
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import (
    ALWAYS_UNPACKED_BYTES,
    MAX_EXPANSION,
    MAX_FILE_BYTES,
    MAX_MEMBERS,
    MIB,
)

DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}

# What the standard library raises on bad data. `RuntimeError` is zipfile's word for a method that it lacks.
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    ValueError,
    RuntimeError,
)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin"}
_DOCUMENT_PARTS = {"[content_types].xml", "meta-inf/manifest.xml"}


class Overflow(Refused):
    """The archive as a whole is past a limit, so no other member is tried."""


@dataclass(frozen=True)
class Member:
    name: str
    open: Callable[[], IO[bytes]]


class Allowance:
    """What one file may still unpack to, over all its members and levels."""

    def __init__(self, size: int) -> None:
        self._limit = min(MAX_FILE_BYTES, max(ALWAYS_UNPACKED_BYTES, size * MAX_EXPANSION))
        self._bytes = 0
        self._members = 0

    def spend(self, size: int = 0, members: int = 0) -> None:
        self._bytes += size
        self._members += members
        if self._bytes > self._limit:
            message = f"unpacks to over {self._limit // MIB:,} MiB, the limit for its size. Send its files unpacked."
            raise Overflow("archive_too_large", message)
        if self._members > MAX_MEMBERS:
            raise Overflow("too_many_members", f"holds over {MAX_MEMBERS:,} files, which is the limit. Split it.")


@contextmanager
def unpacked(member: Member, allowance: Allowance) -> Iterator[IO[bytes]]:
    """A copy that can be read twice. It has no name, so a member's own name never reaches the file system."""
    with tempfile.SpooledTemporaryFile(16 * MIB, prefix="pytheas-") as copy:
        for block in _blocks(member):
            allowance.spend(len(block))
            copy.write(block)
        copy.seek(0)
        yield copy


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    with _refusing_damage():
        return zipfile.ZipFile(file)


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = {name.replace("\\", "/").lower() for name in archive.namelist()}
    if names & _WORKBOOK_PARTS or {"mimetype", "content.xml"} <= names:
        return True
    if names & _DOCUMENT_PARTS:
        raise Refused("document", "is an office document, but not a workbook. Save its tables as CSV or .xlsx.")
    return False


def zip_members(archive: zipfile.ZipFile, allowance: Allowance) -> list[Member]:
    def open_member(info: zipfile.ZipInfo) -> IO[bytes]:
        if info.flag_bits & 1:
            raise Refused("encrypted", "is locked with a password. Pack it again without one.")
        return archive.open(info)

    files = [info for info in archive.infolist() if not info.filename.endswith("/")]
    allowance.spend(members=len(files))
    return [Member(info.filename, partial(open_member, info)) for info in files if not _is_litter(info.filename)]


def tar_members(file: IO[bytes], allowance: Allowance) -> list[Member]:
    members = []
    with _refusing_damage():
        archive = tarfile.TarFile(fileobj=file, errors="replace")
        for info in archive:
            allowance.spend(members=1)
            if not info.isdir() and not _is_litter(info.name):
                members.append(Member(info.name.removeprefix("./"), partial(_open_tar_member, archive, info)))
    return members


def _open_tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    if not info.isfile() or not (file := archive.extractfile(info)):
        raise Refused("not_a_file", "is a link or a device. Pack the file itself.")
    return file


def _is_litter(name: str) -> bool:
    """What macOS and Windows add to a folder."""
    base = PurePosixPath(name).name
    return base.startswith("._") or base in (".DS_Store", "Thumbs.db", "desktop.ini")


def _blocks(member: Member) -> Iterator[bytes]:
    with _refusing_damage(), member.open() as stream:
        yield from iter(partial(stream.read, MIB), b"")


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise Refused("damaged", f"cannot be unpacked ({error}). It may be cut off: send it again.") from error
