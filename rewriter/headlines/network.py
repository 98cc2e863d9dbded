"""What the training loop and the beam search need from a model that writes headlines."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from rewriter.generator import Generator
from rewriter.headlines.ad import Ad
from rewriter.headlines.text import is_word, tokens
from rewriter.product import Product
from rewriter.training.learner import Learner

Pieces = tuple[int, ...]

MOST_PIECES = 128
SEEN = "seen.json"


@dataclass(frozen=True, slots=True)
class Source:
    """An ad as the encoder reads it."""

    words: list[str]
    starts: list[int]
    """Where each word's first piece is."""
    pieces: list[int]


@dataclass(frozen=True, slots=True)
class Example:
    source: Source
    target: list[int]
    """Ends with the end piece."""
    taken: list[bool]
    """Whether each word of the source is in the headline. Empty in pre-training."""

    def __len__(self) -> int:
        return len(self.source.pieces)


class Decoder(ABC):
    """Some ads that have been encoded, and the beginnings of their headlines."""

    salience: Tensor | None = None
    """(ads, pieces): the chance that the word which starts here is in the headline, if the model can tell."""

    @abstractmethod
    def step(self, ads: Tensor, parents: Tensor, pieces: Tensor) -> Tensor:
        """(rows, options): the log-probability of each option of a row's ad.

        Row i is row `parents[i]` of the step before, followed by `pieces[i]`. Rows are sorted by ad. The first
        step has one row for each ad, and the start piece.
        """


class Network(Learner):
    steps = ("ads", "headlines")
    start: int
    end: int
    epochs: float
    """More passes over the same headlines than this only teach them by heart."""

    def __init__(self) -> None:
        super().__init__()
        self.seen: set[str] = set()
        """The fingerprints of the ads that it is trained on."""

    def save(self, folder: Path) -> None:
        (folder / SEEN).write_text(json.dumps(sorted(self.seen)), encoding="utf-8")

    @abstractmethod
    def spell(self, token: str) -> Pieces:
        """The same pieces in any letter case, and wherever the token stands."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether the vocabulary has this lower-case word whole, which shows that it is a real one."""

    @abstractmethod
    def surprise(self, batch: Sequence[Example]) -> Tensor:
        """The targets' negative log-likelihood, summed, over the whole vocabulary."""

    @abstractmethod
    def decoder(self, sources: Sequence[Source], options: Tensor) -> Decoder:
        """`options` is (ads, options): the only pieces that will be asked about, padded with -1."""

    def unglue(self, name: str) -> list[str]:
        """The words in a name such as "gardentools", if the model can tell."""
        return [name]

    def source(self, ad: Ad) -> Source:
        def names(texts: Sequence[str]) -> list[str]:
            return [word for text in texts for token in tokens(text) for word in self.unglue(token)]

        words = ["site", ":", *tokens(ad.brand), *names(ad.site)[:12], "topic", ":", *names(ad.path)[:12]]
        words += [*tokens(", ".join(ad.keywords[:4])), "ad", ":"]
        for passage in (*ad.descriptions, *ad.page):
            words += tokens(passage)
            words += ["."] * is_word(words[-1])
        starts: list[int] = []
        pieces: list[int] = []
        for word in words:
            if len(pieces) + len(spelled := self.spell(word)) >= MOST_PIECES:
                break
            starts.append(len(pieces))
            pieces += spelled
        return Source(words[: len(starts)], starts, [*pieces, self.end])

    def example(self, ad: Ad, headline: str) -> Example:
        source, words = self.source(ad), tokens(headline)
        target = [piece for word in words for piece in self.spell(word)][: MOST_PIECES - 1]
        written = {word.lower() for word in words}
        return Example(source, [*target, self.end], [word.lower() in written for word in source.words])

    def examples(self, step: str, products: Iterator[Product], titles: int, random: Random) -> Iterator[Example]:
        """Each product's title is the one headline to learn."""
        return (self.example(Ad.read(product), product.title) for product in products)

    def generator(self) -> Generator:
        from rewriter.headlines.writer import ModelWriter

        return ModelWriter(self, "unsaved", self.device)

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def padded(self, rows: Sequence[Sequence[int]], value: int) -> Tensor:
        longest = max(map(len, rows))
        return torch.tensor([[*row, *[value] * (longest - len(row))] for row in rows], device=self.device)
