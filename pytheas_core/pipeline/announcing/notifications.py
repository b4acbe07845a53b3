"""Send one digest of the new needs to each Apprise URL in the setting `notify`."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from urllib.parse import quote

from pytheas_core.phrases import counted
from pytheas_core.pipeline.announcing.needs import Need, current_needs
from pytheas_core.pipeline.announcing.records import release, reserve
from pytheas_core.pipeline.workspace import Workspace

# A digest names this many needs of each kind, and counts the rest.
_LISTED = 10
# Whoever drops a file chooses its name. In a chat, these would make it a link, a mention or a line of its own.
_MARKUP = re.compile(r"[<>\[\]`*|@&\x00-\x1f\x7f-\x9f\u2028\u2029]")


def notify(workspace: Workspace) -> Iterator[str]:
    """Tell each receiver the needs that it has not heard of, and yield a warning for each that could not be told."""
    urls = [secret.get_secret_value() for secret in workspace.settings.notify]
    needs = list(current_needs(workspace)) if urls else []
    # The address may end in the app's token, which is not for a chat.
    app = workspace.settings.review_url.partition("?")[0].rstrip("/")
    for number, url in enumerate(urls, 1):
        channel = f"notify {hashlib.sha256(url.encode()).hexdigest()[:16]}"
        keys = reserve(workspace, channel, (need.key for need in needs))
        if fault := _send(url, [need for need in needs if need.key in keys], app):
            release(workspace, channel, keys)
            # Any part of the URL may be its secret, so it goes by its number.
            yield f"URL {number} of the setting `notify` {fault}. The next run tries again."


def _send(url: str, needs: Sequence[Need], app: str) -> str | None:
    """Send a digest if there are needs, and return what went wrong. A bad URL is reported before it is needed."""
    import apprise

    receiver = apprise.Apprise()
    if not receiver.add(url):
        return "is not one that Apprise knows. For a plain webhook, write json:// or jsons:// in place of http(s)://"
    if not needs:
        return None
    kinds: dict[str, list[Need]] = {}
    for need in needs:
        kinds.setdefault(need.kind, []).append(need)
    title = "Pytheas: " + ", ".join(counted(len(some), kind) for kind, some in kinds.items())
    body = "\n\n".join(_section(kind, some, app) for kind, some in kinds.items())
    is_sent = receiver.notify(body, title, apprise.NotifyType.WARNING, apprise.NotifyFormat.TEXT)
    return None if is_sent else "did not take the notification"


def _section(kind: str, needs: Sequence[Need], app: str) -> str:
    lines = [f"{kind.capitalize()}s:"]
    for need in needs[:_LISTED]:
        subject = _MARKUP.sub(lambda sign: quote(sign[0]), need.subject)
        lines.append(f"- {subject} ({need.matter}){f' {app}{need.page}' if need.page else ''}")
    if len(needs) > _LISTED:
        lines.append(f"- and {len(needs) - _LISTED:,} more: {app}")
    return "\n".join(lines)
