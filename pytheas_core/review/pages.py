"""The app's pages."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, TypeVar, get_args
from urllib.parse import quote

from sqlalchemy import func, select
from sqlalchemy.orm import Session
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from pytheas_core.catalog import Decision, Feed, File, SourceTable
from pytheas_core.errors import Refused
from pytheas_core.model import ColumnType
from pytheas_core.pipeline.decisions import held_alike
from pytheas_core.pipeline.gating.directory import feed_schema
from pytheas_core.pipeline.rereading import stored_copy
from pytheas_core.review import listings
from pytheas_core.review.listings import Filters
from pytheas_core.review.render import page

Stored = TypeVar("Stored", SourceTable, Feed)
View = Callable[[Request, Session, Filters], Response]

ROUTES: list[Route] = []


def _at(path: str) -> Callable[[View], View]:
    def register(view: View) -> View:
        def answer(request: Request) -> Response:
            filters = Filters.model_validate({name: value for name, value in request.query_params.items() if value})
            with request.app.state.cache.workspace.catalog.read() as session:
                return view(request, session, filters)

        ROUTES.append(Route(path, answer))
        return view

    return register


def _named(request: Request, session: Session, kind: type[Stored]) -> Stored:
    id: int = request.path_params["id"]
    if id < 1 << 31 and (found := session.get(kind, id)):
        return found
    raise HTTPException(404, f"There is no {kind.__tablename__[:-1]} {id}. A correction may have joined it to another.")


@_at("/")
def queue(request: Request, session: Session, filters: Filters) -> Response:
    held, feed = listings.Queue.of(session, filters), session.get(Feed, filters.feed)
    values: dict[str, Any] = {
        "upcoming": session.get(SourceTable, held.page.rows[0].id) if held.page.rows else None,
        "unloaded": listings.unloaded(session),
        "has_files": session.scalar(select(File.id).limit(1)),
    }
    return page(request, "queue.html", **vars(held), filters=filters, feed=feed, **values)


@_at("/held")
@_at("/loaded")
@_at("/rejected")
def tables(request: Request, session: Session, filters: Filters) -> Response:
    state = request.scope["path"].strip("/")
    return page(request, "tables.html", state=state, page=listings.tables(session, state, filters), filters=filters)


@_at("/refused")
def refused(request: Request, session: Session, filters: Filters) -> Response:
    return page(request, "refused.html", page=listings.refused(session, filters), filters=filters)


@_at("/decisions")
def decisions(request: Request, session: Session, filters: Filters) -> Response:
    return page(request, "decisions.html", page=listings.decisions(session, filters), filters=filters)


@_at("/feeds")
def feeds(request: Request, session: Session, filters: Filters) -> Response:
    return page(request, "feeds.html", page=listings.feeds(session, filters), filters=filters)


@_at("/feeds/{id:int}")
def feed(request: Request, session: Session, filters: Filters) -> Response:
    feed = _named(request, session, Feed)
    columns, tables = feed_schema(session, feed).columns.values(), listings.tables_of(session, feed, filters)
    return page(request, "feed.html", feed=feed, columns=columns, page=tables, filters=filters)


@_at("/next/{id:int}")
def following(request: Request, session: Session, filters: Filters) -> Response:
    id = listings.next_held(session, min(request.path_params["id"] + 1, (1 << 31) - 1))
    return RedirectResponse(f"/tables/{id}" if id else "/", 303)


@_at("/tables/{id:int}")
def table(request: Request, session: Session, filters: Filters) -> Response:
    table = _named(request, session, SourceTable)
    if busy := table.file.state in ("registered", "discovered"):
        request.app.state.cache.settle(patience=0)
    count = held_alike(table).with_only_columns(func.count(), func.max(SourceTable.id)).order_by(None)
    alike, last_alike = session.execute(count).one() if table.state == "held" else (0, None)
    about = (Decision.file_key == table.file.key) | (Decision.id == table.decision_id)
    values: dict[str, Any] = {
        "decisions": session.scalars(select(Decision).where(about).order_by(Decision.id.desc())).all(),
        "feed_columns": feed_schema(session, table.feed).columns,
        "types": get_args(ColumnType),
        "upcoming": session.get(SourceTable, listings.next_held(session, table.id + 1) or 0),
    }
    return page(request, "table.html", table=table, busy=busy, alike=alike, last_alike=last_alike, **values)


@_at("/tables/{id:int}/pictures/{index:int}")
def picture(request: Request, session: Session, filters: Filters) -> Response:
    """The table as a PDF prints it, or with `?whole` its page."""
    table, index = _named(request, session, SourceTable), request.path_params["index"]
    if not table.reading or index >= len(table.reading.regions):
        raise HTTPException(404, "The table has no such page.")
    from pytheas_core.reading.pdf import page_png

    try:
        with stored_copy(request.app.state.cache.workspace, table.file) as path:
            png = page_png(path, table.reading.regions[index], close_up="whole" not in request.query_params)
        return Response(png, media_type="image/png")
    except Refused as refusal:
        raise HTTPException(404, refusal.message) from None


@_at("/tables/{id:int}/file")
def original(request: Request, session: Session, filters: Filters) -> Response:
    """The file as it came. A browser saves it, and never shows it as one of the app's pages."""
    file = _named(request, session, SourceTable).file
    # Once it is open, a bucket's temporary copy can go.
    with stored_copy(request.app.state.cache.workspace, file) as path:
        source = path.open("rb")
    name = quote(PurePosixPath(file.path).name, safe="", errors="replace")
    return StreamingResponse(
        _blocks(source),
        headers={"content-disposition": f"attachment; filename*=utf-8''{name}"},
        media_type="application/octet-stream",
    )


def _blocks(source: IO[bytes]) -> Iterator[bytes]:
    with source:
        yield from iter(partial(source.read, 1 << 20), b"")
