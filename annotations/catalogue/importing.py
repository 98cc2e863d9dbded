"""The job that fills a batch from its file."""

import time
from collections.abc import Iterator
from typing import Any

import orjson
from django.db.models import Count

from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.changes import record_changes
from annotations.catalogue.files import open_batch, open_batch_images
from annotations.catalogue.images import first_state, start_images
from annotations.catalogue.models import Batch, BatchImage, ChangeKind, ImageState, Product, RowProblem
from annotations.catalogue.uploads import check_kind, download_feed
from annotations.feeds.errors import Problem
from annotations.feeds.image_archive import ImageArchive
from annotations.feeds.reader import Feed
from annotations.feeds.summary import describe_format
from annotations.jobs.work import Work

_MAX_SOURCE_BYTES = 2_000  # Merchant Center's limit on a link, and under what PostgreSQL can index
_CHUNK_CHARS = 2_000_000
_CHUNK_ROWS = 5_000
_WORK_PER_CATCH_UP = 4  # keeps the whole job linear in time, however often it yields

_PRODUCT = (
    "batch_id", "line", "search", "sku", "title", "brand", "category", "description", "group", "image", "attributes",
)  # fmt: skip
_IMAGE = ("batch_id", "source", "line", "state", "error", "attempts", "needed")
_PROBLEM = ("batch_id", "line", "reason", "skipped")

Rows = list[tuple[Any, ...]]


def import_batch(work: Work) -> bool:
    batch = Batch.objects.filter(pk=work.subject_id, job=work.job, ready=False).first()
    if batch and not batch.file:
        download_feed(work, batch)
    if not batch or not batch.confirmed:
        return True
    if not work.cursor.get("stored") and not _store_rows(work, batch):
        return False
    if previous := batch.catalogue.batches.filter(ready=True, pk__lt=batch.pk).order_by("pk").last():
        work.report(stage=f"Comparing with {previous}")
        if not record_changes(work, batch, previous):
            return False
        counted = batch.changed_products.values_list("kind").annotate(Count("kind")).order_by()
        batch.changes = dict.fromkeys(ChangeKind.values, 0) | dict(counted)
    has_images = batch.images.filter(state=ImageState.WAITING).exists()
    with work.commit():
        batch.ready, batch.preview = True, {}
        batch.save(update_fields=["ready", "preview", "changes"])
        if has_images:
            start_images(batch=batch, user=batch.created_by)
    return True


def _store_rows(work: Work, batch: Batch) -> bool:
    """A stream cannot be entered in the middle, so a job that carries on reads past the chunks that it has stored."""
    work.report(stage="Reading the file")
    began = caught_up = time.monotonic()
    batch.product_count = batch.skipped_count = 0
    with open_batch(batch) as feed, open_batch_images(batch) as archive:
        check_kind(batch.catalogue, feed.kind)
        for number, (products, images, problems) in enumerate(_chunks(batch.pk, feed, archive), 1):
            batch.product_count += len(products)
            batch.skipped_count += sum(skipped for *_, skipped in problems)
            if number <= work.cursor.get("chunks", 0):
                work.report()
                caught_up = time.monotonic()
                continue
            with work.commit(fraction=0.95 * feed.table.progress(), chunks=number):
                insert_rows(Product, _PRODUCT, products)
                insert_rows(BatchImage, _IMAGE, images)
                insert_rows(RowProblem, _PROBLEM, problems)
            if time.monotonic() - caught_up > _WORK_PER_CATCH_UP * (caught_up - began) and work.should_yield():
                return False
        batch.format, batch.mapping, batch.folded_count = describe_format(feed), feed.mapping, feed.folded
        batch.attribute_names, batch.catalogue.kind = feed.attribute_names, feed.kind
    if batch.product_count > _CHUNK_ROWS:
        refresh_statistics(Product, "batch_id", "id")
        refresh_statistics(BatchImage, "batch_id", "state")
    with work.commit(stored=True):
        batch.catalogue.save(update_fields=["kind"])
        counts = ["product_count", "skipped_count", "folded_count"]
        batch.save(update_fields=["format", "mapping", "attribute_names", *counts])
    return True


def _chunks(batch_id: int, feed: Feed, archive: ImageArchive) -> Iterator[tuple[Rows, Rows, Rows]]:
    """Rows of products, images and problems. The same file always falls into the same chunks."""
    products: Rows = []
    images: Rows = []
    problems: Rows = []
    sources: set[int] = set()
    size = 0
    for item in feed:
        if isinstance(item, Problem):
            problems.append((batch_id, *item))
        else:
            image = item.image or (item.id if archive and archive.find(item.id) else "")
            if len(image.encode()) > _MAX_SOURCE_BYTES:
                problems.append((batch_id, item.line, "the image's link or name is too long, and was left out", False))
                image = ""
            if image and hash(image) not in sources:
                sources.add(hash(image))
                images.append((batch_id, image, item.line, str(first_state(image, archive)), "", 0, False))
            search = f"{item.id} {item.title} {item.brand}".casefold()
            attributes = orjson.dumps(item.attributes, option=orjson.OPT_SORT_KEYS).decode()
            text = (item.id, item.title, item.brand, item.category, item.description, item.group, image, attributes)
            products.append((batch_id, item.line, search, *text))
            size += len(item.description) + len(attributes)
        if size > _CHUNK_CHARS or len(products) + len(problems) >= _CHUNK_ROWS:
            yield products, images, problems
            products, images, problems, size = [], [], [], 0
    yield products, images, problems
