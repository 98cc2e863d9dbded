"""The plain Python before and after the network in a rewrite, and the processes that share it to keep a GPU fed."""

import gc
import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rewriter.ordering import choice
from rewriter.ordering.labels import Labels
from rewriter.ordering.scorer import Scorer
from rewriter.pointer.pieces import Pieces, Table
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

Readings = NDArray[np.float32]
"""(titles, columns of Labels, tokens)."""


@dataclass(frozen=True, slots=True)
class Window:
    """Products whose titles go through the network together."""

    products: list[Product]

    def table(self, pieces: Pieces) -> Table:
        return pieces.table(pieces.encode([title.split() for title in self._titles()]))

    def labels(self, readings: Readings) -> dict[str, Labels]:
        labels = {}
        for title, reading in zip(self._titles(), readings, strict=True):
            roles, *chances = reading[:, : len(title.split())].tolist()
            labels[title] = Labels(list(map(int, roles)), *chances)
        return labels

    def choose(self, readings: Readings, scorer: Scorer) -> list[Rewrite]:
        return choice.choose_all(self.products, self.labels(readings), scorer)

    def _titles(self) -> list[str]:
        return [title for title in dict.fromkeys(product.title for product in self.products) if not obstacle(title)]


def rewrite_in_workers(
    windows: list[Window], pieces: Pieces, read: Callable[[Table], Readings], scorer: Scorer, workers: int
) -> list[Rewrite]:
    """Only `read` runs in this process, and only arrays and finished rewrites travel."""
    # Forked, as torch's data loaders are: the children never touch CUDA, and the caller's script is not run again.
    fork = multiprocessing.get_context("fork")
    with ProcessPoolExecutor(min(workers, len(windows)), fork, _Worker.start, (windows, pieces, scorer)) as pool:
        tables = pool.map(_Worker.table, range(len(windows)))
        chosen = [pool.submit(_Worker.choose, number, read(table)) for number, table in enumerate(tables)]
        return [rewrite for future in chosen for rewrite in future.result()]


class _Worker:
    """What a forked process inherits, and the tasks that it takes by a window's number."""

    windows: list[Window]
    pieces: Pieces
    scorer: Scorer

    @classmethod
    def start(cls, windows: list[Window], pieces: Pieces, scorer: Scorer) -> None:
        gc.freeze()  # A collection would write to, and so copy, every page of the parent's objects.
        gc.set_threshold(100_000)
        cls.windows, cls.pieces, cls.scorer = windows, pieces, scorer

    @classmethod
    def table(cls, number: int) -> Table:
        return cls.windows[number].table(cls.pieces)

    @classmethod
    def choose(cls, number: int, readings: Readings) -> list[Rewrite]:
        return cls.windows[number].choose(readings, cls.scorer)
