"""Starting, cancelling and retrying jobs."""

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotations.accounts.models import User
from annotations.errors import Refusal
from annotations.jobs.models import Job, JobState


def start_job(*, kind: str, queue: str, subject_id: int, title: str, url: str, user: User | None) -> Job:
    job = Job.objects.create(kind=kind, queue=queue, subject_id=subject_id, title=title, url=url, created_by=user)
    wake_after_commit(queue)
    return job


def cancel_job(*, job: Job) -> None:
    """A waiting job stops at once, and a running one at its next step."""
    rows = Job.objects.filter(pk=job.pk)
    rows.filter(state__in=(JobState.QUEUED, JobState.RUNNING)).update(cancel_requested=True)
    rows.filter(state=JobState.QUEUED).update(state=JobState.CANCELLED, finished_at=timezone.now())
    job.refresh_from_db()


def retry_job(*, job: Job) -> None:
    """Carry on from the last stored piece."""
    stopped = Job.objects.filter(pk=job.pk, state__in=(JobState.FAILED, JobState.CANCELLED))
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
    wake_after_commit(job.queue)
    job.refresh_from_db()


def wake_after_commit(queue: str) -> None:
    from annotations.jobs.broker import wake  # Celery is slow to import, and most commands never need it

    transaction.on_commit(lambda: wake(queue), robust=True)
