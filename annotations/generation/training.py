"""Trained models: training one from batches, or adding one trained elsewhere."""

import shutil
import uuid
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from annotations.accounts.audit import audit
from annotations.accounts.models import User
from annotations.catalogue.models import Batch, TextKind
from annotations.errors import Refusal
from annotations.generation.landing_pages import check_not_reading
from annotations.generation.model_store import delete_folder, share_folder
from annotations.generation.models import Generator, Method
from annotations.generation.sources import stream_products
from annotations.jobs.control import delete_job, start_job_on
from annotations.jobs.models import Queue
from annotations.jobs.work import Work
from rewriter.folder import read_card
from rewriter.settings import TrainSettings

DEFAULT_MINUTES, MAX_MINUTES = 5, 7 * 24 * 60
MAX_LOSS_POINTS = 400


def check_minutes(minutes: float) -> None:
    if not 0 < minutes <= MAX_MINUTES:
        raise Refusal(f"The time budget is above 0 and at most {MAX_MINUTES:,} minutes.")


@transaction.atomic
def start_training(
    *, batches: Sequence[Batch], minutes: float = DEFAULT_MINUTES, name: str = "", user: User | None
) -> Generator:
    if not batches or not all(batch.ready for batch in batches):
        raise Refusal("Choose at least one batch that has been imported.")
    if len({batch.catalogue.kind for batch in batches}) > 1:
        raise Refusal("A model learns either product titles or search-ad headlines. Choose batches of one kind.")
    for batch in batches:
        check_not_reading(batch)
    check_minutes(minutes)
    generator = Generator.objects.create(
        kind=batches[0].catalogue.kind,
        method=Method.MODEL,
        folder_name=uuid.uuid4().hex,
        minutes=minutes,
        created_by=user,
    )
    generator.name = name or f"Model {generator.pk}"
    generator.save(update_fields=["name"])
    generator.batches.set(batches)
    start_job_on(generator, kind="train", queue=Queue.TRAIN, title=f"Train {generator}", user=user)
    return generator


def continue_training(work: Work) -> bool:
    """One long piece. After a crash or a cancel, the trainer resumes from its own checkpoint."""
    generator = Generator.objects.get(pk=work.subject_id)
    row, batches, losses = Generator.objects.filter(pk=generator.pk), list(generator.batches.all()), generator.losses
    if not batches:
        raise Refusal("The batches to train on have been deleted.")

    def on_progress(progress: Any) -> None:
        work.report(fraction=progress.fraction, stage=progress.stage)
        if progress.loss is not None:
            kept = [point for point in losses if point[0] < progress.step]
            losses[:] = [*(kept[::2] if len(kept) > MAX_LOSS_POINTS else kept), [progress.step, progress.loss]]
            with work.commit():
                row.update(losses=losses)

    if not generator.folder.exists():  # it does when a worker died just after finishing
        work.report(stage="Loading the pretrained model")
        from rewriter.training import train  # imports torch

        generator.folder.parent.mkdir(parents=True, exist_ok=True)
        start = settings.PRETRAINED_HEADLINE_MODEL if generator.kind == TextKind.HEADLINE else settings.PRETRAINED_MODEL
        chosen = TrainSettings(kind=generator.kind, minutes=generator.minutes or DEFAULT_MINUTES, pretrained=start)
        train(lambda: stream_products(batches), generator.folder, chosen, on_progress)
    share_folder(generator)
    with work.commit():
        row.update(ready=True, card=read_card(generator.folder))
    return True


def add_model(*, folder: Path, name: str) -> Generator:
    """Copy in a folder that the `train` command wrote."""
    card = read_card(folder)
    generator = Generator(
        name=name, kind=card["kind"], method=Method.MODEL, folder_name=uuid.uuid4().hex, card=card, ready=True
    )
    shutil.copytree(folder, generator.folder)
    share_folder(generator)
    generator.save()
    return generator


def delete_model(*, generator: Generator, user: User | None = None) -> None:
    if generator.method != Method.MODEL:
        raise Refusal("Only a trained model can be deleted.")
    if generator.runs.exists():
        raise Refusal(f"{generator} has written {generator.kind}s. Delete those first.")
    with transaction.atomic():
        delete_job(generator.job)
        audit(user, f"Deleted the model {generator}")
        generator.delete()
    delete_folder(generator)
