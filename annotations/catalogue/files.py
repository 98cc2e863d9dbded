"""A batch's stored files, opened for reading."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.core.files.storage import FileSystemStorage
from django.db.models.fields.files import FieldFile

from annotations.catalogue.models import Batch, TextKind
from annotations.feeds.image_archive import ImageArchive, open_images
from annotations.feeds.options import ReadOptions
from annotations.feeds.reader import Feed, open_feed


@contextmanager
def on_disk(file: FieldFile) -> Iterator[Path]:
    """The stored file itself, or a copy when the storage is remote."""
    if isinstance(file.storage, FileSystemStorage):
        yield Path(file.path)
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "file")
        with file.storage.open(str(file.name)) as stored, path.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        yield path


@contextmanager
def open_batch(batch: Batch) -> Iterator[Feed]:
    """The batch's own file, read with the choices that were made for it."""
    ads = {"kind": batch.catalogue.kind} if batch.catalogue.kind == TextKind.HEADLINE else {}
    with ExitStack() as stack:
        options = ReadOptions(
            **(ads | batch.choices),
            taxonomy=stack.enter_context(on_disk(batch.taxonomy)) if batch.taxonomy else None,
        )
        yield stack.enter_context(open_feed(stack.enter_context(on_disk(batch.file)), options))


@contextmanager
def open_batch_images(batch: Batch) -> Iterator[ImageArchive]:
    """The images that came in a ZIP of their own, or else in the file's."""
    with on_disk(batch.images_file or batch.file) as path, open_images(path) as archive:
        yield archive
