"""What the commands that take files of products share."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from annotations.feeds.errors import FeedError, Problem
from annotations.feeds.options import ReadOptions
from annotations.feeds.products import FeedProduct
from annotations.feeds.reader import open_feed
from annotations.management.base import FileCommand


class ProductFileCommand(FileCommand):
    _warned: set[str]

    def execute(self, *args: Any, **options: Any) -> str | None:
        self._warned = set()
        return super().execute(*args, **options)

    def read(self, path: Path, options: Mapping[str, Any]) -> Iterator[FeedProduct]:
        """The file's products. A faulty row is reported once, however often the file is read."""

        def warn(problem: Problem) -> None:
            if (line := f"{path.name}: {problem}") not in self._warned:
                self._warned.add(line)
                self.stderr.write(line, style_func=str)

        with open_feed(path, ReadOptions.from_arguments(options)) as feed:
            if feed.kind != "title":
                raise FeedError(f"{path.name} holds search ads, and this command takes product titles.")
            yield from feed.products(warn)
