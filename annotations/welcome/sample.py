"""The sample: a catalogue, titles by the rules and an open study, made by the same functions as any other."""

import time

from django.core.files.base import ContentFile
from django.db import transaction
from django.urls import reverse

from annotations.accounts.models import User
from annotations.catalogue.models import Catalogue
from annotations.catalogue.removal import delete_catalogue
from annotations.catalogue.uploads import import_file
from annotations.errors import Refusal
from annotations.generation.models import Method
from annotations.generation.runs import start_run, untrained_generator
from annotations.jobs.control import start_job
from annotations.jobs.models import Job, JobState, Queue
from annotations.jobs.work import Work
from annotations.studies.design import create_study
from annotations.studies.lifecycle import delete_study, open_study
from annotations.studies.models import Study, StudyState, Vote
from annotations.studies.seats import seat_rater
from annotations.welcome.sample_file import sample_zip


def sample_job() -> Job | None:
    samples = Catalogue.objects.filter(is_sample=True).values("pk")
    return Job.objects.filter(kind="sample", subject_id__in=samples).order_by("pk").last()


def sample_study() -> Study | None:
    return Study.objects.filter(batch__catalogue__is_sample=True).order_by("pk").first()


@transaction.atomic
def start_sample(*, user: User) -> Job:
    catalogue, _ = Catalogue.objects.get_or_create(is_sample=True, defaults={"name": "Sample shop (invented products)"})
    if job := sample_job():
        return job
    url = reverse("welcome:sample")
    return start_job(
        kind="sample", queue=Queue.IO, subject_id=catalogue.pk, title="Set up the sample", url=url, user=user
    )


def continue_sample(work: Work) -> bool:
    """Each piece starts the next step that is missing, then gives way to that step's own job."""
    catalogue, user = Catalogue.objects.filter(pk=work.subject_id).first(), work.job.created_by
    if not catalogue or not user:
        return True
    if not (batch := catalogue.batches.first()):
        work.report(fraction=0.05, stage="Drawing the products")
        import_file(user=user, file=ContentFile(sample_zip(), name="Sample products.zip"), catalogue=catalogue)
    elif _is_done(batch.job) and _is_done(batch.images_job):
        if not (run := batch.runs.first()):
            work.report(fraction=0.7, stage="Rewriting the titles")
            start_run(batch=batch, generator=untrained_generator(batch=batch, method=Method.RULES), user=user)
        elif _is_done(run.job):
            if not (study := batch.studies.first()):
                work.report(fraction=0.9, stage="Making pairs")
                create_study(candidate=run, name="Sample study", practice=False, user=user)
            elif _is_done(study.job):
                with work.commit():
                    seat_rater(study=study, rater=user)
                    if study.state == StudyState.DRAFT:
                        open_study(study=study)
                return True
    return False


def _is_done(job: Job | None) -> bool:
    if job and job.can_retry:
        raise Refusal(f"“{job.title}” stopped. {job.error} Remove the sample and start it again.")
    if job and job.is_active:
        time.sleep(0.1)
    return job is None or job.state == JobState.DONE


def remove_sample(*, user: User, confirmation: str = "") -> None:
    """With its studies and their votes."""
    votes = Vote.objects.filter(assignment__seat__study__batch__catalogue__is_sample=True)
    if confirmation.strip().casefold() != "sample" and votes.exists():
        raise Refusal("The sample holds votes. To remove it, type: sample")
    for catalogue in Catalogue.objects.filter(is_sample=True):
        Job.objects.filter(kind="sample", subject_id=catalogue.pk).delete()
        for study in Study.objects.filter(batch__catalogue=catalogue):
            delete_study(study=study, confirmation=study.name, by=user)
        delete_catalogue(catalogue=catalogue, user=user)
