"""The titles to train on, read once into a scratch file and streamed from there in random order."""

import json
import zlib
from array import array
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from random import Random
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from rewriter.errors import RewriterError
from rewriter.product import Product
from rewriter.settings import TrainSettings
from rewriter.training.quality import SIGNALS, best_titles, quality_score, signals
from rewriter.words import obstacle

MIN_TITLES = 10
_HELD_OUT = 300
_FAMILY_CAP = 2
_MOST_SAMPLED = 300_000
_ATTRIBUTE_CHARACTERS = 40


def check_enough(products: Iterable[Product]) -> None:
    found = len(list(islice((product for product in products if not obstacle(product.title)), MIN_TITLES)))
    if found < MIN_TITLES:
        raise RewriterError(f"Training needs at least {MIN_TITLES} titles of two words or more, and found {found}.")


class Corpus:
    """Memory holds about 40 bytes a title, whatever its length."""

    def __init__(
        self, products: Iterable[Product], scratch: BinaryIO, settings: TrainSettings, go_on: Callable[[], bool]
    ) -> None:
        """Reads until the products end or `go_on`, asked every thousand titles, says no."""
        self._scratch = scratch
        self._offsets = array("q")
        self.complete = True
        self.signature = 0
        """A checksum of the first titles, by which a checkpoint knows its corpus."""
        families, measures, wanted = array("I"), array("f"), array("b")
        for product in products:
            if obstacle(product.title):
                continue
            line = self._store(product)
            if len(self._offsets) <= 1000:
                self.signature = zlib.crc32(line, self.signature)
            families.append(_family(product.title))
            measures.extend([quality_score(product), *signals(product.attributes)])
            wanted.append(in_category(product, settings.category))
            if len(self._offsets) % 1000 == 0 and not go_on():
                self.complete = False
                break
        _, family, sizes = np.unique(families, return_inverse=True, return_counts=True)
        # Variants of one product would teach its title by heart, so an epoch takes only a few of each family.
        self._chance = _FAMILY_CAP / sizes[family]
        held = _hold_out(family, sizes, settings.seed)
        self.held_out = [self[row] for row in np.flatnonzero(held).tolist()]
        self.everything = np.flatnonzero(~held)
        pool = np.flatnonzero(~held & np.array(wanted, dtype=bool))
        if settings.category and len(pool) < MIN_TITLES:
            raise RewriterError(f'Training needs {MIN_TITLES} titles in "{settings.category}", and found {len(pool)}.')
        best, self.chosen_by = best_titles(np.reshape(measures, (-1, 1 + len(SIGNALS)))[pool], 50, settings.seed)
        self.best = pool[best]

    def __len__(self) -> int:
        return len(self._offsets)

    def __getitem__(self, row: int) -> Product:
        self._scratch.seek(self._offsets[row])
        title, brand, category, attributes = json.loads(self._scratch.readline())
        return Product(title, brand, category, attributes=attributes)

    def stream(self, rows: NDArray[np.intp], random: Random) -> Iterator[Product]:
        """These rows without end, in a new order each epoch."""
        draw = np.random.default_rng(random.getrandbits(64))
        while True:
            for row in draw.permutation(rows[draw.random(len(rows)) < self._chance[rows]]):
                yield self[row]

    def sample(self, rows: NDArray[np.intp], tick: Callable[[], object]) -> Iterator[tuple[int, str]]:
        """The titles of these rows, or an even sample of very many, each with the number of its family."""
        for number, row in enumerate(rows[:: len(rows) // _MOST_SAMPLED + 1], 1):
            if number % 1000 == 0:
                tick()
            title = self[row].title
            yield _family(title), title

    def _store(self, product: Product) -> bytes:
        short = {name: value for name, value in product.attributes.items() if 0 < len(value) <= _ATTRIBUTE_CHARACTERS}
        line = json.dumps([product.title, product.brand, product.category, short]).encode() + b"\n"
        self._offsets.append(self._scratch.tell())
        self._scratch.write(line)
        return line


def in_category(product: Product, category: str) -> bool:
    """Whether the category, one level or several, is part of the product's path. No category takes every product."""

    def path(text: str) -> str:
        return ">" + ">".join(level.strip() for level in text.casefold().split(">")) + ">"

    return not category or path(category) in path(product.category)


def _family(title: str) -> int:
    """Titles with the same first three alphabetic words are taken to be variants."""
    words = [word for word in title.lower().split() if word.isalpha()]
    return zlib.crc32(" ".join(words[:3] or [title]).encode(errors="replace"))


def _hold_out(family: NDArray[np.intp], sizes: NDArray[np.intp], seed: int) -> NDArray[np.bool_]:
    """Whole families, a twentieth of the titles at most, kept for the final metrics."""
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= _FAMILY_CAP))
    return np.isin(family, order[np.cumsum(sizes[order]) <= min(_HELD_OUT, len(family) // 20)])
