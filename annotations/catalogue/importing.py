"""The job that fills a batch from its file."""

import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import orjson
from django.db import connection
from django.db.models import Count

from annotations.bulk import insert_rows, refresh_statistics
from annotations.catalogue.changes import record_changes
from annotations.catalogue.files import open_batch, open_batch_images
from annotations.catalogue.images import first_state, start_images
from annotations.catalogue.models import Batch, BatchImage, Catalogue, ChangeKind, ImageState, Product, RowProblem
from annotations.catalogue.uploads import check_kind, download_feed
from annotations.feeds.errors import Problem
from annotations.feeds.image_archive import ImageArchive
from annotations.feeds.products import FeedProduct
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

Row = tuple[Any, ...]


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
    began = time.monotonic()
    with open_batch(batch) as feed, open_batch_images(batch) as archive:
        check_kind(batch.catalogue, feed.kind)
        chunks = _Chunks(batch.pk, feed, archive)
        for _ in range(work.cursor.get("chunks", 0)):
            list(chunks.next_products())
            work.report()
        caught_up = time.monotonic()
        while not chunks.ended:
            # PostgreSQL stores rows while the next are parsed. SQLite's one lock must not be held through parsing.
            products = chunks.next_products() if connection.vendor == "postgresql" else list(chunks.next_products())
            with work.commit(fraction=0.95 * feed.table.progress(), chunks=work.cursor.get("chunks", 0) + 1):
                insert_rows(Product, _PRODUCT, products)
                insert_rows(BatchImage, _IMAGE, chunks.images)
                insert_rows(RowProblem, _PROBLEM, chunks.problems)
            had_its_turn = time.monotonic() - caught_up > _WORK_PER_CATCH_UP * (caught_up - began)
            if had_its_turn and not chunks.ended and work.should_yield():
                return False
    if chunks.product_count > _CHUNK_ROWS:
        refresh_statistics(Product, "batch_id", "id")
        refresh_statistics(BatchImage, "batch_id", "state")
    with work.commit(stored=True):
        Catalogue.objects.filter(pk=batch.catalogue_id).update(kind=feed.kind)
        Batch.objects.filter(pk=batch.pk).update(
            format=describe_format(feed),
            mapping=feed.mapping,
            attribute_names=feed.attribute_names,
            product_count=chunks.product_count,
            skipped_count=chunks.skipped_count,
            folded_count=feed.folded,
        )
    return True


class _Chunks:
    """A feed as database rows, a transaction's worth at a time. The same file always falls into the same chunks."""

    def __init__(self, batch_id: int, feed: Feed, archive: ImageArchive) -> None:
        self._batch_id, self._items, self._archive = batch_id, iter(feed), archive
        self._sources: set[int] = set()
        self.images: list[Row] = []
        self.problems: list[Row] = []
        self.product_count = self.skipped_count = 0
        self.ended = False

    def next_products(self) -> Iterator[Row]:
        """Once this is used up, `images` and `problems` hold the rest of the chunk."""
        self.images, self.problems = [], []
        batch_id, by_id, size = self._batch_id, bool(self._archive), 0
        self.ended = True
        for item in islice(self._items, _CHUNK_ROWS):
            self.ended = False
            if isinstance(item, Problem):
                self.problems.append((batch_id, *item))
                self.skipped_count += item.skipped
                continue
            image = self._note_image(item) if item.image or by_id else ""
            search = f"{item.id} {item.title} {item.brand}".casefold()
            attributes = orjson.dumps(item.attributes, option=orjson.OPT_SORT_KEYS).decode()
            self.product_count += 1
            yield (
                batch_id, item.line, search, item.id, item.title, item.brand, item.category, item.description,
                item.group, image, attributes,
            )  # fmt: skip
            size += len(item.description) + len(attributes)
            if size > _CHUNK_CHARS:
                return

    def _note_image(self, product: FeedProduct) -> str:
        source = product.image or self._archive.named_after(product.id)
        if len(source.encode()) > _MAX_SOURCE_BYTES:
            reason = "the image's link or name is too long, and was left out"
            self.problems.append((self._batch_id, product.line, reason, False))
            return ""
        if source and hash(source) not in self._sources:
            self._sources.add(hash(source))
            state = first_state(source, self._archive)
            self.images.append((self._batch_id, source, product.line, state, "", 0, False))
        return source
