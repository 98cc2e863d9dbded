from datetime import timedelta

from django.db import models
from django.utils import timezone

from annotations.accounts.models import User


class Queue(models.TextChoices):
    IO = "io"
    GENERATE = "generate"
    TRAIN = "train"


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)
STOPPED = (JobState.FAILED, JobState.CANCELLED)


class Job(models.Model):
    """Background work. This row is its whole state; the broker only wakes a worker."""

    kind = models.CharField(max_length=32)
    subject_id = models.BigIntegerField(help_text="The batch, run, generator or study that the kind works on.")
    queue = models.CharField(max_length=16, choices=Queue)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="parts")
    title = models.TextField()
    url = models.TextField(help_text="The page that shows the result.")
    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)
    stage = models.TextField(blank=True)
    fraction = models.FloatField(default=0)
    cursor = models.JSONField(default=dict, help_text="Where the next piece of work starts.")
    error = models.TextField(blank=True)
    cancel_requested = models.BooleanField(default=False)
    lease = models.UUIDField(null=True)
    lease_until = models.DateTimeField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Workers lost since the last stored piece.")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    queued_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    started_fraction = models.FloatField(default=0, help_text="How far it was at `started_at`, after a retry.")
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["state", "queue"]), models.Index(fields=["kind", "subject_id"])]

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def can_retry(self) -> bool:
        return self.state in STOPPED

    @property
    def time_left(self) -> timedelta | None:
        gained = self.fraction - self.started_fraction
        if not (self.is_active and self.started_at and gained >= 0.01):
            return None
        return (timezone.now() - self.started_at) * ((1 - self.fraction) / gained)


class Worker(models.Model):
    """A worker or sweeper process that has been heard from."""

    name = models.CharField(max_length=300, primary_key=True)
    duties = models.JSONField(help_text="Its queues, or `sweeper`.")
    device = models.TextField()
    seen_at = models.DateTimeField()
