import pytest

from pytheas_core.errors import PytheasError
from pytheas_core.settings import Settings
from pytheas_core.urls import explain, public


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_arguments_win_over_the_environment_and_that_over_files(folder, monkeypatch):
    (folder / "pytheas.toml").write_text('home = "state"\nthreshold = 0.5\nbatch_size = 5\nworkers = 1')
    (folder / "state").mkdir()
    (folder / "state/pytheas.toml").write_text("workers = 3")
    monkeypatch.setenv("PYTHEAS_THRESHOLD", "0.6")
    monkeypatch.setenv("PYTHEAS_BATCH_SIZE", "6")
    settings = Settings.load(batch_size=7, warehouse=None)
    assert (settings.threshold, settings.batch_size, settings.workers) == (0.6, 7, 3)
    assert settings.url("warehouse") == str(folder / "state/warehouse.duckdb")


def test_the_first_matching_route_counts(folder):
    (folder / "pytheas.toml").write_text(
        '[[routes]]\nglob = "bank/**/*.csv"\ntable = "bank.lines"\ndate_order = "dmy"\n'
        'columns.account = { type = "text" }\n[[routes]]\nencoding = "cp1252"'
    )
    settings = Settings.load()
    assert settings.route("Bank/JAN.CSV").hints.columns["account"].type == "text"
    assert settings.route("bank/2026/jan.csv").table == "bank.lines"
    assert settings.route("other.csv").hints.encoding == "cp1252"


def test_settings_as_people_type_and_save_them(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder / "me"))
    text = """home = "~/state"
        ignore = "*.bak"
        [[routes]]
        glob = './bank\\*.txt'
        delimiter = '\\t'
        columns."Account No." = { type = "text" }"""
    (folder / "pytheas.toml").write_text(text, "utf-8-sig", newline="\r\n")
    settings = Settings.load()
    assert settings.home == folder / "me/state"
    (folder / "~/state").mkdir(parents=True)
    assert Settings.load().home.resolve() == folder / "~/state"
    hints = settings.route("bank/jan.txt").hints
    assert (settings.ignore, hints.delimiter, list(hints.columns)) == (("*.bak",), "\t", ["account_no"])
    for given, globs in {"[ab]*.old": ("[ab]*.old",), '["a", "b"]': ("a", "b")}.items():
        monkeypatch.setenv("PYTHEAS_IGNORE", given)
        assert Settings.load().ignore == globs


def test_a_file_or_a_variable_that_cannot_be_read_is_named(folder, monkeypatch):
    (folder / "pytheas.toml").write_text("threshold = 0.9", "utf-16")
    with pytest.raises(PytheasError, match="not in UTF-8"):
        Settings.load()
    monkeypatch.setenv("PYTHEAS_ROUTES", "bank/*")
    with pytest.raises(PytheasError, match=r"must be JSON.*routes"):
        Settings.load()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("threshold = ", "not valid TOML"),
        ("treshold = 0.9", "treshold: there is no such setting"),
        ('[routes]\nglob = "a"', "double brackets"),
        ("threshold = 95", "threshold"),
        ('[[routes]]\nmode = "merge"', "go together"),
        ('[[routes]]\ntable = "Sales"', "schema.table"),
        ('[[routes]]\ntable = "_pytheas.loads"', "schema.table"),
        ('[[routes]]\ncolumns.a = { tpye = "text" }', "routes 1 columns a tpye"),
        ('[[routes]]\ntable = "a.b"\n[[routes]]\ntable = "a.b"\nmode = "replace"', "same mode"),
        ('warehose = "postgresql://me:hunter2@db/x"', "warehose"),
    ],
)
def test_bad_settings_are_named_without_their_values(folder, text, said):
    (folder / "pytheas.toml").write_text(text)
    with pytest.raises(PytheasError, match=said) as refusal:
        Settings.load()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    ["postgresql://me:hunter2@db/x", "postgresql://me:x@hunter2@db/x", "mssql://db/x?user=me&password=hunter2&a=b"],
)
def test_secrets_stay_out_of_text(url):
    assert "hunter2" not in public(url) + explain(OSError(f"cannot reach hunter2@db for {url}"), url)
    assert "db/x" in public(url)
    assert "hunter2" not in repr(Settings(warehouse=url))


def test_the_catalog_may_be_under_the_users_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert Settings(catalog="~/catalog.sqlite").url("catalog") == str(tmp_path / "catalog.sqlite")
