"""A batch's stored files, opened for reading."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from annotations.catalogue.models import Batch, TextKind
from annotations.feeds.image_archive import ImageArchive, open_images
from annotations.feeds.options import ReadOptions
from annotations.feeds.reader import Feed, open_feed
from annotations.storage import on_disk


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
