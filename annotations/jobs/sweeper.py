"""Queues again the jobs whose worker died or whose wake-up was lost, and does each step's chores."""

import logging
import time
from typing import NoReturn

from django.db import close_old_connections
from django.db.models import F
from django.utils import timezone

from annotations.jobs.control import wake_after_commit
from annotations.jobs.models import Job, JobState
from annotations.jobs.parts import gather
from annotations.jobs.presence import SWEEPER, announce, forget_lost_workers
from annotations.jobs.registry import CHORES, load_tasks
from annotations.leftovers import sweep_leftovers

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 5
MAX_CRASHES = 3


def recover_jobs() -> None:
    now = timezone.now()
    lost = Job.objects.filter(state=JobState.RUNNING, lease_until__lt=now)
    lost.filter(crashes__gte=MAX_CRASHES - 1).update(
        state=JobState.FAILED,
        lease=None,
        finished_at=now,
        error=f"The worker was lost {MAX_CRASHES} times at the same step. It may have run out of memory or disk.",
    )
    lost.update(state=JobState.QUEUED, lease=None, crashes=F("crashes") + 1)
    for job_id in Job.objects.filter(state=JobState.RUNNING, lease=None).values_list("pk", flat=True):
        gather(job_id)
    for queue in Job.objects.filter(state=JobState.QUEUED).values_list("queue", flat=True).distinct():
        wake_after_commit(queue)


def sweep_forever() -> NoReturn:
    load_tasks()
    announce([SWEEPER])
    while True:
        for duty in (recover_jobs, forget_lost_workers, sweep_leftovers, *CHORES):
            try:
                duty()
            except Exception:  # one failing chore, or a database restart, must not end the others
                log.exception("The sweeper could not run %s", duty.__name__)
            close_old_connections()
        time.sleep(INTERVAL_SECONDS)
