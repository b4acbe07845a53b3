"""Routes: where the files that match a glob go, and how they are read."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PrivateAttr, field_validator, model_validator

from pytheas_core.model import (
    MAX_NAME_BYTES,
    ColumnHint,
    DateOrder,
    DecimalMark,
    Declaration,
    Hints,
    Shape,
    parse_delimiter,
    safe_name,
)
from pytheas_core.settings.declarations import ColumnName, ColumnSettings

_NAME = r"[^\W_]\w*"


def check_table_name(table: str) -> str:
    """Return a feed's name. Raises `ValueError` if it is not one that every warehouse takes."""
    is_short = all(len(name.encode()) <= MAX_NAME_BYTES for name in table.split("."))
    if not (re.fullmatch(rf"{_NAME}\.{_NAME}", table) and table == table.lower() and is_short):
        raise ValueError('write the table as "schema.table", in lower-case snake_case, each at most 63 bytes')
    return table


Mode = Literal["append", "cumulative", "rolling", "snapshot", "release", "replace", "merge"]
Threshold = Annotated[float, Field(ge=0, le=1)]
TableName = Annotated[str, AfterValidator(check_table_name)]


class Route(BaseModel):
    """Where the files that match a glob go, and how they are read."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    glob: Annotated[str, AfterValidator(lambda glob: glob.replace("\\", "/").removeprefix("./").lstrip("/"))] = "*"
    table: TableName | None = None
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
    # Those of `columns` that have a "from", which are added to the file's own.
    labels: dict[ColumnName, ColumnSettings] = {}
    _declaration: Declaration | None = PrivateAttr(None)

    @model_validator(mode="before")
    @classmethod
    def _with_labels_apart(cls, given: object) -> object:
        if not (isinstance(given, dict) and isinstance(columns := given.get("columns"), dict)):
            return given
        labels = {
            name: {"type": "text"} | each for name, each in columns.items() if isinstance(each, dict) and "from" in each
        }
        own = {name: each for name, each in columns.items() if name not in labels}
        return given | {"columns": own, "labels": labels} if labels else given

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
        for name, label in self.labels.items():
            if label.source in (None, "header", "cells") or label.declared(name).has_rules:
                raise ValueError(
                    f"{name} needs a declared table, since a route only adds a path, sheet, title, period or group"
                )
        return self

    def declare(self, declaration: Declaration) -> None:
        """Give the route the declaration of its table. Raises `ValueError` if the route contradicts it."""
        if self.labels or self.shape or any(hint.name or hint.type for hint in self.columns.values()):
            raise ValueError(
                f"{self.table} is declared, so give its columns' names, types and sources in the declaration"
            )
        if unknown := set(self.key) - {column.name for column in declaration.columns} - {"_group"}:
            raise ValueError(f"the key of {self.table} has {min(unknown)}, which is not among its declared columns")
        self._declaration = declaration

    def undeclared(self) -> "Route":
        """The same route, for reading its files as they are."""
        return Route.model_validate(self.model_dump(exclude_unset=True, exclude={"labels"}))

    @property
    def hints(self) -> Hints:
        """What the route tells `interpret` about its files."""
        pinned = ("encoding", "delimiter", "quote", "escape", "widths", "date_order", "decimal", "shape", "columns")
        labels = tuple(column.declared(name) for name, column in self.labels.items()) or None
        return Hints(**{name: getattr(self, name) for name in pinned}, declaration=self._declaration, labels=labels)


def matches(path: str, glob: str) -> bool:
    """`*` crosses folders, and `**/` may stand for none."""
    return any(fnmatchcase(path.casefold(), form.casefold()) for form in {glob, glob.replace("**/", "")})
