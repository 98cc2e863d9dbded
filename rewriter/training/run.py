"""One training run from start to finish: open the model, read the titles, take the paper's steps, write the folder."""

import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import asdict, replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Any

from rewriter.errors import RewriterError
from rewriter.evaluation import LEVELS, recovery
from rewriter.folder import check_replaceable, install, read_card, write_card
from rewriter.generator import Generator
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.corpus import Corpus, check_enough
from rewriter.training.progress import Clock, Progress

if TYPE_CHECKING:
    from rewriter.training.learner import Learner
    from rewriter.training.loop import Stage

# What the person waiting is told of each step, and its share of the time.
_STEPS = {
    "keywords": ("Learning to write titles from keywords", 0.2),
    "shuffled": ("Learning from all your titles", 0.77),
    "best": ("Fine-tuning on your best titles", 0.03),
}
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
    check_enough(corpus())
    learner = _open_learner(settings, clock)

    from rewriter.training.checkpoint import Checkpoint
    from rewriter.training.loop import fit
    from rewriter.training.team import join_team

    work = out.with_name(out.name + ".training")
    try:
        work.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise RewriterError(f"Cannot write to {out.parent}: {error.strerror}.") from error

    def go_on_reading() -> bool:
        clock.tick("Reading your titles")
        return clock.spent < opened + _READING_SHARE * clock.budget

    with join_team() as team:
        with tempfile.TemporaryFile(dir=work) as scratch:
            opened = clock.spent
            titles = Corpus(corpus(), scratch, settings, go_on_reading)
            stages = _stages(learner, titles, settings)
            checkpoint = Checkpoint(
                work / "checkpoint.safetensors", f"{replace(settings, minutes=1)} {titles.signature}"
            )
            reserve = min(0.04 * clock.budget, 15)
            position = fit(
                learner, stages, clock=clock, reserve=reserve, checkpoint=checkpoint, team=team, seed=settings.seed
            )
        if team.leads:
            clock.tick("Saving the model")
            finished = work / "finished"
            shutil.rmtree(finished, ignore_errors=True)
            finished.mkdir()
            learner.save(finished)
            accuracy = _accuracy(learner.generator(), titles.held_out, clock)
            facts = {
                "kind": "title",
                "backbone": settings.backbone,
                "steps": ["pretrained"] * ("pretrained" in settings.steps) + [stage.name for stage in stages],
                "titles": len(titles),
                "read_all_titles": titles.complete,
                "best_titles": {"count": len(titles.best), "chosen_by": titles.chosen_by},
                "examples": position.examples,
                "minutes": round(clock.spent / 60, 2),
                "cpu_seconds": round(time.process_time() - cpu),
                "device": team.device.type,
                "processes": team.size,
                "settings": asdict(settings) | {"pretrained": settings.start},
                "metrics": {"loss": round(position.loss, 4), **accuracy},
            }
            write_card(finished, facts)
            clock.tick("Finished", fraction=1.0)
            install(finished, out)
            shutil.rmtree(work)
        team.agree(0)  # The others wait here for the folder.
    return read_card(out)


def _open_learner(settings: TrainSettings, clock: Clock) -> "Learner":
    """Importing torch and downloading can take long, so they run beside the progress reports."""
    downloading = False

    def build() -> "Learner":
        nonlocal downloading
        import torch

        from rewriter.language.learner import LanguageLearner
        from rewriter.pointer.learner import PointerLearner
        from rewriter.pretrained import is_at_hand

        downloading = not is_at_hand(settings.start)
        torch.manual_seed(settings.seed)
        return PointerLearner(settings) if settings.backbone == "pointer" else LanguageLearner(settings)

    clock.tick("Getting the language model ready")
    pool = ThreadPoolExecutor(1)
    future = pool.submit(build)
    pool.shutdown(wait=False)
    while wait([future], timeout=0.25).not_done:
        if downloading:
            clock.set(0)  # A slow line must not eat the time to train.
        clock.tick("Downloading the language model" if downloading else "Getting the language model ready")
    return future.result()


def _stages(learner: "Learner", titles: Corpus, settings: TrainSettings) -> list["Stage"]:
    from rewriter.training.loop import Stage

    def stage(name: str) -> Stage:
        rows = titles.best if name == "best" else titles.everything
        label, share = _STEPS[name]
        # The last step is a light touch, unless it is what makes the model category-specific.
        share = 0.15 if name == "best" and settings.category else share
        return Stage(
            name, label, share, lambda random: learner.examples(name, titles.stream(rows, random), len(titles), random)
        )

    return [stage(name) for name in _STEPS if name in settings.steps and name in learner.steps]


def _accuracy(generator: Generator, held_out: list[Product], clock: Clock) -> dict[str, float]:
    """The paper's three accuracies, on as many held-out titles as the time left allows."""
    random, sums = Random(0), dict.fromkeys(LEVELS, 0.0)
    done, slowest = 0, 0.0
    while (batch := held_out[done : done + 10]) and clock.spent + 2 * slowest < clock.budget:
        clock.tick("Checking the model on titles that it has not seen")
        started = clock.spent
        for name, value in recovery(generator, batch, random).items():
            sums[name] += value
        done, slowest = done + len(batch), max(slowest, clock.spent - started)
    return {"held_out": done} | {name: round(100 * value / done, 2) for name, value in sums.items() if done}
