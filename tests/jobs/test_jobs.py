from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from annotations.accounts.audit import audit
from annotations.accounts.models import AuditEntry
from annotations.errors import Refusal
from annotations.jobs import work as work_module
from annotations.jobs.control import cancel_job, retry_job, start_job
from annotations.jobs.models import Job
from annotations.jobs.registry import HANDLERS
from annotations.jobs.sweeper import recover_jobs
from annotations.jobs.worker import work_once


class Killed(BaseException):
    """Like `kill -9`, nothing in the worker handles it."""


@pytest.fixture
def start(db, monkeypatch):
    """Starts a job that writes its name and 0, 1, 2 in three pieces, calling `before(work, step)` ahead of each."""

    def start(name="a", before=lambda work, step: None):
        def handler(work):
            for step in range(work.cursor.get("step", 0), 3):
                before(work, step)
                with work.commit(fraction=(step + 1) / 3, step=step + 1):
                    audit(None, f"{name}{step}")
                if work.should_yield():
                    return False
            return True

        monkeypatch.setitem(HANDLERS, name, handler)
        return start_job(kind=name, queue="io", subject_id=0, title=name, url="/", user=None)

    return start


def once_at(when, action):
    done = []

    def before(work, step):
        if step == when and not done:
            done.append(True)
            action(work)

    return before


def throw(error):
    raise error


def written():
    return " ".join(AuditEntry.objects.order_by("pk").values_list("action", flat=True))


def lose_lease():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    recover_jobs()


def state_of(job):
    job.refresh_from_db()
    return job.state


def test_jobs_in_one_queue_take_turns(start, run_jobs, monkeypatch):
    monkeypatch.setattr(work_module, "PIECE_SECONDS", 0)
    jobs = start("a"), start("b")
    run_jobs()
    assert written() == "a0 b0 a1 b1 a2 b2"
    assert [state_of(job) for job in jobs] == ["done", "done"]


def test_a_cancelled_job_stops_and_a_retry_carries_on(start, run_jobs):
    job = start(before=once_at(1, lambda work: cancel_job(job=Job.objects.get())))
    run_jobs()
    assert (state_of(job), written()) == ("cancelled", "a0")
    retry_job(job=job)
    run_jobs()
    assert (state_of(job), written()) == ("done", "a0 a1 a2")


def test_a_waiting_job_is_cancelled_at_once(start, run_jobs, admin, api_of):
    job = start()
    assert api_of(admin).post(f"/api/jobs/{job.pk}/cancel/").json()["state"] == "cancelled"
    run_jobs()
    assert written() == ""


@pytest.mark.parametrize(
    ("error", "reason"),
    [
        (Refusal("No title column."), "No title column."),
        (OSError(28, "No space left on device"), "disk is full"),
        (OSError(13, "Permission denied"), "A file could not be read or written: Permission denied."),
        (KeyError("x"), "Unexpected KeyError"),
    ],
)
def test_a_failed_job_shows_its_reason(start, run_jobs, admin, client_of, error, reason):
    job = start(before=once_at(0, lambda work: throw(error)))
    run_jobs()
    assert state_of(job) == "failed"
    assert reason in client_of(admin).get("/jobs/").text


def test_a_killed_job_resumes_at_its_last_piece(start, run_jobs):
    job = start(before=once_at(2, lambda work: throw(Killed)))
    with pytest.raises(Killed):
        work_once("io")
    recover_jobs()
    assert state_of(job) == "running"  # until its lease runs out
    lose_lease()
    run_jobs()
    assert (state_of(job), written()) == ("done", "a0 a1 a2")


def test_a_worker_that_lost_its_lease_writes_nothing(start, run_jobs):
    job = start(before=once_at(1, lambda work: (lose_lease(), work_once("io"))))
    run_jobs()
    assert (state_of(job), written()) == ("done", "a0 a1 a2")


@pytest.mark.postgres
@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(
    ("statement", "state"),
    [
        ("SELECT pg_terminate_backend(pg_backend_pid())", "queued"),
        ("SELECT pg_cancel_backend(pg_backend_pid())", "running"),
    ],
)
def test_only_a_connection_lost_in_a_transaction_is_not_held_against_the_job(start, statement, state):
    def fail(work):
        with work.commit(step=1), connection.cursor() as cursor:
            cursor.execute(f"{statement}, pg_sleep(5)")

    job = start(before=once_at(0, fail))
    work_once("io")
    assert (state_of(job), job.cursor) == (state, {})


def test_a_job_that_always_kills_its_worker_fails_with_a_reason(start):
    job = start(before=lambda work, step: throw(Killed))
    for _ in range(3):
        with pytest.raises(Killed):
            work_once("io")
        lose_lease()
    assert state_of(job) == "failed"
    assert "lost 3 times" in job.error


def test_time_left_follows_the_pace_since_the_last_start():
    job = Job(state="running", started_at=timezone.now() - timedelta(minutes=10), started_fraction=0.5, fraction=0.6)
    assert round(job.time_left.total_seconds() / 60) == 40
