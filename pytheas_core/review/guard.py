"""Check every request's host, origin, size and sender before it reaches a page."""

from urllib.parse import parse_qsl, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pytheas_core.errors import PytheasError
from pytheas_core.review.access import SESSION_SECONDS, Access
from pytheas_core.review.render import MAX_UPLOAD_BYTES, page, problem

_MAX_BODY_BYTES = 16 << 20
_LIMITS = {"/sign-in": 4 << 10, "/api/upload/": MAX_UPLOAD_BYTES}
_TOKEN_SECONDS = 30 * 24 * 3600
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_HOW_TO_SIGN_IN = {
    "token": "Open the address that `pytheas review` printed when it started. It ends in a token.",
    "proxy": "This request did not come through the sign-in proxy, or the proxy named nobody.",
    "password": "You are signed out. Load the page again to sign in.",
}


class Guard(BaseHTTPMiddleware):
    """Middleware that refuses requests which fail a check, handles signing in, and adds security headers."""

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        """Return the refusal or sign-in response if there is one, and otherwise the app's response."""
        response = await _intercept(request, request.app.state.access) or await call_next(request)
        response.headers.update(_HEADERS)
        return response


async def _intercept(request: Request, access: Access) -> Response | None:
    """Return the response for a request that must not reach the app. Otherwise set `request.state.who`."""
    path, is_read = request.scope["path"], request.method in ("GET", "HEAD")
    if not access.knows_host(request):
        return Response("This is not the app's address. To serve under this name, pass it with --url.", 400)
    if is_read and path.startswith("/static/"):
        return None
    if not is_read:
        length = request.headers.get("content-length", "")
        if not access.is_same_origin(request):
            return problem(request, "This request came from another site, so nothing was changed.", 403)
        limit = next((size for start, size in _LIMITS.items() if path.startswith(start)), _MAX_BODY_BYTES)
        if not length.isdecimal() or int(length) > limit:
            return problem(request, f"The request is over {limit:,} bytes, or does not give its length.", 413)
        if access.mode == "password" and path == "/sign-in":
            return await _sign_in(request, access)
    if is_read and access.is_token(request.query_params.get("token", "")):
        rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
        return _redirect_with_cookie(access, f"{path}?{rest}".rstrip("?"), access.token, _TOKEN_SECONDS)

    request.state.who = access.who(request)
    if request.state.who:
        return RedirectResponse("/", 303) if path == "/sign-in" else _refresh_settings(request)
    if access.mode == "password" and is_read:
        return page(request, "sign_in.html", status=401, back=f"{path}?{request.url.query}".rstrip("?"))
    return problem(request, _HOW_TO_SIGN_IN[access.mode], 401)


def _refresh_settings(request: Request) -> Response | None:
    """Take in any change to the settings. While they are not valid, return a response that says why."""
    try:
        request.app.state.settings_watcher.refresh()
    except PytheasError as error:
        return problem(request, str(error), 503)
    return None


async def _sign_in(request: Request, access: Access) -> Response:
    form = dict(parse_qsl((await request.body()).decode(errors="replace")))
    back = form.get("back", "/")
    try:
        cookie = await run_in_threadpool(access.sign_in, form.get("name", "").strip(), form.get("password", ""))
    except PytheasError as error:
        return page(request, "sign_in.html", status=401, back=back, error=str(error))
    return _redirect_with_cookie(access, back, cookie, SESSION_SECONDS)


def _redirect_with_cookie(access: Access, path: str, cookie: str, seconds: int) -> Response:
    # With one slash in front, the address cannot lead to another site.
    response = RedirectResponse("/" + path.lstrip("/\\"), 303)
    response.set_cookie(access.cookie, cookie, seconds, httponly=True, secure=access.address.startswith("https"))
    return response


def sign_out(request: Request) -> Response:
    """End the reviewer's session, and redirect to the sign-in page."""
    request.app.state.access.sign_out(request)
    return RedirectResponse("/", 303)
