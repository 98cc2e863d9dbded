"""What the training loop needs from a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sized
from pathlib import Path
from random import Random
from typing import Any

from torch import Tensor, nn

from rewriter.generator import Generator
from rewriter.product import Product


class Learner(nn.Module, ABC):
    batch_size: int
    steps: tuple[str, ...]
    """The training steps that this model can take."""

    def survey(self, titles: Iterable[tuple[int, str]]) -> None:
        """A look through the titles, each with the number of its family, before the first step. Most need none."""

    @abstractmethod
    def examples(self, step: str, products: Iterator[Product], titles: int, random: Random) -> Iterator[Sized]:
        """One step's examples from a corpus of `titles` titles. Those of similar length are batched together."""

    @abstractmethod
    def forward(self, batch: list[Any]) -> Tensor:
        """The loss on these examples."""

    @abstractmethod
    def parameter_groups(self) -> list[dict[str, Any]]:
        """The weights to train, each group with its peak "lr"."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write all that is needed to load the model without a download."""

    @abstractmethod
    def generator(self) -> Generator:
        """The model as it will be used. Training cannot go on after this."""
