"""Makes a retraining's model: the old one's network, or a new one, with a scorer fitted to the lessons."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from django.conf import settings

import rewriter
from annotations.bulk import in_chunks
from annotations.catalogue.models import Batch, Product
from annotations.errors import Refusal
from annotations.generation.model_store import local_folder, share_folder
from annotations.generation.models import Generator, Method
from annotations.generation.sources import read_products, stream_products
from annotations.generation.training import DEFAULT_MINUTES
from annotations.jobs.work import Work
from annotations.learning.evidence import lessons_to_learn
from annotations.learning.holdout import hold_out
from annotations.learning.lessons import Lesson, count_by_source
from annotations.learning.marks import marks_of, marks_of_lessons, shares_a_mark, title_mark
from annotations.learning.models import Retraining
from rewriter.folder import read_card
from rewriter.ordering.scorer import Scorer
from rewriter.settings import TrainSettings

TAUGHT = 0.8
"""How far the job is once the model is ready."""


def can_learn(generator: Generator) -> bool:
    """Whether it has a scorer. For any other generator, a model that has one is trained first."""
    return generator.method == Method.MODEL and generator.card["backbone"] == "pointer"


def teach(work: Work, retraining: Retraining, *, old: Generator, batch: Batch) -> None:
    """After a crash or a cancel it starts again, with the same products held out and the trainer's checkpoint."""
    new = retraining.generator
    untaught = new.folder.with_name(f"{new.folder_name}.untaught")
    if not new.folder.exists():  # it does when a worker died just after finishing
        work.report(fraction=0.02, stage="Gathering what the team has produced")
        lessons, held = _plan(work, retraining, old=old, batch=batch)
        if not can_learn(old) and not untaught.exists():
            _train(work, untaught, batch=batch, without=set(held[:, 2].tolist()), minutes=new.minutes)
        work.report(stage="Learning from the votes")
        # A model that learned in this catalogue would count its votes twice, and keep those of raters excluded since.
        afresh = Retraining.objects.filter(generator=old, catalogue=batch.catalogue_id).exists()
        _fit(local_folder(old) if can_learn(old) else untaught, lessons, new.folder, afresh=afresh)
    shutil.rmtree(untaught, ignore_errors=True)
    share_folder(new)

    before, after = Scorer.load(local_folder(old)) if can_learn(old) else Scorer(), Scorer.load(new.folder)
    retraining.weights = {name: [getattr(before.weights, name), now] for name, now in after.weights._asdict().items()}
    new.ready, new.card = True, read_card(new.folder)
    with work.commit(fraction=TAUGHT):
        retraining.save(update_fields=["weights"])
        new.save(update_fields=["ready", "card"])
        new.batches.set(old.batches.all() if can_learn(old) else [batch])


def _plan(work: Work, retraining: Retraining, *, old: Generator, batch: Batch) -> tuple[list[Lesson], np.ndarray]:
    """The lessons to learn, and the marks of the products that must teach nothing."""
    found = lessons_to_learn(batch.catalogue)
    if not retraining.held_out:
        holdout = hold_out(batch=batch, old=old, lessons=found, trains_anew=not can_learn(old), seed=retraining.pk)
        retraining.held_out, retraining.novelty = holdout.products, holdout.novelty
    held = np.concatenate([marks_of(batch.products.filter(pk__in=ids)) for ids in in_chunks(retraining.held_out)])
    marks = marks_of_lessons(found, batch.catalogue_id)
    kept = ~shares_a_mark(marks, held)
    lessons = [lesson for lesson, keep in zip(found, kept, strict=True) if keep]
    if not lessons:
        raise Refusal("Too few products have votes to learn from some and compare on others. Collect more votes.")
    retraining.lessons, retraining.set_aside = count_by_source(lessons), len(found) - len(lessons)
    retraining.taught = np.unique(marks[kept]).tolist()
    with work.commit(fraction=0.1):
        retraining.save(update_fields=["held_out", "novelty", "lessons", "set_aside", "taught"])
    return lessons, held


def _train(work: Work, folder: Path, *, batch: Batch, without: set[int], minutes: float | None) -> None:
    from rewriter.training import Progress, train

    def corpus() -> Iterator[rewriter.Product]:
        return (product for product in stream_products([batch]) if title_mark(product.title) not in without)

    def on_progress(progress: Progress) -> None:
        work.report(fraction=0.1 + (TAUGHT - 0.15) * progress.fraction, stage=progress.stage)

    folder.parent.mkdir(parents=True, exist_ok=True)
    chosen = TrainSettings(minutes=minutes or DEFAULT_MINUTES, pretrained=settings.PRETRAINED_MODEL)
    train(corpus, folder, chosen, on_progress)


def _fit(start: Path, lessons: list[Lesson], out: Path, *, afresh: bool) -> None:
    from rewriter.preferences import Preference, learn_preferences  # imports torch

    ids = {lesson.subject.pk for lesson in lessons}
    products = read_products(Product.objects.filter(pk__in=ids), limit=len(ids))
    preferences = [
        Preference(replace(products[subject.pk], title=subject.title), chosen, rejected)
        for _, subject, chosen, rejected in lessons
        if subject.pk in products  # its batch may have been deleted during training
    ]
    learn_preferences(start, preferences, out, afresh=afresh)
