"""Keep the secrets in URLs out of messages, logs and stored metadata."""

import re
from urllib.parse import unquote

_USER_PASSWORD = re.compile(r"://[^/:]*:(.*)@")
_PARAMETER = re.compile(r"[?&;][^=&;]*(?:pass|pwd|secret|token|key|sig|credential)[^=&;]*=([^&;]+)", re.IGNORECASE)


def public(url: str) -> str:
    """Return the URL with its password and secret parameters replaced by stars."""
    for pattern in (_USER_PASSWORD, _PARAMETER):
        url = pattern.sub(lambda match: match.string[match.start() : match.start(1)] + "***" + _after(match), url)
    return url


def explain(error: BaseException, url: str) -> str:
    """Return a driver's error message on one line, without any secret of the URL that the driver was given."""
    text = " ".join(str(getattr(error, "orig", None) or error).split()) or type(error).__name__
    for secret in (*_USER_PASSWORD.findall(url), *_PARAMETER.findall(url)):
        # A bare "@" in a password makes drivers report the rest of it as the host.
        for piece in filter(None, (secret, unquote(secret), *secret.split("@"))):
            text = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", text)
    return text.rstrip(".")


def _after(match: re.Match[str]) -> str:
    return match.string[match.end(1) : match.end()]
