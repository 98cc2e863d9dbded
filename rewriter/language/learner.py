"""Trains a language model on (keywords, title) and (shuffled title, title) pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from torch import Tensor

from rewriter.errors import RewriterError
from rewriter.language.constraint import Pieces
from rewriter.language.generator import MOST_PIECES, LanguageGenerator
from rewriter.language.keywords import keywords
from rewriter.language.model import LanguageModel, joined
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.shuffles import shuffled_title
from rewriter.training.learner import Learner


@dataclass(frozen=True, slots=True)
class Pair:
    source: Pieces
    target: Pieces

    def __len__(self) -> int:
        return len(self.source) + len(self.target)


class LanguageLearner(Learner):
    batch_size = 16
    steps = ("keywords", "shuffled", "best")

    def __init__(self, settings: TrainSettings) -> None:
        super().__init__()
        self.settings = settings
        causal, weights = settings.backbone == "gpt2", "pretrained" in settings.steps
        self.language = LanguageModel(settings.start, causal=causal, weights=weights)
        streams = getattr(self.language.model.config, "ngram", None)
        if streams and len(settings.alphas) > streams:
            raise RewriterError(f"{settings.start} predicts {streams} words at once, so it takes {streams} alphas.")

    def examples(self, step: str, products: Iterator[Product], titles: int, random: Random) -> Iterator[Pair]:
        for product in products:
            if step == "keywords":
                source = " ".join(keywords(product, random))
            else:
                source = shuffled_title(product, self.settings.shuffle, random)
            yield Pair(*(joined(self.language.pieces(text.split()))[:MOST_PIECES] for text in (source, product.title)))

    def forward(self, batch: list[Pair]) -> Tensor:
        """Eq. 1. A model with one stream has only its first term."""
        streams = self.language.surprise([pair.source for pair in batch], [pair.target for pair in batch]).sum(0)
        alphas = streams.new_tensor(self.settings.alphas[: len(streams)])
        return (alphas * streams[: len(alphas)]).sum() / sum(len(pair.target) + 1 for pair in batch)

    def parameter_groups(self) -> list[dict[str, Any]]:
        fresh = "pretrained" not in self.settings.steps or self.settings.backbone == "t5"  # T5 wants large steps.
        return [{"params": list(self.parameters()), "lr": 7e-4 if fresh else 1e-4}]

    def save(self, folder: Path) -> None:
        self.language.save(folder)

    def generator(self) -> LanguageGenerator:
        return LanguageGenerator(self.language, "unsaved", self.language.model.device)
