"""From a file or a link to a confirmed batch. The page, the API and the sample all come through here."""

import hashlib
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q

from annotations.accounts.models import User
from annotations.catalogue.files import open_batch_images
from annotations.catalogue.models import Batch, Catalogue, TextKind
from annotations.catalogue.previews import SECONDS, UNSEEN_SECONDS, read_first_time, read_preview
from annotations.catalogue.removal import delete_batch, empty_batch
from annotations.errors import Refusal
from annotations.feeds import limits
from annotations.feeds.taxonomy import read_taxonomy
from annotations.fetching.fetcher import Fetcher, FetchError
from annotations.jobs.control import start_job_on
from annotations.jobs.models import ACTIVE, Queue
from annotations.jobs.work import Work

CHOICES = ("mapping", "sheet", "encoding", "kind")
DOWNLOAD_SECONDS = 1800


def import_file(
    *,
    user: User | None,
    file: File | None = None,
    url: str = "",
    images: File | None = None,
    taxonomy: File | None = None,
    catalogue: Catalogue | None = None,
    catalogue_name: str = "",
    choices: Mapping[str, Any] | None = None,
    preview: bool = False,
) -> Batch:
    """Keep an upload and start its import, or with `preview` leave it waiting for `confirm_batch`.

    Without a catalogue, it joins the one of that name, or the one that has this file already, or a new one. A file
    that is the catalogue's newest batch already gives that batch. A refused upload leaves nothing behind.
    """
    if (file is not None) == bool(url):
        raise Refusal("Give either a file or a link to one.")
    for upload in (file, images):
        if upload is not None and upload.size > limits.MAX_BYTES:
            raise Refusal(f"{upload.name} is larger than {limits.MAX_BYTES // limits.GB} GB. Split it.")
    name = PurePosixPath(file.name or "upload").name if file is not None else _name_in(url)
    digest = _digest(file, images) if file is not None else ""
    catalogue_name = catalogue_name.strip()
    catalogue = catalogue or _known_catalogue(name=catalogue_name, url=url, digest=digest)
    batch = Batch.objects.create(
        catalogue=catalogue or Catalogue.objects.create(name=catalogue_name or name.partition(".")[0][:200] or "Shop"),
        made_catalogue=catalogue is None,
        name=name[:255],
        url=url,
        digest=digest,
        choices=_given(choices or {}),
        taxonomy=Batch.objects.exclude(taxonomy="").order_by("pk").values_list("taxonomy", flat=True).last() or "",
        created_by=user,
    )
    try:
        _keep(batch, file=file, images=images)
        if taxonomy is not None:
            _keep_taxonomy(batch, taxonomy)
        if url:
            batch.confirmed = not preview
            _start(batch, user)
            return batch
        read_first_time(batch, SECONDS if preview else UNSEEN_SECONDS)
        batch.save(update_fields=["choices", "preview"])
        return batch if preview else confirm_batch(batch=batch, user=user)
    except BaseException:
        delete_batch(batch=batch)
        raise


def choose_reading(*, batch: Batch, choices: Mapping[str, Any], taxonomy: File | None = None) -> None:
    """Read a waiting upload another way. One whose import has stopped goes back to waiting."""
    if batch.ready or not batch.file or (batch.job and batch.job.is_active):
        raise Refusal("Only an upload that is not imported, or being imported, can be read another way.")
    if taxonomy is not None:
        _keep_taxonomy(batch, taxonomy)
    batch.choices = _given(choices)
    batch.preview = read_preview(batch)
    # Conditional, because the import may have been confirmed or retried while the file was being read.
    stopped = Batch.objects.filter(pk=batch.pk, job=batch.job).exclude(job__state__in=ACTIVE)
    if not stopped.update(choices=batch.choices, preview=batch.preview, confirmed=False, job=None):
        raise Refusal("The import has started in the meantime.")
    batch.confirmed, batch.job = False, None
    empty_batch(batch)


def confirm_batch(*, batch: Batch, user: User | None) -> Batch:
    """Start the import. Gives the catalogue's newest batch instead when that is the same file, read the same way."""
    with transaction.atomic():
        # The lock makes a double click, or the same file sent twice at once, import once.
        Catalogue.objects.select_for_update().get(pk=batch.catalogue_id)
        batch.refresh_from_db()
        if batch.confirmed:
            return batch
        if not batch.file or "error" in batch.preview:
            raise Refusal(batch.preview.get("error", "The file has not been fetched yet."))
        check_kind(batch.catalogue, batch.preview["kind"])
        if not (twin := _twin(batch)):
            batch.confirmed = True
            _start(batch, user)
            return batch
    delete_batch(batch=batch)
    return twin


def check_kind(catalogue: Catalogue, kind: str) -> None:
    if kind != catalogue.kind and catalogue.newest_batch():
        holds, has = (TextKind(each).label.lower() for each in (catalogue.kind, kind))
        raise Refusal(f"{catalogue} holds {holds}, and this file holds {has}. Upload it into a new catalogue.")


def download_feed(work: Work, batch: Batch) -> None:
    work.report(stage="Fetching the file")
    with tempfile.TemporaryFile() as body, Fetcher(allowed_hosts=settings.FETCH_ALLOWED_HOSTS) as fetcher:
        try:
            fetcher.fetch(batch.url, body, max_bytes=limits.MAX_BYTES, seconds=DOWNLOAD_SECONDS, on_block=work.report)
        except FetchError as error:
            raise Refusal(f"The file could not be fetched: {error}.") from None
        batch.digest = _digest(File(body), batch.images_file or None)
        batch.file.save(_new_name(), File(body), save=False)
    try:
        read_first_time(batch, SECONDS)
        if batch.confirmed and (twin := _twin(batch)):
            raise Refusal(f"The link gave the same file as {twin}, so there is nothing new to import.")
        with work.commit():
            batch.save(update_fields=["file", "digest", "choices", "preview"])
    except BaseException:
        batch.file.delete(save=False)
        raise


def _start(batch: Batch, user: User | None) -> None:
    with transaction.atomic():
        title = f"{'Importing' if batch.confirmed else 'Fetching'} {batch}"
        batch.save(update_fields=["confirmed"])
        start_job_on(batch, kind="import", queue=Queue.IO, title=title, user=user)


def _twin(batch: Batch) -> Batch | None:
    live = batch.catalogue.batches.filter(Q(ready=True) | Q(confirmed=True, job__state__in=ACTIVE))
    newest = live.exclude(pk=batch.pk).order_by("pk").last()
    same = newest and (newest.digest, newest.choices, newest.taxonomy) == (batch.digest, batch.choices, batch.taxonomy)
    return newest if same else None


def _given(choices: Mapping[str, Any]) -> dict[str, Any]:
    return {name: choices[name] for name in CHOICES if choices.get(name)}


def _name_in(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Refusal("The link must be a web address that starts with https:// or http://.")
    return "".join(filter(str.isprintable, PurePosixPath(unquote(parts.path)).name)) or parts.hostname


def _digest(*files: File | None) -> str:
    digest = hashlib.sha256()
    for file in files:
        for block in file.chunks(2**20) if file is not None else ():
            digest.update(block)
    return digest.hexdigest()


def _known_catalogue(*, name: str, url: str, digest: str) -> Catalogue | None:
    own = Catalogue.objects.filter(is_sample=False).order_by("pk")
    if name:
        return own.filter(name__iexact=name).last()
    return own.filter(Q(batches__url=url) if url else Q(batches__digest=digest)).last()


def _new_name() -> str:
    return f"uploads/{uuid.uuid4().hex}"


def _keep(batch: Batch, *, file: File | None, images: File | None) -> None:
    if file is not None:
        batch.file.save(_new_name(), file)
    if images is not None:
        batch.images_file.save(_new_name(), images)
        with open_batch_images(batch) as archive:
            if not archive:
                raise Refusal(f"{images.name} is not a ZIP of images.")


def _keep_taxonomy(batch: Batch, file: File) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "taxonomy")).open("wb") as copy:
            copy.writelines(file.chunks())
        read_taxonomy(path)
    name = f"taxonomies/{_digest(file)}"
    batch.taxonomy = name if default_storage.exists(name) else default_storage.save(name, file)
    batch.save(update_fields=["taxonomy"])
