"""Signing in, in a browser, through a real reverse proxy."""

from base64 import b64encode
from contextlib import contextmanager
from ipaddress import ip_network

import pytest
from playwright.sync_api import expect

from pytheas_core.pipeline.reviewing import ListFilters, list_decisions
from pytheas_core.review import Reviewers
from tests.review.browsing import Screen
from tests.servers import free_port, serving
from tests.site import sales

pytestmark = pytest.mark.system

PASSWORD = "a long pass phrase"
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  {temporary_paths}
  server {{
    listen 127.0.0.1:{port};
    location / {{ proxy_pass http://127.0.0.1:{app_port}; {more} }}
  }}
}}
"""


@pytest.fixture
def behind_nginx(program, serve, tmp_path):
    @contextmanager
    def running(more="", **options):
        port = free_port()
        access = serve(url=f"http://127.0.0.1:{port}", **options)
        paths = "".join(f"{each}_temp_path {each};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        text = CONFIGURATION.format(temporary_paths=paths, port=port, app_port=access.port, more=more)
        (tmp_path / "nginx.conf").write_text(text)
        with serving([program("nginx"), "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"], port):
            yield access.address

    return running


def test_signing_in_ends_on_the_queue_and_anothers_mistakes_lock_nobody_else_out(site, behind_nginx, page):
    site.ingest({"shop/sales.csv": sales(range(5))})
    for name in ("first", "Zoë"):
        Reviewers(site.home).add(name, PASSWORD)

    def sign_in(name, password):
        page.get_by_label("Name").focus()
        screen.type(name)
        screen.press("Tab")
        screen.type(password)
        screen.leave_by("Enter")

    with behind_nginx() as address:
        screen = Screen(page, address)
        screen.go("/sign-in")
        for _ in range(6):
            sign_in("first", "wrong")
        expect(page.get_by_role("alert")).to_contain_text("Too many wrong passwords for this name")
        sign_in("Zoë", PASSWORD)
        expect(page.locator("h1")).to_have_text("Review queue")
        screen.leave_by("n")
        screen.accept()
    site.ingest()
    assert site.orders() == [0, 1, 2, 3, 4]
    assert [each.who for each in list_decisions(site.workspace, ListFilters()).rows] == ["Zoë"]


def test_the_name_that_a_proxy_has_signed_in_is_recorded_as_it_is_spelled(site, behind_nginx, page, tmp_path):
    site.ingest({"shop/sales.csv": sales(range(5))})
    (tmp_path / "passwords").write_text(f"Zoë:{{PLAIN}}{PASSWORD}\n", encoding="utf-8")
    more = "auth_basic review; auth_basic_user_file passwords; proxy_set_header X-Forwarded-User $remote_user;"
    page.set_extra_http_headers({"authorization": "Basic " + b64encode(f"Zoë:{PASSWORD}".encode()).decode()})
    with behind_nginx(more, proxies=(ip_network("127.0.0.1"),), identity_header="X-Forwarded-User") as address:
        screen = Screen(page, address)
        screen.go("/tables/1")
        expect(page.locator(".who")).to_have_text("Zoë")
        screen.accept()
    site.ingest()
    assert site.orders() == [0, 1, 2, 3, 4]
    assert [each.who for each in list_decisions(site.workspace, ListFilters()).rows] == ["Zoë"]
