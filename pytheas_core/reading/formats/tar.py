"""Tar archives. Each member gives its own grids."""

import tarfile
from functools import partial
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.reading.archive import ArchiveMember, is_system_file, refusing_damage
from pytheas_core.reading.context import ReadContext
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.registry import FileFormat, signature


def _read(file: IO[bytes], context: ReadContext) -> list[Grid]:
    members = []
    with refusing_damage():
        archive = tarfile.TarFile(fileobj=file, errors="replace")
        for info in archive:
            context.budget.spend(members=1)
            if not info.isdir() and not is_system_file(info.name):
                members.append(ArchiveMember(info.name.removeprefix("./"), partial(_open_member, archive, info)))
    return context.read_members(members)


def _open_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes]:
    if not info.isfile() or not (file := archive.extractfile(info)):
        raise Refused("not_a_file", "is a link or a device. Pack the file itself.")
    return file


FORMAT = FileFormat(matches=signature(rb"(?s:.{257})ustar(?:\x0000|  \0)"), read=_read)
