"""The default generator: the network reads each title, rules propose orders of its phrases, and a scorer picks."""

import multiprocessing
import os
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from pathlib import Path

import torch

from rewriter.generator import Generator
from rewriter.hardware import Batcher, has_bf16, pick_device
from rewriter.ordering import choice
from rewriter.ordering.reading import Labels
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.beam import search, twins
from rewriter.pointer.network import PointerNetwork
from rewriter.pointer.pieces import Encoded
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

_BEAMS = 4
_WINDOW = 2048
"""Titles are sorted by length within a window, which bounds the memory that a call of any size needs."""


class PointerGenerator(Generator):
    def __init__(self, network: PointerNetwork, scorer: Scorer, version: str, device: torch.device) -> None:
        self.network = network.to(device, torch.bfloat16 if has_bf16(device) else torch.float32).eval()
        self.network.gru.float()
        self.scorer = scorer
        self.version = version
        self.device = str(device)
        on_gpu = device.type == "cuda"
        self._batcher = Batcher(1024 if on_gpu else 64)
        self.workers = min(12, len(os.sched_getaffinity(0)) - 1) if on_gpu and sys.platform == "linux" else 0
        """Processes that choose orders during a large call. A GPU labels titles faster than one core can choose."""

    @classmethod
    def load(cls, folder: Path, version: str, device: str | None) -> "PointerGenerator":
        return cls(PointerNetwork.load(folder), Scorer.load(folder), f"{version}-{choice.VERSION}", pick_device(device))

    def label(self, products: Iterable[Product]) -> dict[str, Labels]:
        """What the network makes of each distinct title that can be reordered."""
        titles = [title for title in dict.fromkeys(product.title for product in products) if not obstacle(title)]
        encoded = self.network.pieces.encode([title.split() for title in titles])
        return dict(zip(titles, self._batcher.map(self._label, encoded, lambda title: len(title[0])), strict=True))

    def recover(self, titles: Sequence[str]) -> list[str]:
        usable = [title for title in titles if not obstacle(title)]
        orders = self._batcher.map(self._recover, usable, lambda title: title.count(" "))
        recovered = dict(zip(usable, orders, strict=True))
        return [recovered.get(title, title) for title in titles]

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        windows = [products[start : start + _WINDOW] for start in range(0, len(products), _WINDOW)]
        if self.workers < 2 or len(windows) < 4:
            return list(chain.from_iterable(choice.choose_all(part, self.label(part), self.scorer) for part in windows))
        # Forked, as torch's data loaders are: the children never touch CUDA, and the caller's script is not run again.
        with ProcessPoolExecutor(self.workers, multiprocessing.get_context("fork")) as pool:
            chosen = [pool.submit(choice.choose_all, part, self.label(part), self.scorer) for part in windows]
            return list(chain.from_iterable(future.result() for future in chosen))

    @torch.inference_mode()
    def _label(self, titles: list[Encoded]) -> list[Labels]:
        tags = self.network.tag(self.network.encode(self.network.pieces.batch(titles, self.network.device)))
        sure, roles = tags.roles.softmax(2).max(2)
        columns = (roles, sure, tags.opens.sigmoid(), tags.heads.sigmoid(), tags.core.sigmoid())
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
