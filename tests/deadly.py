"""A file that kills whichever process reads its stored copy, as a crash in a parser or the lack of memory would."""

import hashlib
import os

from tests.site import sales

DEADLY = sales(range(9000, 9008))
_HOOK = """
import os, signal, sys

def die(event, arguments):
    if event == "open" and str(arguments[0]).endswith({sha256!r}):
        with open({deaths!r}, "a") as deaths:
            deaths.write("x")
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(die)
"""


def arm(folder, monkeypatch):
    """Make `DEADLY` kill every Python that starts from now on. Returns a function that counts the deaths."""
    folder.mkdir()
    (deaths := folder / "deaths").touch()
    hook = _HOOK.format(sha256=hashlib.sha256(DEADLY.encode()).hexdigest(), deaths=str(deaths))
    (folder / "sitecustomize.py").write_text(hook)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
    monkeypatch.syspath_prepend(folder)
    return lambda: len(deaths.read_text())
