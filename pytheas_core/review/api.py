"""What the table's page asks of the server: previews, rows, decisions and undoing them."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pytheas_core.catalog import SourceTable, queue, table_by_id
from pytheas_core.errors import Conflict
from pytheas_core.pipeline import decisions
from pytheas_core.review.cache import PreviewCache
from pytheas_core.review.editing import Edit
from pytheas_core.review.listings import next_held
from pytheas_core.review.preview import Position, Preview, UnsavedChanges

Id = Annotated[int, Field(ge=0, lt=1 << 31)]


class PreviewForm(BaseModel):
    table: Id
    version: int
    draft: UnsavedChanges = UnsavedChanges()
    edit: Edit | None = None
    first: Position = 1
    left: Position = 1


class DecisionForm(PreviewForm):
    reject: bool = False
    remember: bool = True
    # For all the held tables like this one: the highest id among those that the reviewer was told of.
    alike: Id | None = None


class UndoForm(BaseModel):
    decisions: list[Id]


Asked = TypeVar("Asked", bound=BaseModel)


def _endpoint(
    model: type[Asked], work: Callable[[PreviewCache, Asked, str], Any]
) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        asked = model.model_validate_json(await request.body())
        return JSONResponse(await run_in_threadpool(work, request.app.state.cache, asked, request.state.who))

    return answer


def _looking(show: Callable[[Preview, PreviewForm], Any]) -> Callable[[Request], Awaitable[Response]]:
    def work(cache: PreviewCache, look: PreviewForm, who: str) -> Any:
        with cache.workspace.catalog.read() as session:
            table = session.get(SourceTable, look.table)
            if table is None or table.version != look.version:
                raise Conflict("This table has changed since you opened it. Load the page again to see how.")
            preview = Preview(cache, table, look.draft)
            return show(preview.after(look.edit) if look.edit else preview, look)

    return _endpoint(PreviewForm, work)


def _decide(cache: PreviewCache, form: DecisionForm, who: str) -> dict[str, Any]:
    workspace = cache.workspace
    with workspace.catalog.read() as session:
        table = table_by_id(session, form.table)
        request = form.draft.request(table, version=form.version, reject=form.reject, remember=form.remember)
        alike = decisions.requests_alike(workspace, session, table, request, form.alike) if form.alike else ()
        requests, held = [request, *alike], _held(session)
    made = decisions.decide(workspace, requests, who, cache.read)
    cache.settle()
    with workspace.catalog.read() as session:
        settled = held - _held(session) - {form.table}
        return {"decisions": made, "also": len(settled), "next": next_held(session, form.table)}


def _held(session: Session) -> set[int]:
    return set(session.scalars(queue().with_only_columns(SourceTable.id)))


def _undo(cache: PreviewCache, undo: UndoForm, who: str) -> dict[str, Any]:
    undone: set[int] = set()
    for decision in reversed(undo.decisions):
        if decision not in undone:
            undone.update(decisions.undo(cache.workspace, decision, who))
    cache.settle()
    return {}


ROUTES = [
    Route(f"/api/{name}", endpoint, methods=["POST"])
    for name, endpoint in {
        "preview": _looking(lambda preview, look: preview.summary()),
        "rows": _looking(lambda preview, look: preview.rows(look.first, look.left)),
        "row": _looking(lambda preview, look: preview.row(look.first)),
        "typed": _looking(lambda preview, look: preview.typed(look.first, look.left)),
        "decide": _endpoint(DecisionForm, _decide),
        "undo": _endpoint(UndoForm, _undo),
    }.items()
]
