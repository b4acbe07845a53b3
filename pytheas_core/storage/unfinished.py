"""Signs that the sender of a file has only paused. No protocol says that a file is whole."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

# Enough of a file's end to hold its last few rows.
TAIL_BYTES = 16 << 10
# These have no lines, and their readers refuse one that is cut off.
_PACKED = re.compile(r"\.(xls[xmb]?|ods|pdf|zip|t?gz|bz2|xz|zst|tar)$", re.IGNORECASE)
_LAST_NUMBER = re.compile(rb"(?:^|[,;\t|])[ \"]*([-+]?[\d.]+)[ \"]*$")
# With fewer rows above it, a last number is too often the shortest by chance.
_ROWS_TO_COMPARE = 3


def ends_within_a_line(name: str, tail: bytes) -> bool:
    """Whether a text file has no line end after its last line. Only such a file can have a value that is cut."""
    # UTF-16 has a NUL beside each line end, and DOS puts a Ctrl-Z last.
    text = tail.rstrip(b"\0\x1a")
    return bool(text) and not text.endswith((b"\n", b"\r")) and not _PACKED.search(name)


def ends_in_a_short_number(tail: bytes) -> bool:
    """Whether the last line ends in a number that is shorter than each of those above it, as 41 is under 39000."""
    *above, last = (_LAST_NUMBER.search(line[-100:]) for line in tail.replace(b"\0", b"").splitlines() or [b""])
    lengths = [len(number[1]) for number in above if number]
    return last is not None and len(lengths) >= _ROWS_TO_COMPARE and len(last[1]) < min(lengths)


def open_for_writing(paths: Collection[str]) -> set[str]:
    """Those of the local files that a process has open to write, as far as Linux shows that to this user."""
    real = {os.path.realpath(path): path for path in paths}
    found = set()
    for process in Path("/proc").glob("[0-9]*") if paths else ():
        # Another user's process is closed to us, and any process or descriptor may go meanwhile.
        with suppress(OSError):
            for descriptor in list((process / "fd").iterdir()):
                with suppress(OSError):
                    if (path := real.get(str(descriptor.readlink()))) and _is_writable(process, descriptor.name):
                        found.add(path)
    return found


def has_unseen_writer(path: str) -> bool:
    """Whether a local file is another user's, so that `open_for_writing` may not see its writer."""
    with suppress(OSError):
        return hasattr(os, "geteuid") and Path(path).stat().st_uid != os.geteuid()
    return False


def _is_writable(process: Path, descriptor: str) -> bool:
    flags = re.search(r"flags:\s*(\d+)", (process / "fdinfo" / descriptor).read_text())
    return flags is not None and bool(int(flags[1], 8) & (os.O_WRONLY | os.O_RDWR))
