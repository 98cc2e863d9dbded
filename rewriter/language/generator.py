"""The paper's generator: a language model's likeliest order of the title's own words."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch

from rewriter.bonds import bonds, loose_end
from rewriter.clues import Clues
from rewriter.folder import read_card
from rewriter.generator import Generator
from rewriter.hardware import Batcher, for_inference, pick_device
from rewriter.language.constraint import Pieces
from rewriter.language.model import LanguageModel, joined
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

MOST_PIECES = 200
_VERSION = 2
"""Raise it with any change, as to the bonds, that can change a rewrite."""
_BEAMS = 4
_CLEARLY_BETTER = 0.6


class LanguageGenerator(Generator):
    def __init__(self, language: LanguageModel, version: str, device: torch.device) -> None:
        self.language = for_inference(language, device)
        self.version = version
        self.device = str(device)
        self._batcher = Batcher(128 if device.type == "cuda" else 16)

    @classmethod
    def load(cls, folder: Path, version: str, device: str | None) -> "LanguageGenerator":
        language = LanguageModel(str(folder), causal=read_card(folder)["backbone"] == "gpt2")
        return cls(language, f"{version}-{_VERSION}", pick_device(device))

    def recover(self, titles: Sequence[str]) -> list[str]:
        usable = [title for title in titles if not self._obstacle(title)]
        recovered = dict(zip(usable, self._batcher.map(self._recover, usable, len), strict=True))
        return [recovered.get(title, title) for title in titles]

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        obstacles = [self._obstacle(product.title) or loose_end(product.title) for product in products]
        usable = [product for product, reason in zip(products, obstacles, strict=True) if not reason]
        rewrites = iter(self._batcher.map(self._reorder, usable, lambda product: len(product.title)))
        return [
            Rewrite(product.title, reason=reason) if reason else next(rewrites)
            for product, reason in zip(products, obstacles, strict=True)
        ]

    def _obstacle(self, title: str) -> str:
        if reason := obstacle(title):
            return reason
        return "Too long for this model" if len(joined(self.language.pieces(title.split()))) > MOST_PIECES else ""

    @torch.inference_mode()
    def _recover(self, titles: list[str]) -> list[str]:
        split = [title.split() for title in titles]
        orders = self.language.reorder([self.language.pieces(tokens) for tokens in split], _BEAMS)
        return [" ".join(tokens[index] for index in order) for tokens, order in zip(split, orders, strict=True)]

    @torch.inference_mode()
    def _reorder(self, products: list[Product]) -> list[Rewrite]:
        """Words that a bond holds together move as one unit. The confidence weighs the new order against the old."""
        clues = [Clues.read(product) for product in products]
        cuts = [[index for index, bound in enumerate(bonds(found)) if not bound] for found in clues]
        units: list[list[Pieces]] = []
        for product, found, starts in zip(products, clues, cuts, strict=True):
            pieces = self.language.pieces(product.title.split())
            edges = [0, *(found.title.places[start] for start in starts[1:]), len(pieces)]
            units.append([joined(pieces[start:stop]) for start, stop in pairwise(edges)])
        orders = self.language.reorder(units, _BEAMS)
        sources = [joined(title) for title in units]
        targets = [joined([title[unit] for unit in order]) for title, order in zip(units, orders, strict=True)]
        gains = self.language.surprise(sources, sources) - self.language.surprise(sources, targets)
        rewrites = []
        for product, found, starts, order, chance in zip(
            products, clues, cuts, orders, gains[:, 0].sigmoid().tolist(), strict=True
        ):
            spans = list(pairwise([*starts, len(found.title)]))
            if chance < _CLEARLY_BETTER:
                rewrites.append(Rewrite(product.title, reason="No order is clearly better"))
            else:
                text = found.title.arrange([spans[unit] for unit in order])
                rewrites.append(Rewrite(text, round(chance, 3), "The model finds this order likelier"))
        return rewrites
