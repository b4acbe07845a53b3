"""A child process that works on what its parent sends, and ends when its parent does.

The pools of `multiprocessing` and joblib will not do: they cannot start in a Celery worker, they do not say which item
killed a process, and their processes outlive a parent that is killed.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Thread
from typing import IO, Any, NoReturn

import cloudpickle

# A child gives its memory back after this long without work.
_IDLE_SECONDS = 300


class Killed(Exception):
    """The child has died, with or without having begun its work."""

    def __init__(self, *, at_work: bool) -> None:
        self.at_work = at_work


class Child:
    """A running child process, and the pipes to it."""

    def __init__(self, *, fork: bool = False) -> None:
        self._process: subprocess.Popen[bytes] | _Fork = _Fork() if fork else _spawn()

    @property
    def is_alive(self) -> bool:
        """Whether it still runs."""
        return self._process.poll() is None

    def results(self, work: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[tuple[Any, Exception | None]]:
        """Yield `work(item)` for each item, or the error that it raised. Raises `Killed` if the child dies."""
        requests, answers, at_work = self._process.stdin, self._process.stdout, False
        assert requests and answers
        request = cloudpickle.dumps((work, items))
        try:
            _send(requests, request)
            at_work = pickle.load(answers)
            for _ in items:
                yield pickle.load(answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            raise Killed(at_work=at_work) from None

    def kill(self) -> None:
        """End the child. A thread that waits for its results then gets `Killed`."""
        self._process.kill()

    def close(self) -> None:
        """End the child, and close the pipes."""
        self.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with suppress(OSError):
                pipe.close()


def can_fork() -> bool:
    """Whether this process is known to have no other thread, whose locks a copy of it would wait for without end."""
    with suppress(OSError):
        names = [path.read_text().strip() for path in Path("/proc/self/task").glob("*/comm")]
        # Arrow's allocator has a thread, and prepares it for a fork.
        return len([name for name in names if name != "jemalloc_bg_thd"]) == 1
    return False


def reduce_garbage_collection() -> None:
    """Make the garbage collector run rarely. Call this only in a process that Pytheas owns.

    Nearly all objects are long-lived modules and catalog rows. Searching them for cycles, during the run and again at
    exit, takes a fifth of a short run.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


def serve_standard_input() -> NoReturn:
    """Be the child, in a new interpreter. Whatever the work prints goes to standard error."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    _serve(sys.stdin.buffer, answers)


def _spawn() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-P", "-c", f"import {__name__} as child; child.serve_standard_input()"]
    # The model's matrices are tiny, so more threads would only spin.
    environment = {"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)


class _Fork:
    """A copy of this process, which has nothing to import, with the part of `Popen`'s interface that `Child` uses."""

    def __init__(self) -> None:
        (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
        self._pid, self._has_ended = os.fork(), False
        for end in (their_input, their_output) if self._pid else (our_input, our_output):
            os.close(end)
        if not self._pid:
            _serve(os.fdopen(their_input, "rb"), os.fdopen(their_output, "wb"))
        self.stdin, self.stdout = os.fdopen(our_output, "wb"), os.fdopen(our_input, "rb")

    def poll(self) -> int | None:
        return self.wait(os.WNOHANG)

    def wait(self, options: int = 0) -> int | None:
        self._has_ended = self._has_ended or bool(os.waitpid(self._pid, options)[0])
        return 0 if self._has_ended else None

    def kill(self) -> None:
        if not self._has_ended:
            os.kill(self._pid, signal.SIGKILL)


def _serve(requests: IO[bytes], answers: IO[bytes]) -> NoReturn:
    waiting: SimpleQueue[bytes] = SimpleQueue()

    def listen() -> None:
        """The pipe closes when the parent ends, however it ends, and this notices even in the middle of an item."""
        try:
            while True:
                waiting.put(pickle.load(requests))
        finally:
            os._exit(0)

    try:
        # Ctrl-C is for the parent to act on.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        reduce_garbage_collection()
        Thread(target=listen, daemon=True).start()
        while True:
            work, items = pickle.loads(waiting.get(timeout=_IDLE_SECONDS))
            _send(answers, True)
            for item in items:
                _send(answers, _outcome(work, item))
    except (Empty, BrokenPipeError):
        pass
    except Exception:  # noqa: BLE001
        traceback.print_exc()
    finally:
        os._exit(0)


def _outcome(work: Callable[[Any], Any], item: Any) -> tuple[Any, Exception | None]:
    try:
        return work(item), None
    except Exception as error:  # noqa: BLE001 - The parent raises it.
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return None, error


def _send(pipe: IO[bytes], message: object) -> None:
    cloudpickle.dump(message, pipe)
    pipe.flush()
