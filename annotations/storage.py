"""The file storage: a folder on one machine, or an S3 bucket that several share."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.core.files.storage import FileSystemStorage, storages
from django.db.models.fields.files import FieldFile


def is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


@contextmanager
def on_disk(file: FieldFile) -> Iterator[Path]:
    """The stored file itself, or a copy when the storage is remote."""
    if is_local():
        yield Path(file.path)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        with file.storage.open(str(file.name)) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path


def stored_names(folder: str = "") -> Iterator[str]:
    """Every file below a folder."""
    try:
        folders, files = storages["default"].listdir(folder)
    except FileNotFoundError:
        return
    prefix = f"{folder}/" if folder else ""
    yield from (prefix + name for name in files)
    for name in folders:
        yield from stored_names(prefix + name)
