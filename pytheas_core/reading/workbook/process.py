"""Start and talk to the process that opens workbooks.

calamine lays a sheet out as a full rectangle, so a small file can claim gigabytes, and a damaged one can make it end
its process. So it runs in a child, with a cap on memory. Starting one takes far longer than reading a small workbook,
so a child that has read one waits for the next, until its parent ends.
"""

import atexit
import marshal
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any

from pytheas_core.errors import Refused
from pytheas_core.reading.limits import GIB, MAX_WORKBOOK_MEMORY, MIB
from pytheas_core.reading.workbook.worker import LOCKED

# After a larger workbook the child ends, and so gives back its memory.
_SMALL_BYTES = MIB


class WorkbookProcess:
    """A running worker process, and the pipes to it."""

    def __init__(self) -> None:
        self._errors = tempfile.TemporaryFile(prefix="pytheas-")  # noqa: SIM115
        command = [sys.executable, "-P", "-m", "worker", str(MAX_WORKBOOK_MEMORY)]
        # calamine may be importable only through what the caller added to the path.
        paths = [Path(__file__).parent, *filter(None, sys.path)]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, paths))}
        self.process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=self._errors, env=environment)

    def send(self, content: bytes, true_zeros: list[str]) -> None:
        """Send the worker a workbook to open."""
        assert self.process.stdin
        # If the child has ended, its answer says why.
        with suppress(BrokenPipeError):
            marshal.dump((content, true_zeros), self.process.stdin)
            self.process.stdin.flush()

    def answers(self) -> Iterator[Any]:
        """Yield the worker's answers up to the next None. Raises `Refused` if the worker stops first."""
        assert self.process.stdout
        try:
            while (answer := marshal.load(self.process.stdout)) is not None:
                yield answer
        except EOFError:
            status = self.process.wait()
            self._errors.seek(0)
            raise _refusal(status, self._errors.read().decode(errors="replace")) from None

    def close(self) -> None:
        """End the worker and close its pipes."""
        with suppress(BrokenPipeError), self._errors, self.process:
            self.process.kill()


_idle: list[WorkbookProcess] = []


@contextmanager
def open_workbook(content: bytes, true_zeros: list[str]) -> Iterator[WorkbookProcess]:
    """Yield a worker that has been sent this workbook. Afterwards it is kept for reuse if the workbook was small."""
    with ExitStack() as stack:
        stack.callback((taken := _take()).close)
        taken.send(content, true_zeros)
        yield taken
        if len(content) < _SMALL_BYTES:
            stack.pop_all()
            _idle.append(taken)


def _take() -> WorkbookProcess:
    # After a fork the list holds the parent's workers. They look ended from here, so they are dropped too.
    with suppress(IndexError):
        while (taken := _idle.pop()).process.poll() is not None:
            taken.close()
        return taken
    return WorkbookProcess()


@atexit.register
def _close_idle() -> None:
    while _idle:
        _idle.pop().close()


def _refusal(status: int, errors: str) -> Refused:
    if status == LOCKED:
        return Refused("encrypted", "is a workbook locked with a password. Save it again without one.")
    if any(sign in errors for sign in ("Cell limit", "memory allocation", "MemoryError")):
        return Refused(
            "too_large",
            f"has a sheet that spans over 100 million cells or needs over {MAX_WORKBOOK_MEMORY // GIB} GiB of memory. "
            "Clear any stray cells far from its table, or save it as CSV.",
        )
    reason = errors.strip().rpartition("\n")[2][:200] or f"the reader stopped with status {status}"
    return Refused("damaged", f"cannot be opened as a workbook ({reason}). Save it again as .xlsx or CSV.")
