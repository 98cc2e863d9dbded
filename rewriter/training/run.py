"""One training run from start to finish: open the model, read the titles, take the paper's steps, write the folder."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rewriter.errors import RewriterError
from rewriter.folder import FORMAT, check_replaceable, install, read_card, write_card
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.course import Course
from rewriter.training.headlines import HeadlineCourse
from rewriter.training.progress import Clock, Progress
from rewriter.training.titles import TitleCourse

if TYPE_CHECKING:
    from rewriter.training.learner import Learner

_READING_SHARE = 0.25


def train(
    corpus: Callable[[], Iterable[Product]],
    out: str | Path,
    settings: TrainSettings,
    on_progress: Callable[[Progress], None] | None = None,
) -> dict[str, Any]:
    """Train for `settings.minutes` and return the card of the folder `out`, which appears only when it is complete.

    An exception from `on_progress` stops the run. A run that was stopped or killed goes on from its checkpoint, in
    `out` + ".training", when it is started again with the same titles and settings.
    """
    out = Path(out).resolve()
    clock, cpu = Clock(settings.minutes, on_progress), time.process_time()
    check_replaceable(out)
    course = (HeadlineCourse if settings.kind == "headline" else TitleCourse)(corpus, settings)
    learner = _open_learner(course, settings, clock)

    from rewriter.training.checkpoint import Checkpoint
    from rewriter.training.loop import fit
    from rewriter.training.team import join_team

    work = out.with_name(out.name + ".training")
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RewriterError(f"Cannot write to {out.parent}: {error.strerror}.") from error

    def go_on_reading() -> bool:
        clock.tick(f"Reading your {settings.kind}s")
        return clock.spent < opened + _READING_SHARE * clock.budget

    with join_team() as team:
        with tempfile.TemporaryFile(dir=work) as scratch:
            opened = clock.spent
            stages = course.read(learner, scratch, go_on_reading)
            checkpoint = Checkpoint(
                work / "checkpoint.safetensors", f"{FORMAT} {replace(settings, minutes=1)} {course.signature}"
            )
            reserve = min(0.04 * clock.budget, 15)
            position = fit(
                learner,
                stages,
                clock=clock,
                reserve=reserve,
                checkpoint=checkpoint,
                team=team,
                seed=settings.seed,
                most_examples=course.most_examples,
            )
        if team.leads:
            clock.tick("Saving the model")
            finished = work / "finished"
            shutil.rmtree(finished, ignore_errors=True)
            finished.mkdir()
            learner.save(finished)
            learned = course.facts(learner, clock)
            pretrained = "pretrained" in settings.steps and bool(settings.start)
            facts = {
                "kind": settings.kind,
                "backbone": settings.backbone,
                "steps": ["pretrained"] * pretrained + [stage.name for stage in stages],
                **learned,
                "examples": position.examples,
                "minutes": round(clock.spent / 60, 2),
                "cpu_seconds": round(time.process_time() - cpu),
                "device": team.device.type,
                "processes": team.size,
                "settings": asdict(settings) | {"pretrained": settings.start},
                "metrics": {"loss": round(position.loss, 4), **learned["metrics"]},
            }
            write_card(finished, facts)
            clock.tick("Finished", fraction=1.0)
            install(finished, out)
            shutil.rmtree(work)
        team.agree(0)  # The others wait here for the folder.
    return read_card(out)


def _open_learner(course: Course, settings: TrainSettings, clock: Clock) -> "Learner":
    """Importing torch and downloading can take long, so they run beside the progress reports."""
    downloading = False

    def build() -> "Learner":
        nonlocal downloading
        import torch

        from rewriter.pretrained import is_at_hand

        downloading = bool(settings.start) and not is_at_hand(settings.start)
        torch.manual_seed(settings.seed)
        return course.learner()

    clock.tick("Getting the language model ready")
    pool = ThreadPoolExecutor(1)
    future = pool.submit(build)
    pool.shutdown(wait=False)
    while wait([future], timeout=0.25).not_done:
        if downloading:
            clock.set(0)  # A slow line must not eat the time to train.
        clock.tick("Downloading the language model" if downloading else "Getting the language model ready")
    return future.result()
