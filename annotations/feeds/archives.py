"""ZIP files: refusing unsafe ones, and finding the table inside."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath, PureWindowsPath

from annotations.feeds import limits
from annotations.feeds.errors import FeedError, listing, quote

SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")
_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xls", ".ods", ".json", ".jsonl", ".ndjson"}
_TABLE_SUFFIXES |= {".xml", ".rss", ".atom", ".gz"}

# What zipfile and gzip raise on damaged bytes.
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, UnicodeDecodeError, OverflowError)
DAMAGED_ZIP = "The ZIP is damaged or cut short. Make it again."
_TOO_MANY = f"The ZIP holds too many files. The most is {limits.MAX_ZIP_ENTRIES:,}."
_ENCRYPTED = 0x1


def is_zip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4).startswith(SIGNATURES)


def is_table(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in _TABLE_SUFFIXES


class _ZipBytes(io.BufferedReader):
    """zipfile takes in its whole directory with one read, and then builds an object for each entry, however many."""

    def read(self, size: int | None = -1) -> bytes:
        if size and size > limits.MAX_ZIP_DIRECTORY:
            raise FeedError(_TOO_MANY)
        return super().read(size)


@contextmanager
def open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    """The archive, once its directory shows that it is safe to read."""
    with _ZipBytes(io.FileIO(path)) as file:
        try:
            archive = zipfile.ZipFile(file)
        except FeedError:
            raise
        except (*DAMAGE, ValueError) as error:
            raise FeedError(DAMAGED_ZIP) from error
        with archive:
            _check(archive)
            yield archive


def _check(archive: zipfile.ZipFile) -> None:
    entries = archive.infolist()
    if len(entries) > limits.MAX_ZIP_ENTRIES:
        raise FeedError(_TOO_MANY)
    for entry in entries:
        # Windows paths split on both kinds of slash, and know drives.
        path = PureWindowsPath(entry.filename)
        if path.anchor or ".." in path.parts:
            raise FeedError(f"The ZIP holds a path that escapes its folder: {quote(entry.filename)}.")
        if len(path.parts) > limits.MAX_NESTING:
            raise FeedError(f"The ZIP's folders are nested more than {limits.MAX_NESTING} deep.")
        if entry.flag_bits & _ENCRYPTED:
            raise FeedError("The file is protected by a password. Save it without one.")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise FeedError("The ZIP uses an unusual compression method. Make it again with the standard one, Deflate.")
        if entry.header_offset < 0:
            raise FeedError(DAMAGED_ZIP)
    # Entries may overlap, so the packed size is where the directory starts, not the sum of what they declare.
    unpacked = sum(entry.file_size for entry in entries)
    if unpacked > (limit := limits.unpacked_limit(archive.start_dir)):
        raise FeedError(too_large_unpacked(limit))


def too_large_unpacked(limit: int) -> str:
    if limit == limits.MAX_BYTES:
        return f"The file unpacks to more than {limit // limits.GB} GB. Split it."
    return f"The file unpacks to over {limits.MAX_PACKING_RATIO} times its size, as a compression bomb does."


def is_workbook(archive: zipfile.ZipFile) -> bool:
    names = set(archive.namelist())
    return "[Content_Types].xml" in names or {"mimetype", "content.xml"} <= names


def files_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The entries that a person put there, without folders and what macOS and Office leave beside them."""
    return [
        entry
        for entry in archive.infolist()
        if not entry.filename.endswith("/")
        and not entry.filename.startswith("__MACOSX/")
        and not entry.filename.rpartition("/")[2].startswith((".", "~$"))
    ]


def table_in(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    """The one table in the archive. A .txt file counts only when there is no other, as it is often a read-me."""
    files = files_in(archive)
    for suffixes in (_TABLE_SUFFIXES, {".txt"}):
        tables = [entry for entry in files if PurePosixPath(entry.filename).suffix.lower() in suffixes]
        if len(tables) > 1:
            names = listing([entry.filename for entry in tables])
            raise FeedError(f"The ZIP holds more than one table: {names}. Keep one.")
        if tables:
            return tables[0]
    raise FeedError("The ZIP holds no table: no CSV, TSV, spreadsheet, JSON or XML file.")
