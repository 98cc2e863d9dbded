"""Rows of XLSX, XLS and ODS workbooks."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from annotations.feeds import archives, limits
from annotations.feeds.errors import ChoiceError, FeedError, listing, quote
from annotations.feeds.sources import Source

_READER = Path(__file__).with_name("sheet_process.py")
_TOO_LARGE = (b"memory", b"capacity overflow", b"cell limit")


class Sheet:
    """One sheet, read from the process that parses it. `names` lists every sheet, hidden ones last."""

    def __init__(self, process: subprocess.Popen[bytes], position: int) -> None:
        self._process = process
        self._height = self._line = 0
        self.names: list[str] = self._next()
        self.name = self.names[position] if self.names else ""

    def _next(self) -> Any:
        assert self._process.stdout
        assert self._process.stderr
        if (line := self._process.stdout.readline()).endswith(b"\n"):
            return orjson.loads(line)
        complaint = self._process.stderr.read().lower()
        if self._process.wait() == 0:
            return None
        if self._process.returncode < 0 or any(sign in complaint for sign in _TOO_LARGE):
            raise FeedError("The sheet has too many cells to open, counting empty ones up to its last. Save it as CSV.")
        if b"password" in complaint:
            raise FeedError("The workbook is protected by a password. Save it without one.")
        raise FeedError("The file is not a workbook that can be read, or it is damaged. Save it as XLSX or CSV.")

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        self._height = self._next()
        for chunk in iter(self._next, None):
            yield from enumerate(chunk, self._line + 1)
            self._line += len(chunk)

    def progress(self) -> float:
        return self._line / max(self._height, 1)


@contextmanager
def unpacked_workbook(source: Source) -> Iterator[tuple[Path, str]]:
    """A plain copy of the workbook, and its format."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "workbook")
        with source.bytes() as stream, path.open("wb") as copy:
            zipped = (opening := stream.read(2)) == b"PK"
            copy.write(opening)
            shutil.copyfileobj(stream, copy)
        kind = "xls"
        if zipped:
            with archives.open_zip(path) as archive:
                if not archives.is_workbook(archive):
                    raise FeedError("The file holds a ZIP inside another archive. Unpack it once.")
                kind = "ods" if "content.xml" in archive.namelist() else "xlsx"
        yield path, kind


@contextmanager
def open_sheet(path: Path, position: int) -> Iterator[Sheet]:
    caps = (limits.MAX_SHEET_MEMORY, limits.MAX_SHEET_SECONDS)
    command = [sys.executable, "-P", *map(str, (_READER, path, position, *caps))]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            yield Sheet(process, position)
        finally:
            process.kill()


def sheet_position(names: list[str], wanted: str) -> int:
    """Where the sheet with this name, or else this number from 1, is among `names`."""
    for position, name in enumerate(names):
        if name.strip().casefold() == wanted.strip().casefold():
            return position
    if wanted in (numbers := [str(number) for number in range(1, len(names) + 1)]):
        return numbers.index(wanted)
    raise ChoiceError(f"The workbook has no sheet {quote(wanted)}. Its sheets are {listing(names)}.")
