"""A job that is split into parts, so that several workers share it. It waits without a lease until they end."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.jobs.control import cancel_job, wake_after_commit
from annotations.jobs.models import Job, JobState
from annotations.jobs.work import Work


def split(work: Work, cursors: Sequence[dict[str, Any]]) -> None:
    """Give each cursor to a job of the same kind. The handler runs again, with `split` set, once all are done."""
    job = work.job
    shared = {name: getattr(job, name) for name in ("kind", "queue", "subject_id", "title", "url")}
    with work.commit(split=True):
        for cursor in cursors:
            Job.objects.create(**shared, parent=job, cursor=cursor)
            wake_after_commit(job.queue)
        work.held.update(lease=None, lease_until=None, stage=f"Shared among {len(cursors)} workers")


@transaction.atomic
def gather(job_id: int) -> None:
    """Carry the parts' progress, failure or end over to their job."""
    waiting = Job.objects.filter(pk=job_id, state=JobState.RUNNING, lease=None)
    if not waiting.select_for_update(no_key=True).first():
        return
    parts = list(Job.objects.filter(parent=job_id))
    if stopped := next((part for part in sorted(parts, key=lambda part: not part.error) if part.can_retry), None):
        for part in parts:
            cancel_job(job=part)
        if not any(part.is_active for part in parts):  # so that a retry finds every part at rest
            waiting.update(state=stopped.state, error=stopped.error, finished_at=timezone.now())
    elif any(part.is_active for part in parts):
        waiting.update(fraction=sum(part.fraction for part in parts) / len(parts))
    else:
        waiting.update(state=JobState.QUEUED, queued_at=timezone.now())
        wake_after_commit(parts[0].queue)
