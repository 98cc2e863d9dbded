"""Model folders in the file storage. On one machine the folder is the stored copy; with S3 it is a worker's cache."""

import shutil
import tempfile
from pathlib import Path

from django.core.files import File
from django.core.files.storage import default_storage

from annotations.errors import Refusal
from annotations.generation.models import Generator
from annotations.storage import is_local, stored_names


def _prefix(generator: Generator) -> str:
    return f"models/{generator.folder_name}"


def share_folder(generator: Generator) -> None:
    """Put a finished folder where workers on other machines find it."""
    if is_local():
        return
    for path in generator.folder.iterdir():
        with path.open("rb") as file:
            default_storage.save(f"{_prefix(generator)}/{path.name}", File(file))


def local_folder(generator: Generator) -> Path:
    if generator.folder.exists():
        return generator.folder
    if not (names := list(stored_names(_prefix(generator)))):
        raise Refusal(f"The files of {generator} are missing. Restore a backup, or train it again.")
    generator.folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=generator.folder.parent) as work:
        (fetched := Path(work, "model")).mkdir()
        for name in names:
            with default_storage.open(name) as stored, (fetched / Path(name).name).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        if not generator.folder.exists():  # another worker on this machine may have been quicker
            fetched.rename(generator.folder)
    return generator.folder


def delete_folder(generator: Generator) -> None:
    for name in list(stored_names(_prefix(generator))):
        default_storage.delete(name)
    for folder in generator.folder.parent.glob(f"{generator.folder_name}*"):  # its checkpoint too
        shutil.rmtree(folder, ignore_errors=True)
