"""Column types that store plain data the same way in SQLite and PostgreSQL."""

from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import DateTime, Dialect, Text, TypeDecorator

from pytheas_core.warehouse import VISIBLE_NUL


class Json(TypeDecorator[Any]):
    """A typed value as JSON text. Defaults are written out, so a later change of default cannot alter it."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else adapter(self.kind).dump_json(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else adapter(self.kind).validate_json(value)


class SafeText(TypeDecorator[str]):
    """Text that may quote a file, with stand-ins for the characters that a database cannot hold."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace("\0", VISIBLE_NUL).encode(errors="backslashreplace").decode()


class UtcDateTime(TypeDecorator[datetime]):
    """A time in UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


@cache
def adapter(kind: Any) -> TypeAdapter[Any]:
    """Pydantic's converter between a type and its JSON."""
    return TypeAdapter(kind)


def now() -> datetime:
    """The present time, in UTC."""
    return datetime.now(UTC)
