"""Finding the image that a feed names among the files of a ZIP."""

import re
import threading
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from annotations.feeds import archives, limits
from annotations.feeds.errors import FeedError

_LINK = re.compile(r"(?:https?:)?//", re.IGNORECASE)
_IMAGE_SUFFIX = re.compile(r"\.(?:jpe?g|jfif|png|webp|avif|gif|bmp|tiff?)$")
_UTF8_NAME = 0x800


def is_link(source: str) -> bool:
    return bool(_LINK.match(source))


def _parts(path: str) -> list[str]:
    """macOS stores accents apart from their letters, and neither it nor Windows minds case."""
    plain = unicodedata.normalize("NFC", path).casefold().replace("\\", "/")
    return [part for part in plain.split("/") if part not in ("", ".")]


def _name(entry: zipfile.ZipInfo) -> str:
    if not entry.flag_bits & _UTF8_NAME:  # many tools write UTF-8 without saying so
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


class ImageArchive:
    """Empty when the upload had no ZIP. Threads may share it."""

    def __init__(self, archive: zipfile.ZipFile | None) -> None:
        self._archive = archive
        self._lock = threading.Lock()
        self._by_name: defaultdict[str, list[tuple[list[str], zipfile.ZipInfo]]] = defaultdict(list)
        self._by_path: dict[str, zipfile.ZipInfo] = {}
        files = [(_parts(_name(entry)), entry) for entry in (archives.files_in(archive) if archive else [])]
        files = [(parts, entry) for parts, entry in files if parts and not archives.is_table(parts[-1])]
        # The folders that hold every image tell none apart, and the feed may know them by other names.
        levels = zip(*(parts[:-1] for parts, _ in files), strict=False)
        shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
        for parts, entry in files:
            self._by_path[_name(entry)] = entry
            for start in range(len(parts)):
                self._by_name["/".join(parts[start:])].append((parts[shared:], entry))
                if (bare := _IMAGE_SUFFIX.sub("", parts[-1])) != parts[-1]:
                    self._by_name["/".join([*parts[start:-1], bare])].append((parts[shared:], entry))

    def __bool__(self) -> bool:
        return bool(self._by_path)

    def find(self, source: str) -> zipfile.ZipInfo | None:
        """The one file whose path ends with the source's, or with whose path the source's ends."""
        if not self._by_path or source in self._by_path:
            return self._by_path.get(source)
        parts = _parts(unquote(re.split("[?#]", source)[0]) if is_link(source) else source)
        for start in range(max(len(parts) - limits.MAX_NESTING, 0), len(parts)):
            found = self._by_name.get("/".join(parts[start:]), [])
            whole = [entry for own, entry in found if len(own) <= len(parts) - start]
            if len(found) == 1 and start == 0:
                return found[0][1]
            if len(whole) == 1:
                return whole[0]
        return None

    def named_after(self, product_id: str) -> str:
        """The source for a product that names no image: its id, where a file such as "A17.jpg" bears it."""
        return product_id if self.find(product_id) else ""

    def read(self, entry: zipfile.ZipInfo, max_bytes: int) -> bytes:
        assert self._archive
        if entry.file_size > max_bytes:
            raise FeedError(f"the file is larger than {max_bytes // limits.MB} MB")
        try:
            with self._lock, self._archive.open(entry) as file:
                return file.read(max_bytes)
        except archives.DAMAGE as error:
            raise FeedError("the file is damaged inside the ZIP") from error


@contextmanager
def open_images(path: Path) -> Iterator[ImageArchive]:
    if not archives.is_zip(path):
        yield ImageArchive(None)
        return
    with archives.open_zip(path) as archive:
        yield ImageArchive(None if archives.is_workbook(archive) else archive)
