"""Build the Starlette app, and the server that runs it."""

import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import uvicorn
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pytheas_core.errors import Conflict, NotFound, PytheasError, Unavailable
from pytheas_core.pipeline.reviewing import BackgroundSettler, PreviewCache
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.review import api, pages
from pytheas_core.review.access import Access
from pytheas_core.review.guard import Guard, sign_out
from pytheas_core.review.reloading import SettingsWatcher
from pytheas_core.review.render import problem

_STATUSES = {NotFound: 404, Conflict: 409, Unavailable: 503}


def create_app(workspace: Workspace, access: Access) -> Starlette:
    """Return the review app for a workspace."""
    cache, settler = PreviewCache(workspace), BackgroundSettler(workspace)

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        yield
        settler.close()

    app = Starlette(
        routes=[
            *pages.ROUTES,
            *api.ROUTES,
            Route("/sign-out", sign_out, methods=["POST"]),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        middleware=[Middleware(Guard)],
        exception_handlers=dict.fromkeys((PytheasError, ValidationError, HTTPException), _error_response),
        lifespan=lifespan,
    )
    app.state.workspace, app.state.access = workspace, access
    app.state.settings_watcher = SettingsWatcher(workspace)
    app.state.cache, app.state.settler = cache, settler
    return app


def listen(access: Access) -> socket.socket:
    """Bind the port, or any free one for port 0, and return the socket. `access.port` becomes the bound port."""
    try:
        family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
        listener = socket.create_server((access.host, access.port), family=family)
    except OSError as error:
        raise PytheasError(
            f"Cannot serve on {access.host}, port {access.port}: {error.strerror}. Choose another with --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    access.port = listener.getsockname()[1]
    return listener


def server(workspace: Workspace, access: Access) -> uvicorn.Server:
    """Return a server for the app, not yet running. Run it on the socket from `listen`."""
    # An access log would hold the token, and a forwarded address must not pass for the proxy's own.
    config = uvicorn.Config(create_app(workspace, access), log_level="warning", access_log=False, proxy_headers=False)
    return uvicorn.Server(config)


def _error_response(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return problem(request, error.detail, error.status_code)
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return problem(request, f"{'.'.join(map(str, fault['loc'])) or 'The request'}: {fault['msg']}.", 400)
    status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)
    return problem(request, str(error), status)
