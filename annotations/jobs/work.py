"""A worker's hold on a job, and the only way in which a job writes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.jobs.models import Job, JobState

LEASE = timedelta(seconds=30)
PIECE_SECONDS = 3.0
REPORT_SECONDS = 0.5


class Interrupted(Exception):
    """The job was cancelled, or this worker lost its lease."""


class Work:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.subject_id = job.subject_id
        self.cursor: dict[str, Any] = job.cursor
        self._began = time.monotonic()
        self._reported = 0.0

    @property
    def held(self) -> QuerySet[Job]:
        """The job's row, for as long as this worker holds the lease."""
        return Job.objects.filter(pk=self.job.pk, lease=self.job.lease)

    @contextmanager
    def commit(self, *, fraction: float | None = None, **cursor: Any) -> Iterator[None]:
        """A short transaction that stores a piece of the result together with where the next piece starts."""
        with transaction.atomic():
            self._update(fraction, cursor=self.cursor | cursor, crashes=0)
            yield
        self.cursor = self.cursor | cursor

    def report(self, *, fraction: float | None = None, stage: str | None = None) -> None:
        """Show progress and notice a cancel. Cheap enough to call in a loop."""
        stage = self.job.stage if stage is None else stage
        if stage != self.job.stage or time.monotonic() - self._reported >= REPORT_SECONDS:
            self._update(fraction, stage=stage)
            self.job.stage, self._reported = stage, time.monotonic()

    def should_yield(self) -> bool:
        """True once this piece has had its turn and another job waits in the queue."""
        if time.monotonic() - self._began < PIECE_SECONDS:
            return False
        return Job.objects.filter(state=JobState.QUEUED, queue=self.job.queue).exists()

    def _update(self, fraction: float | None, **fields: Any) -> None:
        if fraction is not None:
            fields["fraction"] = min(max(fraction, 0.0), 1.0)
        # The row stays locked until the transaction ends, so the sweeper cannot hand the job on in mid-write.
        if not self.held.filter(cancel_requested=False).update(lease_until=timezone.now() + LEASE, **fields):
            raise Interrupted
