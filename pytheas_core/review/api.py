"""What the table's page asks of the server: previews, rows, decisions and undoing them."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pytheas_core.catalog.models import Table
from pytheas_core.errors import Conflict
from pytheas_core.pipeline import decisions
from pytheas_core.pipeline.queries import table_by_id
from pytheas_core.review.alike import rulings_alike
from pytheas_core.review.desk import Desk
from pytheas_core.review.editing import Edit
from pytheas_core.review.listings import next_held
from pytheas_core.review.preview import Draft, Position, Preview

Id = Annotated[int, Field(ge=0, lt=1 << 31)]


class Look(BaseModel):
    table: Id
    version: int
    draft: Draft = Draft()
    edit: Edit | None = None
    first: Position = 1
    left: Position = 1


class Verdict(Look):
    reject: bool = False
    remember: bool = True
    # For all the held tables like this one: the highest id among those that the reviewer was told of.
    alike: Id | None = None


class Undo(BaseModel):
    decisions: list[Id]


Asked = TypeVar("Asked", bound=BaseModel)


def _endpoint(model: type[Asked], work: Callable[[Desk, Asked, str], Any]) -> Callable[[Request], Awaitable[Response]]:
    async def answer(request: Request) -> Response:
        asked = model.model_validate_json(await request.body())
        return JSONResponse(await run_in_threadpool(work, request.app.state.desk, asked, request.state.who))

    return answer


def _looking(show: Callable[[Preview, Look], Any]) -> Callable[[Request], Awaitable[Response]]:
    def work(desk: Desk, look: Look, who: str) -> Any:
        with desk.workspace.catalog.read() as session:
            table = session.get(Table, look.table)
            if table is None or table.version != look.version:
                raise Conflict("This table has changed since you opened it. Load the page again to see how.")
            preview = Preview(desk, table, look.draft)
            return show(preview.after(look.edit) if look.edit else preview, look)

    return _endpoint(Look, work)


def _decide(desk: Desk, verdict: Verdict, who: str) -> dict[str, Any]:
    workspace = desk.workspace
    with workspace.catalog.read() as session:
        table = table_by_id(session, verdict.table)
        ruling = verdict.draft.ruling(table, version=verdict.version, reject=verdict.reject, remember=verdict.remember)
        rulings = [ruling, *(rulings_alike(desk, session, table, ruling, verdict.alike) if verdict.alike else ())]
    made = decisions.decide(workspace, rulings, who, desk.read)
    desk.settle()
    with workspace.catalog.read() as session:
        others = select(Table.id).where(Table.decision_id.in_(made[:1]), Table.id != verdict.table)
        following = next_held(session, verdict.table)
        return {"decisions": made, "also": len(session.scalars(others).all()), "next": following}


def _undo(desk: Desk, undo: Undo, who: str) -> dict[str, Any]:
    for decision in reversed(undo.decisions):
        decisions.undo(desk.workspace, decision, who)
    desk.settle()
    return {}


ROUTES = [
    Route(f"/api/{name}", endpoint, methods=["POST"])
    for name, endpoint in {
        "preview": _looking(lambda preview, look: preview.summary()),
        "rows": _looking(lambda preview, look: preview.rows(look.first, look.left)),
        "row": _looking(lambda preview, look: preview.row(look.first)),
        "typed": _looking(lambda preview, look: preview.typed(look.first, look.left)),
        "decide": _endpoint(Verdict, _decide),
        "undo": _endpoint(Undo, _undo),
    }.items()
]
