"""The main path in a stock Firefox. Playwright cannot drive one, so this speaks WebDriver BiDi to it."""

import json
import time
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.servers import free_port, serving

pytestmark = pytest.mark.system

KEYS = {"Enter": "\ue006", "Tab": "\ue004", "Escape": "\ue00c", "End": "\ue010", "Down": "\ue015"}
IS_READY = "$('#review')?.ariaBusy === 'false' && $('#effect').ariaBusy === 'false'"


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()
        self._send("session.new", capabilities={})
        self._tab = self._send("browsingContext.getTree")["result"]["contexts"][0]["context"]
        self._send("browsingContext.activate", context=self._tab)

    def go(self, url):
        self._send("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def press(self, *keys):
        strokes = [{"type": type, "value": KEYS.get(key, key)} for key in keys for type in ("keyDown", "keyUp")]
        self._send("input.performActions", context=self._tab, actions=[{"type": "key", "id": "k", "actions": strokes}])

    def wait(self, condition):
        script = f"(($) => Boolean({condition}))((selector) => document.querySelector(selector))"
        for _ in range(600):
            answer = self._send("script.evaluate", expression=script, target={"context": self._tab}, awaitPromise=False)
            if answer.get("result", {}).get("result", {}).get("value"):
                return
            time.sleep(0.1)
        pytest.fail(f"Never true: {condition}")

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": (id := next(self._ids)), "method": method, "params": params}))
        return next(answer for answer in map(json.loads, self._socket) if answer.get("id") == id)


@pytest.fixture
def firefox(program, tmp_path):
    port = free_port()
    (profile := tmp_path / "profile").mkdir()
    # With no names looked up, it cannot call home.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    command = [program("firefox-esr"), "--headless", "--profile", profile, "--remote-debugging-port", str(port)]
    with serving(command, port), connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=60) as socket:
        yield Firefox(socket)


def test_answer_mark_repair_rename_accept_and_undo(site, serve, firefox):
    site.ingest({"depot/goods.csv": "Day,Pallets\n" + "".join(f"0{day}/02/2026,1{day}\n" for day in range(3, 8))})
    firefox.go(serve().entrance)
    firefox.press("n")
    firefox.wait(IS_READY)
    firefox.press("2", "Down", "End", "f", ":", "2", "Enter", "e")
    firefox.wait("document.activeElement.ariaLabel === 'Cell 1'")
    firefox.press("Tab", "Tab", "Tab", *"99", "Enter")
    firefox.wait(f"$('#typed').textContent.includes('99') && {IS_READY}")
    firefox.press("c", *"came_on", "Enter", "Escape")
    firefox.wait(f"$('#changes').textContent.includes('came_on') && {IS_READY}")
    firefox.press("a")
    firefox.wait("$('#toast').textContent.includes('Accepted')")
    site.ingest()
    rows = site.query("SELECT came_on, pallets FROM depot.goods ORDER BY 2")
    assert [(day.month, pallets) for day, pallets in rows] == [(4, 14), (5, 15), (6, 16), (3, 99)]

    firefox.press("u")
    firefox.wait("$('#toast').textContent.includes('Undone')")
    site.ingest()
    assert (site.query("SELECT count(*) FROM depot.goods"), len(site.held())) == ([(0,)], 1)
