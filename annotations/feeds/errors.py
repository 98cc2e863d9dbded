"""What goes wrong with a whole file, and with one of its rows."""

from collections.abc import Sequence
from typing import NamedTuple


class FeedError(ValueError):
    """A fault that refuses the whole file. The message is one line that names the cause."""


class ChoiceError(FeedError):
    """The file may well be sound, and readable with another mapping, sheet or encoding."""


class MissingColumnError(ChoiceError):
    """No row names the columns that are needed. It carries what was seen, so that a person can map them."""

    def __init__(
        self, message: str, *, headers: list[str], mapping: dict[str, str], sheets: list[str], sheet: str
    ) -> None:
        super().__init__(message)
        self.headers, self.mapping, self.sheets, self.sheet = headers, mapping, sheets, sheet


class Problem(NamedTuple):
    """A fault in one row, which was either skipped or read in spite of it."""

    line: int
    reason: str
    skipped: bool = True

    def __str__(self) -> str:
        return f"line {self.line}{' skipped' if self.skipped else ''}: {self.reason}"


def quote(text: str, limit: int = 60) -> str:
    """A file's own text, made short and printable enough for a one-line message."""
    shown = "".join(char if char.isprintable() else " " for char in text[:limit])
    return f'"{shown}…"' if len(text) > limit else f'"{shown}"'


def listing(names: Sequence[str], limit: int = 12) -> str:
    shown = ", ".join(quote(name, 40) for name in names[:limit])
    return f"{shown} and {len(names) - limit:,} more" if len(names) > limit else shown
