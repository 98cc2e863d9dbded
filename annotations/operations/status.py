"""Whether the database, the broker and the workers are there, and what waits for them."""

from dataclasses import dataclass

from django.conf import settings
from django.db import DatabaseError, connection
from django.db.models import Count

from annotations.jobs.broker import broker_is_reachable
from annotations.jobs.models import ACTIVE, Job, JobState, Queue, Worker
from annotations.jobs.presence import SWEEPER, live_workers
from annotations.storage import is_local


@dataclass(frozen=True)
class QueueStatus:
    name: str
    workers: int
    running: int
    waiting: int


@dataclass(frozen=True)
class Status:
    database: str
    database_ok: bool
    broker: str
    broker_ok: bool
    files: str
    sweeper_ok: bool
    workers: list[Worker]
    queues: list[QueueStatus]


def read_status() -> Status:
    try:
        workers = live_workers()
        rows = Job.objects.filter(state__in=ACTIVE).values_list("queue", "state").annotate(Count("pk"))
        jobs, database_ok = {(queue, state): count for queue, state, count in rows}, True
    except DatabaseError:
        workers, jobs, database_ok = [], {}, False
    return Status(
        database=connection.display_name,
        database_ok=database_ok,
        broker="Valkey or Redis" if settings.CELERY_BROKER_URL.startswith("redis") else "Embedded",
        broker_ok=broker_is_reachable(),
        files="The data folder" if is_local() else "S3",
        sweeper_ok=any(SWEEPER in worker.duties for worker in workers),
        workers=workers,
        queues=[
            QueueStatus(
                name=name,
                workers=sum(name in worker.duties for worker in workers),
                running=jobs.get((name, JobState.RUNNING), 0),
                waiting=jobs.get((name, JobState.QUEUED), 0),
            )
            for name in Queue.values
        ],
    )
