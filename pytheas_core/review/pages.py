"""The app's HTML pages, and the pictures and downloads that they link to."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, get_args
from urllib.parse import quote

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from pytheas_core.model import ColumnType
from pytheas_core.pipeline import reviewing
from pytheas_core.pipeline.reviewing import ListFilters
from pytheas_core.pipeline.workspace import Workspace
from pytheas_core.review.render import page

View = Callable[[Request, Workspace, ListFilters], Response]

ROUTES: list[Route] = []


def _route(path: str) -> Callable[[View], View]:
    """Serve a view at a path, and pass it the workspace and the filters from the query string."""

    def register(view: View) -> View:
        def endpoint(request: Request) -> Response:
            filters = ListFilters.model_validate({name: value for name, value in request.query_params.items() if value})
            return view(request, request.app.state.workspace, filters)

        ROUTES.append(Route(path, endpoint))
        return view

    return register


@_route("/")
def queue(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Show the held tables in groups."""
    queue = reviewing.review_queue(workspace, filters)
    upcoming = queue.page.rows[0].first if queue.page.rows else None
    return page(request, "queue.html", queue=queue, page=queue.page, filters=filters, upcoming=upcoming)


@_route("/held")
@_route("/loaded")
@_route("/rejected")
def tables(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """List the tables in the state that the path names."""
    state = request.scope["path"].strip("/")
    listed = reviewing.list_tables(workspace, state, filters)
    return page(request, "tables.html", state=state, page=listed, filters=filters)


@_route("/refused")
def refused(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """List the files that could not be read."""
    return page(request, "refused.html", page=reviewing.list_refused(workspace, filters), filters=filters)


@_route("/decisions")
def decisions(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """List the decisions."""
    return page(request, "decisions.html", page=reviewing.list_decisions(workspace, filters), filters=filters)


@_route("/feeds")
def feeds(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """List the feeds."""
    return page(request, "feeds.html", page=reviewing.list_feeds(workspace, filters), filters=filters)


@_route("/feeds/{id:int}")
def feed(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Show a feed's columns and tables."""
    feed = reviewing.feed_details(workspace, request.path_params["id"], filters)
    return page(request, "feed.html", feed=feed, filters=filters)


@_route("/next/{id:int}")
def next_table(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Redirect to the held table after this one, or to the queue if nothing is held."""
    following = reviewing.next_held(workspace, request.path_params["id"] + 1)
    return RedirectResponse(f"/tables/{following.id}" if following else "/", 303)


@_route("/tables/{id:int}")
def table(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Show the page on which a table is reviewed. Its script fetches the rows from `api`."""
    table = reviewing.table_details(workspace, request.path_params["id"])
    if table.file.is_pending:
        request.app.state.settler.settle(timeout=0)
    upcoming = reviewing.next_held(workspace, table.id + 1)
    return page(request, "table.html", table=table, types=get_args(ColumnType), upcoming=upcoming)


@_route("/tables/{id:int}/pictures/{index:int}")
def picture(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Send a picture of the table as its PDF prints it, or of the whole page with `?whole`."""
    id, index = request.path_params["id"], request.path_params["index"]
    png = reviewing.table_picture(workspace, id, index, close_up="whole" not in request.query_params)
    return Response(png, media_type="image/png")


@_route("/tables/{id:int}/file")
def original(request: Request, workspace: Workspace, filters: ListFilters) -> Response:
    """Send the file as it arrived. It is a download, so that a browser never runs it as one of the app's pages."""
    path, source = reviewing.open_original(workspace, request.path_params["id"])
    name = quote(PurePosixPath(path).name, safe="", errors="replace")
    return StreamingResponse(
        _blocks(source),
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
        media_type="application/octet-stream",
    )


def _blocks(source: IO[bytes]) -> Iterator[bytes]:
    with source:
        yield from iter(partial(source.read, 1 << 20), b"")
