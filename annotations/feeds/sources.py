"""A file's bytes and text, with gzip and ZIP taken off."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet

from annotations.feeds import archives, limits
from annotations.feeds.errors import FeedError, quote

_GZIP, _XLS = b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["'](?!utf)([\w.-]+)""", re.IGNORECASE)
_BLOCK = 64 * 1024


class _Unpacked(io.RawIOBase):
    """A decompressing stream that stops at a limit, and reports damage as a FeedError."""

    def __init__(self, stream: IO[bytes] | gzip.GzipFile, limit: int) -> None:
        self._stream, self._limit = stream, limit
        self._count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except archives.DAMAGE as error:
            raise FeedError("The compressed file is damaged or cut short. Make it again.") from error
        self._count += len(data)
        if self._count > self._limit:
            raise FeedError(archives.too_large_unpacked(self._limit))
        buffer[: len(data)] = data
        return len(data)


class Source:
    """The table inside a file. `member` is its path in the ZIP that it came in, if any."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.member = ""
        self._archive: zipfile.ZipFile | None = None
        self._stack = ExitStack()

    def __enter__(self) -> "Source":
        try:
            self._size = self.path.stat().st_size
            zipped = archives.is_zip(self.path)
        except OSError as error:
            raise FeedError(f"Cannot read {self.path}: {error.strerror}.") from error
        if self._size > limits.MAX_BYTES:
            raise FeedError(f"The file is larger than {limits.MAX_BYTES // limits.GB} GB. Split it.")
        with ExitStack() as stack:
            if zipped:
                archive = stack.enter_context(archives.open_zip(self.path))
                if not archives.is_workbook(archive):
                    entry = archives.table_in(archive)
                    self._archive, self.member, self._size = archive, entry.filename, entry.file_size
            with self.bytes() as stream:
                self._opening = stream.read(256)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    @property
    def is_workbook(self) -> bool:
        return self._opening.startswith((*archives.SIGNATURES, _XLS))

    @contextmanager
    def bytes(self) -> Iterator[IO[bytes]]:
        """The table's bytes from their start."""
        limit = limits.unpacked_limit(self.path.stat().st_size)
        with ExitStack() as stack:
            stream: io.BufferedReader[Any]
            if self._archive is None:
                self._outer: IO[bytes] = stack.enter_context(self.path.open("rb"))
            else:
                try:
                    self._outer = stack.enter_context(self._archive.open(self.member))
                except archives.DAMAGE as error:
                    raise FeedError(archives.DAMAGED_ZIP) from error
            stream = io.BufferedReader(_Unpacked(self._outer, limit), _BLOCK)
            if stream.peek(2).startswith(_GZIP):
                stream = io.BufferedReader(_Unpacked(gzip.GzipFile(fileobj=stream), limit), _BLOCK)
            yield stream

    def progress(self) -> float:
        """How far the latest stream has been read, from 0 to 1."""
        return 1.0 if self._outer.closed else self._outer.tell() / max(self._size, 1)

    def encoding(self) -> str:
        if declared := _XML_ENCODING.match(self._opening):
            return declared[1].decode().lower()
        with self.bytes() as stream:
            blocks = islice(iter(partial(stream.read, _BLOCK), b""), 400)
            telling = next((block + stream.read(_BLOCK) for block in blocks if not block.isascii()), self._opening)
        found = chardet.detect(telling, include_encodings=_ENCODINGS)["encoding"] or "ascii"
        return found.lower().replace("ascii", "utf-8")

    @contextmanager
    def text(self, encoding: str, errors: str = "strict") -> Iterator[IO[str]]:
        """The table's text from its start, with line ends as they are."""
        with self.bytes() as stream:
            try:
                text = io.TextIOWrapper(stream, encoding=encoding, errors=errors, newline="")
            except (LookupError, ValueError) as error:
                raise FeedError(f"{quote(encoding)} is not a known encoding. Try one such as cp1251.") from error
            yield text
