"""The title paper's training steps, and its three accuracies."""

from collections.abc import Callable, Iterable
from random import Random
from typing import TYPE_CHECKING, Any, BinaryIO

from rewriter.evaluation import LEVELS, recovery
from rewriter.generator import Generator
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.corpus import Corpus, check_enough
from rewriter.training.course import Course
from rewriter.training.progress import Clock

if TYPE_CHECKING:
    from rewriter.training.learner import Learner
    from rewriter.training.loop import Stage

# What the person waiting is told of each step, and its share of the time.
_STEPS = {
    "keywords": ("Learning to write titles from keywords", 0.2),
    "shuffled": ("Learning from all your titles", 0.77),
    "best": ("Fine-tuning on your best titles", 0.03),
}


class TitleCourse(Course):
    def __init__(self, corpus: Callable[[], Iterable[Product]], settings: TrainSettings) -> None:
        check_enough(corpus())
        self._corpus, self._settings = corpus, settings
        self.most_examples = settings.examples or self.most_examples

    def learner(self) -> "Learner":
        from rewriter.language.learner import LanguageLearner
        from rewriter.pointer.learner import PointerLearner

        return (PointerLearner if self._settings.backbone == "pointer" else LanguageLearner)(self._settings)

    def read(self, learner: "Learner", scratch: BinaryIO, go_on: Callable[[], bool]) -> list["Stage"]:
        self._titles = Corpus(self._corpus(), scratch, self._settings, go_on)
        self.signature = self._titles.signature
        rows = self._titles.everything if "shuffled" in self._settings.steps else self._titles.best
        learner.survey(self._titles.sample(rows, tick=go_on))
        return _stages(learner, self._titles, self._settings)

    def facts(self, learner: "Learner", clock: Clock) -> dict[str, Any]:
        return {
            "titles": len(self._titles),
            "read_all_titles": self._titles.complete,
            "best_titles": {"count": len(self._titles.best), "chosen_by": self._titles.chosen_by},
            "metrics": _accuracy(learner.generator(), self._titles.held_out, clock),
        }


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
