import stat
from ipaddress import ip_network

import pytest
import requests
from click.testing import CliRunner

from pytheas_core.cli.main import pytheas
from pytheas_core.review import Reviewers
from tests.site import sales

PASSWORD = "a long pass phrase"


@pytest.fixture
def client():
    with requests.Session() as session:
        session.trust_env = False
        yield session


def reject(client, address, **headers):
    verdict = {"table": 1, "version": 0, "verdict": {"reject": True}}
    return client.post(f"{address}/api/decide", json=verdict, headers=headers).status_code


def test_the_token_lets_one_in_and_leaves_the_address(site, serve, client):
    access = serve()
    for path in ("/", "/tables/1", "/?token=wrong", "/?token=é"):
        assert client.get(access.address + path).status_code == 401
    entered = client.get(f"{access.address}/feeds?token={access.token}&q=a")
    assert (entered.status_code, entered.url) == (200, f"{access.address}/feeds?q=a")
    assert "HttpOnly" in entered.history[0].headers["set-cookie"]
    assert "default-src 'self'" in entered.headers["content-security-policy"]
    assert stat.S_IMODE((site.home / "review.token").stat().st_mode) == 0o600


def test_a_foreign_host_or_origin_changes_nothing(site, serve, client):
    site.ingest({"sales.csv": sales(range(5))})
    access = serve()
    client.get(access.entrance)
    assert client.get(access.address, headers={"host": "elsewhere.example"}).status_code == 400
    for headers in ({}, {"origin": "null"}, {"origin": "http://elsewhere.example"}, {"origin": "http://127.0.0.1:1"}):
        assert reject(client, access.address, **headers) == 403
    assert len(site.held()) == 1
    assert reject(client, access.address, origin=access.address) == 200
    assert site.held() == []


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["--host", "0.0.0.0", "--url", "http://review.example"], "needs sign-in"),
        (["--url", "https://review.example"], "needs sign-in"),
        (["--host", "0.0.0.0"], "--url"),
        (["--identity-header", "X-User"], "go together"),
    ],
)
def test_serving_wider_without_sign_in_is_refused(site, options, advice):
    result = CliRunner().invoke(pytheas, ["review", "--home", str(site.home), *options])
    assert result.exit_code == 1 and advice in result.output


def test_signing_in_and_being_removed(site, serve, client):
    added = CliRunner().invoke(
        pytheas, ["review", "--home", str(site.home), "add-user", "first", "--password", PASSWORD]
    )
    assert added.exit_code == 0 and PASSWORD not in (site.home / "reviewers.json").read_text()
    access = serve()
    assert client.get(f"{access.address}/?token={access.token}").status_code == 401

    def sign_in(password, back="/feeds"):
        form = {"name": "first", "password": password, "back": back}
        return client.post(f"{access.address}/sign-in", form, headers={"origin": access.address}, allow_redirects=False)

    assert sign_in("wrong").status_code == 401
    assert sign_in(PASSWORD, "//elsewhere.example").headers["location"] == "/elsewhere.example"
    assert ">first<" in client.get(access.address).text
    Reviewers(site.home).remove("first")
    assert client.get(access.address).status_code == 401
    assert "Wait a minute" in [sign_in("wrong") for _ in range(5)][-1].text


@pytest.mark.parametrize(("proxy", "status"), [("127.0.0.1", 200), ("127.0.0.2", 401)])
def test_only_the_named_proxy_may_say_who_it_is(serve, client, proxy, status):
    access = serve(proxies=(ip_network(proxy),), identity_header="X-User")
    assert client.get(access.address, headers={"x-user": "first", "x-forwarded-for": proxy}).status_code == status
    assert client.get(access.address).status_code == 401


def test_a_blank_name_is_refused(site):
    site.ingest({"sales.csv": sales(range(5))})
    for command in (
        ["add-user", " ", "--password", PASSWORD],
        ["accept", "1", "--as", " "],
        ["--port", "0", "--as", "\t"],
    ):
        result = CliRunner().invoke(pytheas, ["review", "--home", str(site.home), *command])
        assert result.exit_code == 1 and "cannot be blank" in result.output
    assert len(site.held()) == 1
