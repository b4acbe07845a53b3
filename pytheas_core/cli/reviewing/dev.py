"""`pytheas dev`: run Dagster's UI and daemon, and the review app, on one drop folder."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

import click

from pytheas_core.cli import options
from pytheas_core.cli.reviewing.serving import access_options
from pytheas_core.errors import PytheasError

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace

_DAGSTER = ("-m", "dagster", "dev", "-m", "pytheas_dagster.standalone", "--log-level", "warning")
_STOP_SECONDS = 20
_LOG_LINES = 20


@click.command()
@click.argument("drops")
@click.option("--dagster-port", type=click.IntRange(1, 65535), default=3000, show_default=True, help="Dagster's port.")
@access_options
@options.with_workspace(create=True)
def dev(workspace: "Workspace", drops: str, dagster_port: int, who: str, **serving: Any) -> None:
    """Watch a drop folder with Dagster, and serve the review app."""
    from pytheas_core.review import Access, listen, server

    if "://" not in drops and not Path(drops).is_dir():
        raise PytheasError(f"There is no folder {drops}. Name the folder that the files are dropped into.")
    try:
        socket.create_server(("127.0.0.1", dagster_port)).close()
    except OSError as error:
        raise PytheasError(f"Port {dagster_port}: {error.strerror}. Choose another with --dagster-port.") from None

    access = Access(home=workspace.settings.home, owner=who, **serving)
    app, listener = server(workspace, access), listen(access)
    # A shell starts a background job with SIGINT ignored. Dagster would inherit that, and it stops its own processes
    # with that signal. A handler, unlike that setting, is not inherited.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
    # With the token in Dagster's links, the first of them signs the browser in.
    environment = _environment(workspace, drops, access.entrance)
    log = workspace.settings.home / "dagster.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, *_DAGSTER, "--host", "127.0.0.1", "--port", str(dagster_port)]
    with log.open("w") as output:
        # Dagster gets its own session, so that Ctrl-C reaches only this process, which then stops Dagster.
        dagster = subprocess.Popen(
            command, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )

    def stop_with_dagster() -> None:
        dagster.wait()
        app.should_exit = True

    try:
        Thread(target=stop_with_dagster, daemon=True).start()
        click.echo(f"Dagster:     http://127.0.0.1:{dagster_port}\nReview app:  {access.entrance}")
        click.echo(f"Dagster writes its log to {log}. Ctrl-C stops both.")
        app.run([listener])
    except KeyboardInterrupt:
        return
    finally:
        _stop(dagster)
    ending = "\n".join(log.read_text(errors="replace").splitlines()[-_LOG_LINES:])
    raise PytheasError(f"Dagster has stopped. Its log, {log}, ends:\n{ending}")


def _stop(dagster: "subprocess.Popen[bytes]") -> None:
    """Ask Dagster to stop, and then end whatever is left of its session, such as a run. A second Ctrl-C hurries it."""
    dagster.terminate()
    with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
        dagster.wait(_STOP_SECONDS)
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(dagster.pid, signal.SIGKILL)
    dagster.kill()
    dagster.wait()


def _environment(workspace: "Workspace", drops: str, review_url: str) -> dict[str, str]:
    """Return the environment for Dagster's process, after creating Dagster's home folder."""
    settings = workspace.settings
    dagster_home = Path(os.environ.get("DAGSTER_HOME") or settings.home / "dagster").resolve()
    dagster_home.mkdir(parents=True, exist_ok=True)
    if not (config := dagster_home / "dagster.yaml").exists():
        config.write_text("telemetry:\n  enabled: false\n")
    return {
        **os.environ,
        **({"PYTHEAS_WAREHOUSE": settings.url("warehouse")} if settings.warehouse else {}),
        "PYTHEAS_DROPS": drops if "://" in drops else str(Path(drops).resolve()),
        "PYTHEAS_HOME": str(settings.home.resolve()),
        "PYTHEAS_REVIEW_URL": review_url,
        "DAGSTER_HOME": str(dagster_home),
    }
