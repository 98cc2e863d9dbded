"""The job that turns a batch's file names and links into pictures."""

import hashlib
import io
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Count, Q
from django.utils import timezone

from annotations.accounts.models import User
from annotations.bulk import in_chunks
from annotations.catalogue import imaging
from annotations.catalogue.files import open_batch_images
from annotations.catalogue.models import Batch, BatchImage, ImageState, Picture
from annotations.catalogue.pictures import store_copies
from annotations.errors import Refusal
from annotations.feeds.errors import FeedError
from annotations.feeds.image_archive import ImageArchive, is_link
from annotations.fetching.fetcher import Fetcher, FetchError
from annotations.fetching.politeness import Politeness
from annotations.jobs.control import start_job
from annotations.jobs.models import Queue
from annotations.jobs.work import Work

SECONDS_PER_IMAGE = 30
RETRY_WAITS = (2.0, 10.0)

_PREVIEW_SECONDS = 5
_THREADS = 12
_ROUND = 96
_ROUND_SECONDS = 2.0
_ACCEPT = "image/webp,image/jpeg,image/png,image/*;q=0.8"


def first_state(source: str, archive: ImageArchive) -> str:
    off = not settings.FETCH_IMAGES and is_link(source) and not archive.find(source)
    return str(ImageState.OFF if off else ImageState.WAITING)


def read_image(source: str, archive: ImageArchive, fetcher: Fetcher, *, seconds: float) -> bytes:
    """From the ZIP where it is there, else from its link. Raises ImageError or FetchError."""
    if entry := archive.find(source):
        try:
            return archive.read(entry, imaging.MAX_BYTES)
        except FeedError as error:
            raise imaging.ImageError(str(error)) from None
    if not is_link(source):
        raise imaging.ImageError("it is not in the ZIP" if archive else "it is a file name, and no ZIP of images came")
    if not settings.FETCH_IMAGES:
        raise imaging.ImageError("downloads are turned off")
    url = f"https:{source}" if source.startswith("//") else source
    fetcher.fetch(url, body := io.BytesIO(), max_bytes=imaging.MAX_BYTES, seconds=seconds, accept=_ACCEPT)
    return body.getvalue()


def preview_thumbnail(batch: Batch, source: str) -> bytes | None:
    """Made on the spot and not stored."""
    with open_batch_images(batch) as archive, Fetcher(allowed_hosts=settings.FETCH_ALLOWED_HOSTS) as fetcher:
        try:
            return imaging.web_copies(read_image(source, archive, fetcher, seconds=_PREVIEW_SECONDS))["thumb"]
        except (FetchError, imaging.ImageError):
            return None


def count_images(batch: Batch) -> dict[str, int]:
    counted = batch.images.values_list("state").annotate(Count("state")).order_by()
    return dict.fromkeys(ImageState.values, 0) | dict(counted)


def start_images(*, batch: Batch, user: User | None) -> None:
    batch.images_job = start_job(
        kind="images",
        queue=Queue.IO,
        subject_id=batch.pk,
        title=f"Preparing the pictures of {batch}",
        url=batch.get_absolute_url(),
        user=user,
    )
    batch.save(update_fields=["images_job"])


@transaction.atomic
def retry_images(*, batch: Batch, user: User | None) -> None:
    """Try again those that failed, and those that were passed over while downloads were off."""
    batch = Batch.objects.select_for_update().get(pk=batch.pk)
    if not batch.ready or (batch.images_job and batch.images_job.is_active):
        raise Refusal("The batch's pictures are still being prepared.")
    if not batch.images.filter(state__in=[ImageState.WAITING, *_retried()]).exists():
        raise Refusal("No picture is left to try again.")
    start_images(batch=batch, user=user)


def fetch_first(*, image_ids: Iterable[int]) -> None:
    """Put these BatchImages at the head of their batch's queue."""
    for some in in_chunks(image_ids, 5_000):
        BatchImage.objects.filter(pk__in=some, picture=None, needed=False).update(needed=True)


def _retried() -> list[str]:
    return [ImageState.FAILED, ImageState.OFF] if settings.FETCH_IMAGES else [ImageState.FAILED]


def prepare_images(work: Work) -> bool:
    if not (batch := Batch.objects.filter(pk=work.subject_id).first()):
        return True
    while not work.cursor.get("begun"):
        again = list(batch.images.filter(state__in=_retried()).values_list("pk", flat=True)[:5_000])
        with work.commit(begun=not again):
            BatchImage.objects.filter(pk__in=again).update(state=ImageState.WAITING, error="", attempts=0)
    waiting = batch.images.filter(state=ImageState.WAITING)
    left = waiting.count()
    total = work.cursor.get("total", left)
    with (
        open_batch_images(batch) as archive,
        Fetcher(allowed_hosts=settings.FETCH_ALLOWED_HOSTS) as fetcher,
        ThreadPoolExecutor(_THREADS) as pool,
    ):
        loader = _Loader(archive, fetcher)
        while waiting.exists():
            work.report(stage=f"{total - left:,} of {total:,} pictures")
            due = waiting.filter(Q(not_before=None) | Q(not_before__lte=timezone.now()))
            if images := list(due.order_by("-needed", "pk")[:_ROUND]):
                loader.start_until = time.monotonic() + _ROUND_SECONDS
                copies = {loaded.digest: loaded.copies for loaded in pool.map(loader.load, images) if loaded}
                for digest in (new := copies.keys() - Picture.objects.in_bulk(copies).keys()):
                    store_copies(digest, copies[digest])
                left -= sum(image.state != ImageState.WAITING for image in images)
                with work.commit(fraction=1 - left / max(total, 1), total=total):
                    Picture.objects.bulk_create(map(Picture, new), ignore_conflicts=True)
                    for image in images:
                        image.save(update_fields=["state", "picture", "error", "attempts", "not_before"])
            else:
                time.sleep(0.2)
            if work.should_yield():
                return False
    return True


class _Loaded(NamedTuple):
    digest: str
    copies: dict[str, bytes]


class _Loader:
    """The part that runs in threads, and so stays off the database. It notes each outcome on the image's row."""

    def __init__(self, archive: ImageArchive, fetcher: Fetcher) -> None:
        self._archive, self._fetcher = archive, fetcher
        self._politeness = Politeness()
        self.start_until = 0.0

    def load(self, image: BatchImage) -> _Loaded | None:
        host = "/".join(image.source.lower().split("/")[2:3]) if is_link(image.source) else ""
        try:
            with self._politeness.turn(host):
                if pause := self._politeness.pause_left(host):
                    image.not_before = timezone.now() + timedelta(seconds=pause)
                    return None
                if time.monotonic() > self.start_until:  # a slow host must not keep other jobs from their turn
                    return None
                data = read_image(image.source, self._archive, self._fetcher, seconds=SECONDS_PER_IMAGE)
            loaded = _Loaded(hashlib.sha256(data).hexdigest(), imaging.web_copies(data))
        except (FetchError, imaging.ImageError) as error:
            if isinstance(error, FetchError) and error.transient and image.attempts < len(RETRY_WAITS):
                wait = max(RETRY_WAITS[image.attempts], self._politeness.pause_left(host))
                image.not_before = timezone.now() + timedelta(seconds=wait)
            else:
                image.state, image.error = ImageState.FAILED, str(error)
            image.attempts += 1
            return None
        image.state, image.picture_id = ImageState.READY, loaded.digest
        return loaded
