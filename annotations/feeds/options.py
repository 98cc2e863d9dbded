"""How to read a file where the defaults would be wrong, and the same choices as command-line options."""

from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from annotations.feeds.errors import FeedError, quote


@dataclass(frozen=True, slots=True)
class ReadOptions:
    """`mapping` gives a field its column, or "" for none. `kind` is "title" or "headline"; the headers tell if not."""

    mapping: Mapping[str, str] = field(default_factory=dict)
    sheet: str = ""
    encoding: str = ""
    taxonomy: Path | None = None
    kind: str = ""

    @classmethod
    def from_arguments(cls, arguments: Mapping[str, Any]) -> Self:
        """The options that `add_reading_arguments` declared, and `--kind` where the command has one."""
        mapping = {}
        for pair in arguments["map"]:
            name, equals, column = pair.partition("=")
            if not equals:
                raise FeedError(f"--map takes FIELD=COLUMN, such as title=Titel, not {quote(pair)}.")
            mapping[name.strip().lower()] = column.strip()
        return cls(
            mapping=mapping,
            sheet=arguments["sheet"],
            encoding=arguments["encoding"],
            taxonomy=arguments.get("taxonomy"),
            kind=arguments.get("kind") or "",
        )


def add_reading_arguments(parser: ArgumentParser, *, taxonomy: bool = True) -> None:
    group = parser.add_argument_group("reading the file")
    group.add_argument(
        "--map",
        action="append",
        default=[],
        metavar="FIELD=COLUMN",
        help="read a field from this column, such as title=Titel; may be repeated",
    )
    group.add_argument(
        "--sheet", default="", help="a workbook's sheet, by name or number (default: the first that fits)"
    )
    group.add_argument("--encoding", default="", help="such as cp1251 (default: UTF-8, UTF-16 or Windows-1252)")
    if taxonomy:
        group.add_argument("--taxonomy", type=Path, metavar="FILE", help="Google's taxonomy-with-ids file")
