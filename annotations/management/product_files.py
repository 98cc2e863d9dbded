"""What the commands that take files of products share."""

from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from annotations.feeds.errors import FeedError, Problem
from annotations.feeds.options import ReadOptions
from annotations.feeds.products import FeedProduct
from annotations.feeds.reader import open_feed
from annotations.management.base import FileCommand
from rewriter.folder import read_card
from rewriter.settings import KINDS


class ProductFileCommand(FileCommand):
    _warned: set[str]

    def execute(self, *args: Any, **options: Any) -> str | None:
        self._warned = set()
        return super().execute(*args, **options)

    def add_kind(self, parser: ArgumentParser) -> None:
        parser.add_argument("--kind", choices=KINDS, help="the kind of text (default: the model's, or the file's)")

    def kind_of(self, path: Path, options: Mapping[str, Any]) -> str:
        """A plain table of ads has the same headers as one of products, so a headline model settles it."""
        if (name := options.get("generator", "rules")) not in ("rules", "complete"):
            kind: str = read_card(name)["kind"]
            if options["kind"] not in (None, kind):
                raise FeedError(f"The model in {name} writes {kind}s, not {options['kind']}s.")
            if kind == "headline":
                return kind
        with open_feed(path, ReadOptions.from_arguments(options)) as feed:
            if feed.kind == "headline" and name != "rules":
                raise FeedError(f"{path.name} holds search ads, and {name} writes product titles.")
            return feed.kind

    def read(self, path: Path, options: Mapping[str, Any]) -> Iterator[FeedProduct]:
        """The file's products. A faulty row is reported once, however often the file is read."""

        def warn(problem: Problem) -> None:
            if (line := f"{path.name}: {problem}") not in self._warned:
                self._warned.add(line)
                self.stderr.write(line, style_func=str)

        with open_feed(path, ReadOptions.from_arguments(options)) as feed:
            yield from feed.products(warn)
