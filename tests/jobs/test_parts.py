"""A run that several workers share."""

import pytest
from django.utils import timezone

from annotations.errors import Refusal
from annotations.generation import runs
from annotations.generation.runs import start_run, untrained_generator
from annotations.jobs.control import cancel_job, retry_job
from annotations.jobs.models import Worker
from annotations.jobs.worker import work_once
from tests.cast import make_batch, rows


@pytest.fixture
def run(db, monkeypatch):
    monkeypatch.setattr(runs, "SMALLEST_SHARE", 2)
    for name in "abc":
        Worker.objects.create(name=name, duties=["generate"], seen_at=timezone.now())
    batch = make_batch(rows(10))
    run = start_run(batch=batch, generator=untrained_generator(batch=batch, method="column", column="new"), user=None)
    for _ in range(2):  # the split, and the first part
        work_once("generate")
    return run


def outcome(run):
    run.refresh_from_db()
    run.job.refresh_from_db()
    return run.job.state, run.ready, run.total, run.rewrites.count()


def test_the_parts_cover_the_batch_once(run, run_jobs):
    assert outcome(run) == ("running", False, 4, 4)
    assert (run.job.parts.count(), round(run.job.fraction, 2)) == (3, 0.33)
    run_jobs()
    assert outcome(run) == ("done", True, 10, 10)


def test_cancel_and_retry_reach_the_parts(run, run_jobs):
    cancel_job(job=run.job)
    assert outcome(run) == ("cancelled", False, 4, 4)
    retry_job(job=run.job)
    run_jobs()
    assert outcome(run) == ("done", True, 10, 10)


def test_a_failed_part_fails_the_job_with_its_reason(run, run_jobs, monkeypatch):
    def refuse(generator):
        raise Refusal("No model here.")

    with monkeypatch.context() as patch:
        patch.setattr(runs, "_load", refuse)
        run_jobs()
    assert (outcome(run), run.job.error) == (("failed", False, 4, 4), "No model here.")
    retry_job(job=run.job)
    run_jobs()
    assert outcome(run) == ("done", True, 10, 10)
