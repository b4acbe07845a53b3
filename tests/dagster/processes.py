"""Real Dagster processes for the system tests."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).parents[2]
DEPLOYMENT = ROOT / "examples" / "deployment"


def dagster_home(folder):
    """A home with the documented dagster.yaml."""
    folder.mkdir(parents=True)
    shutil.copy(DEPLOYMENT / "dagster.yaml", folder)
    return folder


@contextmanager
def running(folder, module, *arguments, python=sys.executable, **environment):
    """A process with its children, in a folder of its own. Its log is printed, for when the test fails."""
    folder.mkdir(exist_ok=True)
    command = [python, "-m", module, *map(str, arguments)]
    environment = os.environ | {name: str(value) for name, value in environment.items()}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log, start_new_session=True)
    try:
        yield process
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        kill(process)
        print((folder / "log").read_text()[-20_000:])


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def eventually(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Waited {seconds} s in vain."
        time.sleep(0.5)
    return result
