"""What a format's reader is given beside the file: hints, limits, and a way to read the files inside it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import IO

from pytheas_core.errors import Refused
from pytheas_core.model import Hints
from pytheas_core.reading.archive import ArchiveLimitExceeded, ArchiveMember, UnpackBudget, unpacked
from pytheas_core.reading.grid import Grid
from pytheas_core.reading.limits import MAX_NESTING
from pytheas_core.reading.messages import with_subject
from pytheas_core.reading.registry import find_format
from pytheas_core.reading.spill import SpillBuffer


@dataclass(frozen=True, kw_only=True)
class ReadContext:
    """The state of reading one file or one archive member. Members share their archive's buffer and budget."""

    hints: Hints
    budget: UnpackBudget
    spill: SpillBuffer = field(default_factory=SpillBuffer)
    # The name of the member that is being read, which is empty for the file itself.
    part: str = ""
    # How many archives enclose it.
    depth: int = 0
    used_parts: set[str] = field(default_factory=set)

    def read(self, file: IO[bytes]) -> list[Grid]:
        """Return the grids of a file of any format."""
        return find_format(file).read(file, self)

    def path_to(self, name: str) -> str:
        """Return the full name of a sheet, table or member within the current part."""
        return f"{self.part}/{name}" if self.part else name

    def hints_for_sheet(self, name: str) -> Hints:
        """Return the hints that apply to a sheet of the current part."""
        return self.hints.for_part(self.path_to(name))

    def new_part(self, name: str) -> str:
        """Return `path_to(name)`, made unique. An archive can hold one name twice, and hints must tell them apart."""
        part = self.path_to(name)
        if part in self.used_parts:
            part = f"{part} ({len(self.used_parts) + 1})"
        self.used_parts.add(part)
        return part

    def read_member(self, member: ArchiveMember, part: str) -> list[Grid]:
        """Unpack one member, and return its grids under the name `part`."""
        if self.depth == MAX_NESTING:
            message = f"has archives over {MAX_NESTING} deep, which is the limit. Unpack it first."
            raise ArchiveLimitExceeded("too_deep", message)
        with unpacked(member, self.budget) as file:
            return replace(self, part=part, depth=self.depth + 1).read(file)

    def read_members(self, members: Iterable[ArchiveMember]) -> list[Grid]:
        """Return the grids of an archive's members. One that cannot be read gives an empty grid with its refusal."""
        grids = []
        for member in members:
            part = self.new_part(member.name)
            try:
                grids += self.read_member(member, part)
            except ArchiveLimitExceeded:
                raise
            except Refused as refusal:
                grids.append(Grid(chunks=(), row_count=0, width=0, part=part, refused=with_subject(part, refusal)))
        if not grids:
            raise Refused("empty", "is an archive with no files in it. Check that the right file was sent.")
        if (first := grids[0].refused) and all(grid.refused for grid in grids):
            raise Refused(first.cause, f"holds no file that can be read: {first.message}")
        return grids
