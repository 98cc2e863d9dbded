"""The part of a training run that depends on the kind of text."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, BinaryIO

from rewriter.training.progress import Clock

if TYPE_CHECKING:
    from rewriter.training.learner import Learner
    from rewriter.training.loop import Stage


class Course(ABC):
    """Making one raises RewriterError if there is too little to learn from, and imports no torch."""

    signature: int
    """A checksum of what was read, by which a checkpoint knows its corpus."""
    most_examples: float = float("inf")
    """A run ends early once it has seen this many."""

    @abstractmethod
    def learner(self) -> "Learner": ...

    @abstractmethod
    def read(self, learner: "Learner", scratch: BinaryIO, go_on: Callable[[], bool]) -> list["Stage"]:
        """Read the corpus, for as long as `go_on` allows, and lay out the stages."""

    @abstractmethod
    def facts(self, learner: "Learner", clock: Clock) -> dict[str, Any]:
        """What the card says of the corpus and, under "metrics", of the finished model."""
