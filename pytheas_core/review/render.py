"""Render pages from the Jinja templates. Every value is escaped, and no page has an inline script or style."""

from datetime import UTC, datetime
from typing import Any

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from pytheas_core.phrases import counted, percent

_CAUSES = {
    "layout": "Unsure of the rows",
    "no_table": "No table found",
    "date_order": "Day or month first",
    "swapped_dates": "Day and month swapped",
    "incomplete": "May be incomplete",
    "rename": "Renamed column",
    "type_change": "Changed type",
    "unit_change": "Changed unit",
    "duplicate": "Already loaded",
    "overlap": "Partly loaded",
    "shortened": "File cut short",
    "overwritten": "File overwritten",
    "missing_rows": "Rows missing",
    "release": "New release",
    "merge_key": "Key missing or repeated",
    "reused_ids": "Ids used again",
    "unverified": "Cannot be compared",
    "alias": "Column under two names",
}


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


def cause_in_words(cause: str | None) -> str:
    """Return the label for the cause of a hold or a refusal."""
    return _CAUSES.get(cause or "", (cause or "").replace("_", " ").capitalize())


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
    """Return this page's query string with some parameters changed."""
    return f"?{request.url.include_query_params(**changes).query}"


_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_TEMPLATES.filters |= {
    "ago": _ago,
    "cause": cause_in_words,
    "counted": counted,
    "link": _link,
    "number": "{:,}".format,
    "percent": lambda confidence: f"{percent(confidence)}%",
    "sentence": sentence,
}
