"""The default generator: the network reads each title, rules propose orders of its phrases, and a scorer picks."""

from collections.abc import Sequence
from pathlib import Path

import torch

from rewriter.generator import Generator
from rewriter.hardware import Batcher, has_bf16, pick_device
from rewriter.ordering import choice
from rewriter.ordering.reading import Labels, Reading, read
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.beam import search, twins
from rewriter.pointer.network import PointerNetwork
from rewriter.pointer.pieces import Encoded
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

_BEAMS = 4
_WINDOW = 4096


class PointerGenerator(Generator):
    def __init__(self, network: PointerNetwork, scorer: Scorer, version: str, device: torch.device) -> None:
        self.network = network.to(device, torch.bfloat16 if has_bf16(device) else torch.float32).eval()
        self.scorer = scorer
        self.version = version
        self.device = str(device)
        self._batcher = Batcher(2048 if device.type == "cuda" else 64)

    @classmethod
    def load(cls, folder: Path, version: str, device: str | None) -> "PointerGenerator":
        return cls(PointerNetwork.load(folder), Scorer.load(folder), f"{version}-{choice.VERSION}", pick_device(device))

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        rewrites = []
        for start in range(0, len(products), _WINDOW):
            window = products[start : start + _WINDOW]
            for product, reading in zip(window, self.read(window), strict=True):
                if isinstance(reading, str):
                    rewrites.append(Rewrite(product.title, reason=reading))
                else:
                    rewrites.append(choice.choose(product.title, reading, self.scorer))
        return rewrites

    def read(self, products: Sequence[Product]) -> list[Reading | str]:
        """What the model makes of each title, or why it cannot be reordered."""
        obstacles = {product.title: obstacle(product.title) for product in products}
        titles = [title for title, reason in obstacles.items() if not reason]
        labels = dict(zip(titles, self.label(titles), strict=True))
        return [obstacles[product.title] or read(product, labels[product.title]) for product in products]

    def label(self, titles: Sequence[str]) -> list[Labels]:
        encoded = self.network.pieces.encode([title.split() for title in titles])
        return self._batcher.map(self._label, encoded, lambda title: len(title[0]))

    def recover(self, titles: Sequence[str]) -> list[str]:
        usable = [title for title in titles if not obstacle(title)]
        recovered = dict(
            zip(usable, self._batcher.map(self._recover, usable, lambda title: title.count(" ")), strict=True)
        )
        return [recovered.get(title, title) for title in titles]

    @torch.inference_mode()
    def _label(self, titles: list[Encoded]) -> list[Labels]:
        tags = self.network.tag(self.network.encode(self.network.pieces.batch(titles, self.network.device)))
        sure, roles = tags.roles.softmax(2).max(2)
        columns = (roles, sure, tags.opens.sigmoid(), tags.heads.sigmoid())
        return [Labels(*title) for title in zip(*(column.tolist() for column in columns), strict=True)]

    @torch.inference_mode()
    def _recover(self, titles: list[str]) -> list[str]:
        network, split = self.network, [title.split() for title in titles]
        batch = network.pieces.batch(network.pieces.encode(split), network.device)
        memory = network.remember(network.encode(batch), batch.lengths)
        orders = search(network, memory, twins(split, batch.width, network.device), _BEAMS).tolist()
        return [
            " ".join(tokens[at] for at in order[: len(tokens)]) for tokens, order in zip(split, orders, strict=True)
        ]
