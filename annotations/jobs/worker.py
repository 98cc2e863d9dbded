"""Claims one job, does a piece of it, and records how that went."""

import logging
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db import DatabaseError, InterfaceError, OperationalError, connection
from django.db.models import Value
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotations.errors import DISK_FULL, USER_ERRORS, is_disk_full
from annotations.jobs.control import wake_after_commit
from annotations.jobs.models import Job, JobState
from annotations.jobs.parts import gather
from annotations.jobs.registry import HANDLERS, load_tasks
from annotations.jobs.work import LEASE, Interrupted, Work

log = logging.getLogger(__name__)


def work_once(queue: str) -> bool:
    """Do a piece of the job that has waited longest. False when none waits."""
    load_tasks()
    job = _claim(queue)
    if job is None:
        return False
    work = Work(job)
    with _heartbeat(work):
        outcome = _attempt(work)
    if outcome:
        _release(work, outcome)
    if job.parent_id:
        gather(job.parent_id)
    if Job.objects.filter(state=JobState.QUEUED, queue=queue).exists():
        wake_after_commit(queue)
    return True


def _claim(queue: str) -> Job | None:
    waiting = Job.objects.filter(state=JobState.QUEUED, queue=queue)
    while job := waiting.order_by("queued_at").first():
        now, lease = timezone.now(), uuid.uuid4()
        started = Coalesce("started_at", Value(now))
        # Conditional, because another worker may have read the same row.
        if waiting.filter(pk=job.pk).update(
            state=JobState.RUNNING, lease=lease, lease_until=now + LEASE, started_at=started
        ):
            return Job.objects.filter(pk=job.pk, lease=lease).first()
    return None


def _attempt(work: Work) -> dict[str, Any]:
    """Run the handler, and return the job's new fields."""
    session = connection.connection
    try:
        work.report()
        if not HANDLERS[work.job.kind](work):
            return {"state": JobState.QUEUED, "queued_at": timezone.now()}
    except Interrupted:  # after a lost lease the update matches no row
        return _ended(JobState.CANCELLED)
    except USER_ERRORS as error:
        return _ended(JobState.FAILED, error=str(error))
    except ObjectDoesNotExist:
        return _ended(JobState.FAILED, error="What it was working on has been deleted.")
    except Exception as error:
        log.exception("Job %s was stopped by an error", work.job.pk, extra={"job": work.job.pk})
        return _after_fault(error, session)
    return _ended(JobState.DONE, fraction=1.0, stage="")


def _after_fault(error: Exception, session: Any) -> dict[str, Any]:
    """`session` is the connection that the attempt began on. Django replaces one that breaks in a transaction."""
    if is_disk_full(error):
        return _ended(JobState.FAILED, error=DISK_FULL)
    if isinstance(error, OperationalError | InterfaceError):
        # A restart of the database is not this job's fault. Anything else counts as a crash when the lease runs out.
        cut_off = getattr(session, "broken", False) or not (connection.connection and connection.is_usable())
        return {"state": JobState.QUEUED} if cut_off else {}
    if isinstance(error, OSError):
        return _ended(JobState.FAILED, error=f"A file could not be read or written: {error.strerror or error}.")
    return _ended(JobState.FAILED, error=f"Unexpected {type(error).__name__}: {error}. The log has the details.")


def _release(work: Work, outcome: dict[str, Any]) -> None:
    """Waits out a restart of the database. After a longer absence, the sweeper finds the lease run out."""
    deadline = time.monotonic() + LEASE.total_seconds()
    while time.monotonic() < deadline:
        try:
            work.held.update(lease=None, lease_until=None, **outcome)
            return
        except (OperationalError, InterfaceError):
            connection.close()
            time.sleep(1)


def _ended(state: str, **fields: Any) -> dict[str, Any]:
    return {"state": state, "finished_at": timezone.now(), **fields}


@contextmanager
def _heartbeat(work: Work) -> Iterator[None]:
    """Keep the lease through steps that cannot report, such as a model's download."""
    stop = threading.Event()

    def beat() -> None:
        while not stop.wait(LEASE.total_seconds() / 3):
            try:
                work.held.update(lease_until=timezone.now() + LEASE)
            except DatabaseError as error:
                log.warning("Job %s could not renew its lease: %s", work.job.pk, error)
            finally:
                connection.close()

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        stop.set()
