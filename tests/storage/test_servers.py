"""What is particular to SFTP and to FTP."""

import re

import asyncssh
import pytest

from pytheas_core.errors import PytheasError, Unavailable
from pytheas_core.pipeline.register import arrivals, register
from pytheas_core.storage import Store
from tests.storage.file_servers import LOGIN

on_sftp = pytest.mark.parametrize("place", ["sftp"], indirect=True)


@on_sftp
def test_an_unknown_host_gets_no_password_until_its_line_is_added(site, place, user_home):
    (user_home / ".ssh/known_hosts").unlink()
    with pytest.raises(Unavailable, match="not known") as raised:
        arrivals(site.workspace, place.url)
    assert place.server.logins == []
    (user_home / "hosts").write_text(str(raised.value).partition("known_hosts: ")[2])
    assert arrivals(site.workspace, f"{place.url}?known_hosts=~/hosts") == []


@on_sftp
def test_a_host_whose_key_has_changed_gets_no_password(site, place, user_home):
    hosts, other = user_home / ".ssh/known_hosts", asyncssh.generate_private_key("ssh-ed25519")
    hosts.write_text(re.sub(" .*", f" {other.export_public_key().decode()}", hosts.read_text()))
    with pytest.raises(Unavailable, match="has changed"):
        arrivals(site.workspace, place.url)
    assert place.server.logins == []


@on_sftp
def test_a_key_logs_in_to_the_same_location_as_a_password(site, place, user_home):
    place.put("stock.csv", "a\n")
    url = place.url.replace(LOGIN, "sender")
    assert len(register(site.workspace, f"{url}?key_file=~/.ssh/key").files) == 1
    assert arrivals(site.workspace, place.url) == []
    place.server.user_key.write_private_key(user_home / "locked", passphrase="phrase", rounds=1, ignore_few_rounds=True)
    assert arrivals(site.workspace, place.url.replace(LOGIN, "sender:phrase") + "?key_file=~/locked") == []
    with pytest.raises(Unavailable, match="cannot be used"):
        arrivals(site.workspace, url)
    (user_home / ".ssh/key").rename(user_home / ".ssh/id_ed25519")
    assert arrivals(site.workspace, url) == []
    with pytest.raises(Unavailable, match=r"key_file .* is not a file"):
        arrivals(site.workspace, f"{url}?key_file=~/.ssh/key")


@on_sftp
def test_a_session_that_ends_during_a_copy_costs_only_that_file_a_pass(site, place):
    for name in "abc":
        place.put(f"{name}.csv", f"{name}\n" * 100_000)
    reads = iter(range(100))
    place.server.before_read = lambda: next(reads) == 9 and place.server.connections[-1].abort()
    result = register(site.workspace, place.url)
    assert (len(result.files), [url[-5:] for url in result.unreadable]) == (2, ["b.csv"])
    assert len(register(site.workspace, place.url).files) == 1


@pytest.mark.parametrize("place", ["sftp", "ftp", "ftp without MLSD"], indirect=True)
def test_a_link_to_a_file_is_read(site, place, tmp_path):
    place.put("shop/stock.csv", "a\n")
    (tmp_path / "served/in/latest.csv").symlink_to("shop/stock.csv")
    assert {(each.path, each.size) for each in arrivals(site.workspace, place.url)} == {
        ("latest.csv", 2),
        ("shop/stock.csv", 2),
    }


@on_sftp
def test_a_link_to_a_folder_is_not_followed(site, place, tmp_path):
    place.put("shop/stock.csv", "a\n")
    (tmp_path / "served/in/shop/again").symlink_to(".")
    (tmp_path / "served/in/outside").symlink_to("..")
    result = register(site.workspace, place.url)
    assert (len(result.files), [url.rpartition("/in/")[2] for url in result.unreadable]) == (1, ["outside/"])


@pytest.mark.parametrize("place", ["ftp", "ftp without MLSD"], indirect=True)
def test_a_folder_that_is_closed_to_the_login_is_reported(site, place):
    place.put("private/stock.csv", "a\n")
    place.put("stock.csv", "a\n")
    place.server.authorizer.override_perm("sender", f"{place.root}/private", "", recursive=True)
    result = register(site.workspace, place.url)
    assert (len(result.files), [url.rpartition("/in/")[2] for url in result.unreadable]) == (1, ["private/"])


@pytest.mark.parametrize("place", ["ftps"], indirect=True)
def test_a_certificate_that_nobody_vouches_for_is_refused(site, place, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(Unavailable, match="certificate verify failed"):
        arrivals(site.workspace, place.url)


def test_a_server_cannot_be_the_store():
    with pytest.raises(PytheasError, match="must be a folder or a bucket"):
        Store("sftp://127.0.0.1:1/store")
