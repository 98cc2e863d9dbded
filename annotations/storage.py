"""The file storage: a folder on one machine, or an S3 bucket that several share."""

from collections.abc import Iterator

from django.core.files.storage import FileSystemStorage, storages


def is_local() -> bool:
    return isinstance(storages["default"], FileSystemStorage)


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
