"""Errors that a user can act on. Each message says what went wrong, where, and how to fix it."""


class PytheasError(Exception):
    """The base of every error that Pytheas raises on purpose."""


class Refused(PytheasError):
    """A file that cannot be read at all. `cause` is a short, stable name such as "empty" or "html"."""

    def __init__(self, cause: str, message: str) -> None:
        super().__init__(cause, message)
        self.cause = cause
        self.message = message

    def __str__(self) -> str:
        return self.message


class BadHint(PytheasError):
    """A setting or a reviewer's correction that cannot apply to the file."""


class Unavailable(PytheasError):
    """The drops, store, catalog or warehouse cannot be used just now. Nothing is lost, and the next run tries again."""


class Conflict(PytheasError):
    """Somebody else changed a table or a decision after the reviewer looked at it."""


class NotFound(PytheasError):
    """A table, feed or picture that was asked for does not exist."""


class Held(PytheasError):
    """The rows of a table were asked for, but the table needs a review and has not been accepted."""
