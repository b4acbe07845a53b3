"""The options and commands that say where the review app is served and who may use it."""

from collections.abc import Callable
from functools import reduce
from ipaddress import ip_network
from typing import TYPE_CHECKING, Any

import click

from pytheas_core.cli import options

if TYPE_CHECKING:
    from pytheas_core.pipeline.workspace import Workspace


def _networks(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> tuple[Any, ...]:
    try:
        return tuple(ip_network(each, strict=False) for each in given)
    except ValueError:
        raise click.BadParameter("give an address such as 10.0.0.5, or a network such as 10.0.0.0/24") from None


def _option(name: str, *names: str, **more: Any) -> Callable[[Any], Any]:
    variable = "PYTHEAS_REVIEW_" + name.removeprefix("--").replace("-", "_").upper()
    return click.option(name, *names, envvar=variable, show_envvar=True, show_default=True, **more)


def access_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options for the fields of `Access` to a command. The one for `owner` is passed as `who`."""
    added = (
        _option("--host", default="127.0.0.1", help="The interface to serve on. Any other needs sign-in or a proxy."),
        _option("--port", type=click.IntRange(0, 65535), default=8765, help="The review app's port."),
        _option("--url", help="The address that reviewers use, if it is not the host and port."),
        _option("--proxy", "proxies", multiple=True, callback=_networks, help="The address of a sign-in proxy."),
        _option("--identity-header", help="The header in which that proxy names the reviewer."),
        options.who,
    )
    return reduce(lambda inner, add: add(inner), reversed(added), command)


@click.command()
@click.argument("name")
@click.password_option(help="Asked for if not given.")
@options.with_workspace(create=True)
def add_user(workspace: "Workspace", name: str, password: str) -> None:
    """Let someone sign in to the app, or set their password. The app then asks everyone to sign in."""
    from pytheas_core.review import Reviewers

    Reviewers(workspace.settings.home).add(name.strip(), password)
    click.echo(f"{name} can sign in. If this is the first reviewer, restart the app.")


@click.command()
@click.argument("name")
@options.with_workspace(create=True)
def remove_user(workspace: "Workspace", name: str) -> None:
    """Stop someone from signing in, and end their sessions."""
    from pytheas_core.review import Reviewers

    Reviewers(workspace.settings.home).remove(name)
    click.echo(f"{name} can no longer sign in.")
