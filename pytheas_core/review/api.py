"""The JSON endpoints that the table page's script calls, to preview changes, record decisions and undo them."""

from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from pytheas_core.pipeline.reviewing import (
    Position,
    TableVersion,
    UnsavedChanges,
    preview_table,
    submit_review,
    undo_reviews,
)
from pytheas_core.review.editing import Edit
from pytheas_core.review.preview import PreviewJson

Id = Annotated[int, Field(ge=0, lt=1 << 31)]
Endpoint = Callable[[Request], Awaitable[Response]]
Form = TypeVar("Form", bound=BaseModel)


class PreviewForm(BaseModel):
    """A call for some part of a table's preview."""

    table: Id
    version: int
    draft: UnsavedChanges = UnsavedChanges()
    # One more change, to make on top of the draft.
    edit: Edit | None = None
    # The first row and the first column to return.
    first: Position = 1
    left: Position = 1


class DecisionForm(PreviewForm):
    """A call to accept a table with the draft's changes, or to reject it."""

    reject: bool = False
    remember: bool = True
    # To decide all the held tables like this one: the highest id among those that the reviewer was told of.
    alike: Id | None = None


class UndoForm(BaseModel):
    """A call to undo some decisions."""

    decisions: list[Id]


def _endpoint(form_type: type[Form], handler: Callable[[Request, Form], Any]) -> Endpoint:
    """Return an endpoint that validates the body, runs the handler on a thread and sends its result as JSON."""

    async def endpoint(request: Request) -> Response:
        form = form_type.model_validate_json(await request.body())
        return JSONResponse(await run_in_threadpool(handler, request, form))

    return endpoint


def _preview_endpoint(select: Callable[[PreviewJson, PreviewForm], Any]) -> Endpoint:
    """Return an endpoint that previews the table, and sends the part of the preview that `select` returns."""

    def handler(request: Request, form: PreviewForm) -> Any:
        cache, seen = request.app.state.cache, TableVersion(form.table, form.version)
        preview = PreviewJson(preview_table(cache, seen, form.draft))
        if form.edit:
            preview = PreviewJson(preview_table(cache, seen, preview.changes_after(form.edit)))
        return select(preview, form)

    return _endpoint(PreviewForm, handler)


def _decide(request: Request, form: DecisionForm) -> dict[str, Any]:
    result = submit_review(
        request.app.state.cache,
        request.app.state.settler,
        TableVersion(form.table, form.version),
        form.draft,
        who=request.state.who,
        reject=form.reject,
        remember=form.remember,
        last_alike=form.alike,
    )
    return {"decisions": result.decision_ids, "also": result.others_settled, "next": result.next_table_id}


def _undo(request: Request, form: UndoForm) -> dict[str, Any]:
    undo_reviews(request.app.state.workspace, request.app.state.settler, form.decisions, request.state.who)
    return {}


ROUTES = [
    Route(f"/api/{name}", endpoint, methods=["POST"])
    for name, endpoint in {
        "preview": _preview_endpoint(lambda preview, form: preview.summary()),
        "rows": _preview_endpoint(lambda preview, form: preview.rows(form.first, form.left)),
        "row": _preview_endpoint(lambda preview, form: preview.row(form.first)),
        "typed": _preview_endpoint(lambda preview, form: preview.typed(form.first, form.left)),
        "decide": _endpoint(DecisionForm, _decide),
        "undo": _endpoint(UndoForm, _undo),
    }.items()
]
