import os

import pytest

from pytheas_core.errors import Unavailable
from pytheas_core.storage import Location
from tests.site import sales


@pytest.fixture
def lock(monkeypatch):
    """Tests may run as root, whom no permission stops."""
    locked, access = set(), os.access
    monkeypatch.setattr(os, "access", lambda path, *mode: path not in locked and access(path, *mode))
    return lambda path: locked.add(str(path))


def test_a_folder_that_cannot_be_listed_is_reported(site, lock):
    (site.drops / "private").mkdir()
    lock(site.drops / "private")
    lock(site.drops / "lost+found")
    (site.drops / "lost+found").mkdir()
    assert site.ingest({"shop/sales.csv": sales(range(8))}) == {"shop/sales.csv": "loaded"}
    assert list(site.report.registered.unreadable) == [f"{site.drops}/private/"]
    lock(site.drops)
    with pytest.raises(Unavailable, match="Permission denied"):
        site.ingest()


def test_a_link_to_a_folder_outside_is_reported(site, tmp_path):
    (site.drops / "outside").symlink_to(tmp_path / "home")
    (site.drops / "latest").symlink_to(site.drop("shop/sales.csv", sales(range(8))).parent)
    assert site.ingest() == {"shop/sales.csv": "loaded"}
    assert list(site.report.registered.unreadable) == [f"{site.drops}/outside/"]


def test_a_folders_name_is_no_url(tmp_path):
    (folder := tmp_path / "a::b").mkdir()
    (folder / "sales.csv").write_text("a")
    assert [entry.path for entry in Location(str(folder), "drop location").entries()] == ["sales.csv"]


def test_objects_that_stand_for_folders_are_no_files(s3_url):
    location = Location(f"{s3_url}/in", "drop location")
    location.fs.pipe({f"{location.root}{key}": b"" for key in ("/shop_$folder$", "/shop/a.csv", "-old/b.csv")})
    assert [entry.path for entry in location.entries()] == ["shop/a.csv"]
