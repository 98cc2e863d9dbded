"""Deleting batches and catalogues, with their rows and files."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, ProtectedError, Q
from django.utils import timezone

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.bulk import delete_rows
from annotations.catalogue.models import Batch, BatchImage, Catalogue, Change, Product, RowProblem
from annotations.catalogue.pictures import delete_unused_pictures
from annotations.errors import Refusal
from annotations.feeds.errors import listing
from annotations.jobs.control import cancel_job
from annotations.jobs.models import STOPPED, Job

PREVIEWS_KEPT = timedelta(days=2)


def delete_batch(*, batch: Batch, user: User | None = None) -> None:
    """With its runs. The catalogue stays, with its approvals and feed URLs, unless it was made for nothing."""
    _delete([batch])
    if batch.ready:
        audit(user, f"Deleted the batch {batch} of {batch.catalogue}")
    elif batch.made_catalogue:
        Catalogue.objects.filter(pk=batch.catalogue_id, batches=None).delete()


def delete_catalogue(*, catalogue: Catalogue, user: User | None = None) -> None:
    _delete(list(catalogue.batches.all()))
    audit(user, f"Deleted the catalogue {catalogue}")
    catalogue.delete()


def delete_forgotten_previews() -> None:
    """An upload whose import has stopped stays until an admin discards it, also when it is back at its preview."""
    long_ago = timezone.now() - PREVIEWS_KEPT
    imports = Job.objects.filter(kind="import", subject_id=OuterRef("pk"))
    stopped = imports.filter(Q(state__in=STOPPED) | Q(queued_at__gt=long_ago))  # or has just been retried
    waiting = Batch.objects.filter(confirmed=False, ready=False, created_at__lt=long_ago)
    for batch in waiting.exclude(Exists(stopped), job=None):
        delete_batch(batch=batch)


def empty_batch(batch: Batch) -> None:
    for model in (Product, BatchImage, RowProblem, Change):
        delete_rows(model.objects.filter(batch_id=batch.pk))


def _delete(batches: list[Batch]) -> None:
    with transaction.atomic():
        try:
            Batch.objects.filter(pk__in=[batch.pk for batch in batches]).delete()
        except ProtectedError as error:
            users = listing(sorted(map(str, error.protected_objects)))
            raise Refusal(f"These use it, and would have to be deleted first: {users}.") from None
        for job in filter(None, [job for batch in batches for job in (batch.job, batch.images_job)]):
            cancel_job(job=job)  # a cancelled job writes nothing more
    for batch in batches:
        delete_rows(BatchImage.objects.filter(batch_id=batch.pk))  # now, so that its pictures are found unused
        batch.file.delete(save=False)
        batch.images_file.delete(save=False)
        if not Batch.objects.filter(taxonomy=batch.taxonomy.name).exists():
            batch.taxonomy.delete(save=False)
    if any(batch.ready for batch in batches):
        delete_unused_pictures()
