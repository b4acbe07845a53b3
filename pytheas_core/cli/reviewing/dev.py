"""`pytheas dev`: run Dagster's UI and daemon, and the review app, on one drop folder."""

import os
import signal
import socket
import subprocess
import sys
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
    command = [sys.executable, *_DAGSTER, "--host", "127.0.0.1", "--port", str(dagster_port)]
    # Dagster gets its own session, so that Ctrl-C reaches only this process, which then stops Dagster.
    dagster = subprocess.Popen(command, env=_environment(workspace, drops, access.address), start_new_session=True)

    def stop_with_dagster() -> None:
        dagster.wait()
        app.should_exit = True

    Thread(target=stop_with_dagster, daemon=True).start()
    for name in ("SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGTERM), signal.default_int_handler)
    click.echo(f"Dagster:     http://127.0.0.1:{dagster_port}\nReview app:  {access.entrance}\nCtrl-C stops both.")
    try:
        app.run([listener])
    except KeyboardInterrupt:
        return
    finally:
        dagster.terminate()
        dagster.wait()
    raise PytheasError("Dagster has stopped. Its messages are above.")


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
