"""One settings model for every interface. Arguments win over `PYTHEAS_*` variables, and those over `pytheas.toml`."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from pytheas_core.errors import PytheasError
from pytheas_core.model import (
    DEFAULT_THRESHOLD,
    ColumnHint,
    DateOrder,
    DecimalMark,
    Hints,
    Shape,
    parse_delimiter,
    safe_name,
)

Mode = Literal["append", "cumulative", "rolling", "snapshot", "release", "replace", "merge"]
LocalPath = Annotated[Path, AfterValidator(lambda path: Path(_expanded(str(path))))]
Threshold = Annotated[float, Field(ge=0, le=1)]
# A wildcard needs a letter or a digit beside it, and one is enough.
Word = Annotated[str, Field(pattern=r"^(\w[^*]*\*?|\*[^*]*\w)[^*]*$")]

SETTINGS_FILE = "pytheas.toml"
_DEFAULT_HOME = Path(".pytheas")
_FAULTS = {
    **dict.fromkeys(("extra_forbidden", "unexpected_keyword_argument"), "there is no such setting"),
    "tuple_type": 'give a list, as in ["a", "b"], or under [[double brackets]]',
}
_NAME = r"[^\W_]\w*"


class Route(BaseModel):
    """Where the files that match a glob go, and how they are read."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    glob: Annotated[str, AfterValidator(lambda glob: glob.replace("\\", "/").removeprefix("./").lstrip("/"))] = "*"
    table: str | None = None
    mode: Mode = "append"
    key: tuple[str, ...] = ()
    threshold: Threshold | None = None
    encoding: str | None = None
    delimiter: Annotated[str, Field(min_length=1), AfterValidator(parse_delimiter)] | None = None
    quote: Annotated[str, Field(max_length=1)] | None = None
    escape: Annotated[str, Field(max_length=1)] | None = None
    widths: tuple[Annotated[int, Field(gt=0)], ...] | None = None
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    shape: Shape | None = None
    columns: dict[str, ColumnHint] = {}

    @field_validator("columns")
    @classmethod
    def _by_default_name(cls, columns: dict[str, ColumnHint]) -> dict[str, ColumnHint]:
        """A column may be given by its header, as the file spells it."""
        return {safe_name(header): hint for header, hint in columns.items()}

    @field_validator("key")
    @classmethod
    def _as_column_names(cls, key: tuple[str, ...]) -> tuple[str, ...]:
        """So may a column of the key. The added columns, such as `_group`, keep their names."""
        return tuple(name if name.startswith("_") else safe_name(name) for name in key)

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.mode == "merge" and not self.key:
            raise ValueError('mode = "merge" and key = ["column", ...] go together')
        if self.key and self.mode in ("append", "snapshot", "replace"):
            raise ValueError('key goes with mode = "merge", "rolling", "cumulative" or "release"')
        if self.table is not None and not (
            re.fullmatch(rf"{_NAME}\.{_NAME}", self.table)
            and self.table == self.table.lower()
            and all(len(name.encode()) <= 63 for name in self.table.split("."))
        ):
            raise ValueError('write the table as "schema.table", in lower-case snake_case, each at most 63 bytes')
        return self

    @property
    def hints(self) -> Hints:
        """What the route tells `interpret` about its files."""
        pinned = ("encoding", "delimiter", "quote", "escape", "widths", "date_order", "decimal", "shape", "columns")
        return Hints(**{name: getattr(self, name) for name in pinned})


class Relation(BaseModel):
    """A relation to find in tables and their prose. Each argument is a word list; `*` is the rest of a word."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    name: Annotated[str, Field(min_length=1)]
    arguments: Annotated[dict[str, Annotated[tuple[Word, ...], Field(min_length=1)]], Field(min_length=2, max_length=2)]
    # The labels that may join the table to the prose. With none, any name that both have.
    through: tuple[Word, ...] = ()


class Settings(BaseSettings):
    """Every setting. `load` reads them from the files too."""

    model_config = SettingsConfigDict(env_prefix="PYTHEAS_", env_ignore_empty=True, frozen=True)

    home: LocalPath = _DEFAULT_HOME
    # URLs. Each defaults to a place in the home folder.
    warehouse: SecretStr | None = None
    catalog: SecretStr | None = None
    store: SecretStr | None = None

    threshold: Threshold = DEFAULT_THRESHOLD
    method: Literal["decoder", "paper"] = "decoder"
    model: LocalPath | None = None
    routes: tuple[Route, ...] = ()
    ignore: Annotated[tuple[str, ...], NoDecode] = ()
    # Load each feed's facts too, and the tuples of any relations, as long tables beside it.
    facts: bool = False
    relations: tuple[Relation, ...] = ()

    # How long a file must have stopped changing before it is taken.
    settle_seconds: Annotated[float, Field(ge=0)] = 1
    # The longest pause of a sender. A file that may be unfinished is left until it has been still for this long.
    pause_seconds: Annotated[float, Field(ge=0)] = 300
    # How long to wait for a warehouse that another program has locked.
    wait_seconds: Annotated[float, Field(ge=0)] = 20
    batch_size: Annotated[int, Field(ge=1, le=5000)] = 500
    # With 0, files are read in the calling process, so one that crashes its reader ends that process.
    workers: Annotated[int, Field(ge=0)] | None = None

    # Apprise URLs to tell when a person is needed, and the address of the review app for links.
    notify: Annotated[tuple[SecretStr, ...], NoDecode] = ()
    review_url: str = "http://127.0.0.1:8765"
    # How long a feed may get no file before it is quiet. The default is twice its usual gap.
    quiet_hours: Annotated[float, Field(gt=0, le=1e6)] | None = None

    @field_validator("ignore", "notify", mode="before")
    @classmethod
    def _one_or_several(cls, given: object) -> object:
        """A variable holds one value, or a JSON list of them."""
        if not isinstance(given, str):
            return given
        return json.loads(given) if re.match(r'\[\s*["\]]', given) else [given]

    @model_validator(mode="after")
    def _routes_agree(self) -> Self:
        modes: dict[str, tuple[Mode, tuple[str, ...]]] = {}
        for route in self.routes:
            if route.table and modes.setdefault(route.table, (route.mode, route.key)) != (route.mode, route.key):
                raise ValueError(f"the routes to {route.table} must have the same mode and key")
        return self

    @classmethod
    def load(cls, **given: Any) -> Self:
        """Read the settings files of the current folder and of the home folder. None means not given."""
        given = {name: value for name, value in given.items() if value is not None}
        try:
            stronger = cls(**given).model_dump(exclude_unset=True)
            here = _read(Path(SETTINGS_FILE))
            return cls(**here | _read(cls(**here | stronger).home / SETTINGS_FILE) | stronger)
        except SettingsError as error:
            raise PytheasError(f"A list in a PYTHEAS_ variable must be JSON: {error}.") from None
        except ValidationError as error:
            faults = "; ".join(map(_fault, error.errors()))
            raise PytheasError(f"Bad settings in {SETTINGS_FILE} or the environment. {faults}.") from None

    def route(self, path: str) -> Route:
        """The first route whose glob matches the path under the drop folder, in any letter case."""
        return next((route for route in self.routes if matches(path, route.glob)), _DEFAULT_ROUTE)

    def threshold_for(self, path: str) -> float:
        """The confidence that the tables of a file need."""
        own = self.route(path).threshold
        return self.threshold if own is None else own

    def url(self, name: Literal["warehouse", "catalog", "store"]) -> str:
        """The URL or path of one of the three places, with any password in it."""
        given: SecretStr | None = getattr(self, name)
        if given:
            return _expanded(given.get_secret_value())
        home = self.home.resolve()
        return str(home / {"warehouse": "warehouse.duckdb", "catalog": "catalog.sqlite", "store": "store"}[name])

    def keep_home_out_of_git(self) -> None:
        """The default home lies inside a project, and holds copies of the drops, the warehouse and the app's token."""
        ignore = self.home / ".gitignore"
        if self.home.name == _DEFAULT_HOME.name and os.access(self.home, os.W_OK) and not ignore.exists():
            ignore.write_text(f"*\n!{SETTINGS_FILE}\n")


_DEFAULT_ROUTE = Route()


def _expanded(place: str) -> str:
    """No shell expands a `~` in a file. A folder that really has that name still wins."""
    return str(Path(place).expanduser()) if place.startswith("~") and not Path(place).exists() else place


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
    except OSError as error:
        raise PytheasError(f"Cannot read {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise PytheasError(f"{file} is not in UTF-8, as TOML must be. Save it again in that encoding.") from None
    except tomllib.TOMLDecodeError as error:
        raise PytheasError(f"{file} is not valid TOML: {error}") from None


def _fault(error: Mapping[str, Any]) -> str:
    """Pydantic's own message quotes the values, which may hold a password."""
    place = " ".join(str(step + 1 if isinstance(step, int) else step) for step in error["loc"]) or "routes"
    return f"{place}: {_FAULTS.get(error['type'], error['msg'].removeprefix('Value error, '))}"


def matches(path: str, glob: str) -> bool:
    """`*` crosses folders, and `**/` may stand for none."""
    return any(fnmatchcase(path.casefold(), form.casefold()) for form in {glob, glob.replace("**/", "")})
