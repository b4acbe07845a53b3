"""Render pages from the Jinja templates. Every value is escaped, and no page has an inline script or style."""

from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from pytheas_core.phrases import counted, percent
from pytheas_core.pipeline.reviewing import ListFilters, cause_label

# The largest file that can be added on a page. A proxy in front of the app must let as much through.
MAX_UPLOAD_BYTES = 100 << 20


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    """Return the HTML response that a template gives with these values."""
    who = getattr(request.state, "who", None)
    signs_out = request.app.state.access.mode == "password"
    return HTMLResponse(
        _TEMPLATES.get_template(template).render(request=request, who=who, signs_out=signs_out, **values), status
    )


def problem(request: Request, message: str, status: int) -> Response:
    """Return an error response: JSON for the API, and a page for anything else."""
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"error": message}, status)
    return page(request, "problem.html", status, message=message)


def sentence(text: str | None) -> str:
    """Return a clause as a sentence. Text that ends like a sentence is kept, because it may start with a name."""
    return text[0].upper() + text[1:] + "." if text and text[-1] not in ".?" else text or ""


def _ago(moment: datetime) -> str:
    seconds = (datetime.now(UTC) - moment).total_seconds()
    for unit, length in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if seconds >= length:
            return f"{counted(int(seconds // length), unit)} ago"
    return "just now"


def _link(request: Request, **changes: object) -> str:
    """Return this page's query string with some parameters changed, or left out where they are None."""
    return f"?{urlencode({name: value for name, value in {**request.query_params, **changes}.items() if value})}"


def kept_filters(filters: ListFilters) -> str:
    """Return the query string that keeps a reviewer within the part of the queue that they chose, or "" for all."""
    query = urlencode(filters.model_dump(exclude_defaults=True, exclude={"page"}))
    return query and f"?{query}"


_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_TEMPLATES.globals["max_upload"] = MAX_UPLOAD_BYTES
_TEMPLATES.filters |= {
    "ago": _ago,
    "cause": cause_label,
    "counted": counted,
    "kept": kept_filters,
    "link": _link,
    "number": "{:,}".format,
    "percent": lambda confidence: f"{percent(confidence)}%",
    "sentence": sentence,
}
