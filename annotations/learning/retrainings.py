"""A retraining: teach a study's generator, have old and new write titles, and set up their comparison."""

import time
import uuid
from dataclasses import dataclass

from django.db import transaction

from annotations.accounts.models import User
from annotations.catalogue.models import Batch, TextKind
from annotations.errors import Refusal
from annotations.generation.models import Generator, Method, Run
from annotations.generation.runs import start_run
from annotations.generation.training import DEFAULT_MINUTES, check_minutes
from annotations.jobs.control import retry_job, start_job_on
from annotations.jobs.models import ACTIVE, Queue
from annotations.jobs.work import Work
from annotations.learning.evidence import lessons_to_learn
from annotations.learning.lessons import count_by_source
from annotations.learning.models import Retraining
from annotations.learning.teaching import TAUGHT, can_learn, teach
from annotations.studies.design import create_study
from annotations.studies.models import Study
from annotations.studies.pool import lock_study
from annotations.studies.seats import seat_rater

FEWEST_LESSONS = 10
SAME_DESIGN = (
    "votes_per_pair", "blind", "visible_length", "guidelines", "reason_tags", "practice", "check_rate",
    "stop_on_verdict",
)  # fmt: skip


@dataclass(frozen=True)
class Prospect:
    """What a retraining begun now would learn from and compare on."""

    lessons: dict[str, int]
    batch: Batch
    trains_anew: bool
    obstacle: str


def prospect(study: Study) -> Prospect:
    old, catalogue = study.candidate.generator, study.batch.catalogue
    batch = catalogue.newest_batch() or study.batch
    if old.method == Method.COLUMN and old.column not in batch.attribute_names:
        batch = study.batch
    lessons = [] if study.kind == TextKind.HEADLINE else lessons_to_learn(catalogue)
    return Prospect(count_by_source(lessons), batch, not can_learn(old), _obstacle(study, len(lessons)))


def _obstacle(study: Study, lessons: int) -> str:
    if study.kind == TextKind.HEADLINE:
        return (
            "A model learns from votes which order of a title’s words is best, and headlines are not reorderings. "
            "Export the preference pairs to tune a model of your own."
        )
    if study.candidate.generator.method == Method.COMPLETE:
        return (
            "The completer adds words, and a model only reorders them, so none can be trained to replace it. "
            "Export the preference pairs to tune a model of your own."
        )
    if lessons < FEWEST_LESSONS:
        return (
            f"Learning needs at least {FEWEST_LESSONS} lessons, and there are {lessons}. A lesson prefers one order of "
            "a title’s own words to another, so Same votes and titles that add or drop words give none."
        )
    return ""


def start_retraining(
    *, study: Study, name: str = "", minutes: float = DEFAULT_MINUTES, user: User | None
) -> Retraining:
    """`minutes` is the time to train a model in, where the study's generator is not one that can learn."""
    check_minutes(minutes)
    ahead = prospect(study)
    if ahead.obstacle:
        raise Refusal(ahead.obstacle)
    with transaction.atomic():
        lock_study(study.pk)  # or a double click would start two
        if study.retrainings.filter(job__state__in=ACTIVE).exists():
            raise Refusal(f"A generator is already learning from {study}. Wait for it, or cancel it.")
        new = Generator.objects.create(
            method=Method.MODEL,
            folder_name=uuid.uuid4().hex,
            minutes=minutes if ahead.trains_anew else None,
            created_by=user,
        )
        new.name = name or f"Model {new.pk} (from votes)"
        retraining = Retraining.objects.create(
            generator=new,
            old=study.candidate.generator,
            study=study,
            catalogue=study.batch.catalogue,
            batch=ahead.batch,
            created_by=user,
        )
        start_job_on(retraining, kind="learn", queue=Queue.TRAIN, title=f"Teach {new}", user=user)
        new.job = retraining.job
        new.save()
    return retraining


def continue_retraining(work: Work) -> bool:
    """Once the model is ready, each piece only looks in on the two runs, which are jobs of their own."""
    retraining = Retraining.objects.get(pk=work.subject_id)
    if retraining.comparison_id:
        return True
    study, old, batch = retraining.study, retraining.old, retraining.batch
    if not (study and old and batch):
        raise Refusal("The study or the batch that this began with has been deleted.")
    if not retraining.generator.ready:
        teach(work, retraining, old=old, batch=batch)
    work.report(stage="Writing titles with both generators")
    candidate, baseline = (_run_of(generator, batch, work) for generator in (retraining.generator, old))
    if not (candidate.ready and baseline.ready):
        work.report(fraction=TAUGHT + (1 - TAUGHT) * min(candidate.total, baseline.total) / batch.product_count)
        time.sleep(0.25)
        return False
    with work.commit():
        retraining.comparison = create_study(
            candidate=candidate,
            baselines=[baseline],
            among=retraining.held_out,
            sample_size=len(retraining.held_out),
            user=retraining.created_by,
            **{field: getattr(study, field) for field in SAME_DESIGN},
        )
        for seat in study.seats.filter(excluded=False, rater__is_active=True).select_related("rater").order_by("pk"):
            seat_rater(study=retraining.comparison, rater=seat.rater)
        retraining.save(update_fields=["comparison"])
    return True


def _run_of(generator: Generator, batch: Batch, work: Work) -> Run:
    """The generator's run on the batch, started if there is none. A retry of this job retries a run that stopped."""
    run = generator.runs.filter(batch=batch).order_by("ready", "pk").last()
    if not run:
        with work.commit():
            return start_run(batch=batch, generator=generator, user=work.job.created_by)
    if not run.ready and (job := run.job) and job.can_retry:
        if job.finished_at and work.job.started_at and job.finished_at > work.job.started_at:
            raise Refusal(f"“{job.title}” was stopped. {job.error}".strip())
        retry_job(job=job)
    return run
