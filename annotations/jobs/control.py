"""Starting, cancelling and retrying jobs."""

from typing import Any

from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone

from annotations.accounts.models import User
from annotations.errors import Refusal
from annotations.jobs.models import ACTIVE, STOPPED, Job, JobState


def start_job(*, kind: str, queue: str, subject_id: int, title: str, url: str, user: User | None) -> Job:
    job = Job.objects.create(kind=kind, queue=queue, subject_id=subject_id, title=title, url=url, created_by=user)
    wake_after_commit(queue)
    return job


def start_job_on(subject: Any, *, kind: str, queue: str, title: str, url: str = "", user: User | None) -> None:
    """Start a job and store it as the subject's `job`. By default its result shows on the subject's own page."""
    url = url or subject.get_absolute_url()
    subject.job = start_job(kind=kind, queue=queue, subject_id=subject.pk, title=title, url=url, user=user)
    subject.save(update_fields=["job"])


@transaction.atomic
def cancel_job(*, job: Job) -> None:
    """A waiting job stops at once, and a running one at its next step."""
    list(Job.objects.filter(pk=job.pk).select_for_update(no_key=True))  # before its parts, in the order of `gather`
    rows = Job.objects.filter(Q(pk=job.pk) | Q(parent=job))
    rows.filter(state__in=ACTIVE).update(cancel_requested=True)
    rows.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED, finished_at=timezone.now())
    if not job.parts.filter(state=JobState.RUNNING).exists():  # else the last part to stop does this
        rows.filter(state=JobState.RUNNING, lease=None).update(state=JobState.CANCELLED, finished_at=timezone.now())
    job.refresh_from_db()


@transaction.atomic
def retry_job(*, job: Job) -> None:
    """Carry on from the last stored piece."""
    stopped = Job.objects.filter(pk=job.pk, state__in=STOPPED)
    if not stopped.update(
        state=JobState.QUEUED,
        error="",
        cancel_requested=False,
        crashes=0,
        queued_at=timezone.now(),
        started_at=None,
        started_fraction=F("fraction"),
        finished_at=None,
    ):
        raise Refusal("Only a job that failed or was cancelled can be retried.")
    if parts := list(job.parts.filter(state__in=STOPPED)):
        Job.objects.filter(pk=job.pk).update(state=JobState.RUNNING, started_at=timezone.now())  # waits for them again
        for part in parts:
            retry_job(job=part)
    wake_after_commit(job.queue)
    job.refresh_from_db()


@transaction.atomic
def delete_job(job: Job | None) -> None:
    """Call this before deleting what the job works on. A worker that holds it can then write no more."""
    if job:
        # Locked first, as a worker does. Deleting alone would lock the subject first, and the two could deadlock.
        list(Job.objects.filter(Q(pk=job.pk) | Q(parent=job)).order_by("pk").select_for_update())
        Job.objects.filter(pk=job.pk).delete()


def wake_after_commit(queue: str) -> None:
    from annotations.jobs.broker import wake  # Celery is slow to import, and most commands never need it

    transaction.on_commit(lambda: wake(queue), robust=True)
