"""The default generator: the network reads each title, rules propose orders of its phrases, and a scorer picks."""

import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch

from rewriter.generator import Generator
from rewriter.hardware import Batcher, for_inference, pick_device
from rewriter.ordering import choice
from rewriter.ordering.labels import Labels
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.beam import search, twins
from rewriter.pointer.habits import Habits
from rewriter.pointer.network import PointerNetwork
from rewriter.pointer.pieces import Batch, Table, most_tokens
from rewriter.pointer.windows import Readings, Window, rewrite_in_workers
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

_BEAMS = 16
_MOST_WORKERS = 32
_WINDOW = 2048
"""Titles are sorted by length within a window, which bounds the memory that a call of any size needs."""


class PointerGenerator(Generator):
    def __init__(
        self, network: PointerNetwork, habits: Habits | None, scorer: Scorer, version: str, device: torch.device
    ) -> None:
        self.network = for_inference(network, device)
        self.network.gru.float()
        self.habits = habits
        self.scorer = scorer
        self.version = version
        self.device = str(device)
        on_gpu = device.type == "cuda"
        self._batcher = Batcher(1024 if on_gpu else 32)
        self._recovery_batcher = Batcher(256 if on_gpu else 32)
        self.workers = min(_MOST_WORKERS, len(os.sched_getaffinity(0))) if on_gpu and sys.platform == "linux" else 0
        """Processes that share a large call. A GPU labels titles far faster than one core can choose their orders."""

    @classmethod
    def load(cls, folder: Path, version: str, device: str | None) -> "PointerGenerator":
        network, habits = PointerNetwork.load(folder), Habits.load(folder)
        return cls(network, habits, Scorer.load(folder), f"{version}-{choice.VERSION}", pick_device(device))

    def label(self, products: Iterable[Product]) -> dict[str, Labels]:
        """What the network makes of each distinct title that can be reordered."""
        window = Window(list(products))
        return window.labels(self.read(window.table(self.network.pieces)))

    @torch.inference_mode()
    def read(self, table: Table) -> Readings:
        """The network's share of a rewrite."""
        network, width = self.network, most_tokens(table)

        def read_rows(rows: list[int]) -> list[Readings]:
            tags = network.tag(network.encode(Batch.of(table[rows], network.device)))
            sure, roles = tags.roles.softmax(2).max(2)
            columns = torch.stack([roles, sure, tags.opens.sigmoid(), tags.heads.sigmoid(), tags.core.sigmoid()], 1)
            return list(torch.nn.functional.pad(columns, (0, width - columns.shape[2])).cpu().numpy())

        sizes = np.count_nonzero(table[:, 1], axis=1).tolist()
        return np.array(self._batcher.map(read_rows, range(len(table)), sizes.__getitem__))

    def recover(self, titles: Sequence[str]) -> list[str]:
        usable = [title for title in titles if not obstacle(title)]
        orders = self._recovery_batcher.map(self._recover, usable, lambda title: title.count(" "))
        recovered = dict(zip(usable, orders, strict=True))
        return [recovered.get(title, title) for title in titles]

    def _rewrite(self, products: list[Product]) -> list[Rewrite]:
        shared = self.workers > 1 and len(products) > 3 * _WINDOW
        size = _WINDOW // 2 if shared else _WINDOW  # Small tasks let the workers finish together.
        windows = [Window(products[start : start + size]) for start in range(0, len(products), size)]
        if shared:
            return rewrite_in_workers(windows, self.network.pieces, self.read, self.scorer, self.workers)
        return [
            rewrite
            for window in windows
            for rewrite in window.choose(self.read(window.table(self.network.pieces)), self.scorer)
        ]

    @torch.inference_mode()
    def _recover(self, titles: list[str]) -> list[str]:
        network, split = self.network, [title.split() for title in titles]
        batch = network.pieces.batch(network.pieces.encode(split), network.device)
        memory = network.remember(network.encode(batch), batch.lengths)
        habits = np.zeros((len(split), *[batch.width + 1] * 3), np.float32)
        if self.habits:
            for scores, tokens in zip(habits, split, strict=True):
                size = len(tokens) + 1
                scores[:size, :size, :size] = self.habits.scores(tokens)
        same = twins(split, batch.width, network.device)
        orders = search(network, memory, same, torch.from_numpy(habits).to(network.device), _BEAMS).tolist()
        return [
            " ".join(tokens[at] for at in order[: len(tokens)]) for tokens, order in zip(split, orders, strict=True)
        ]
