"""Which tokens follow which in a catalogue's titles. Counts hold the rare pairs that minutes of training cannot."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file, save_file

from rewriter.pointer.trigrams import Hashes, Trigrams

_FILE = "habits.safetensors"
_EDGE = " "
"""Stands before and after every title."""
_COMMON = 4
"""A word that fewer families have is known only by its shape."""
_WORD_WEIGHT = 0.3
_SHAPE_WEIGHT = 0.3


@dataclass(frozen=True, slots=True)
class Habits:
    common: Hashes
    """Sorted."""
    words: Trigrams
    shapes: Trigrams

    @classmethod
    def count(cls, titles: Iterable[tuple[int, str]]) -> "Habits":
        """Each title comes with the number of its family of variants, which together count as one."""
        marked = (
            (family, *_symbols(token)) for family, title in titles for token in (_EDGE, _EDGE, *title.split(), _EDGE)
        )
        families, words, shapes = np.fromiter(marked, (np.int64, 3)).T
        distinct = words[np.unique(words + families, return_index=True)[1]]
        known, counts = np.unique(distinct, return_counts=True)
        common = np.union1d(known[counts >= _COMMON], _symbols(_EDGE)[:1])
        edges = words == _symbols(_EDGE)[0]
        ends = 1 + np.flatnonzero(~(edges[:-1] & edges[1:]))  # The tokens and the closing edges.
        runs = ends[:, None] + np.arange(-2, 1)
        words = _or_shapes(words, shapes, common)
        return cls(common, Trigrams.of(words[runs], families[ends]), Trigrams.of(shapes[runs], families[ends]))

    def scores(self, tokens: list[str]) -> NDArray[np.float32]:
        """[a, b, c] is what c scores after a and b, where 0 is the title's edge and the tokens count from 1."""
        words, shapes = np.array([_symbols(token) for token in (_EDGE, *tokens)]).T
        scores = _WORD_WEIGHT * np.log(self.words.chances(_or_shapes(words, shapes, self.common)))
        scores += _SHAPE_WEIGHT * np.log(self.shapes.chances(shapes))
        # Every order holds every token, so this moves none ahead. It stops a beam from putting off the rare ones.
        return scores - scores.max((0, 1))

    def save(self, folder: Path) -> None:
        arrays = {"common": self.common}
        for name, model in (("words", self.words), ("shapes", self.shapes)):
            arrays |= {f"{name}.{part}": array for part, array in model._asdict().items()}
        save_file(arrays, folder / _FILE)

    @classmethod
    def load(cls, folder: Path) -> "Habits | None":
        """A folder of format 1 has none."""
        if not (folder / _FILE).exists():
            return None
        arrays = load_file(folder / _FILE)
        models = (Trigrams(*(arrays[f"{name}.{part}"] for part in Trigrams._fields)) for name in ("words", "shapes"))
        return cls(arrays["common"], *models)


def _or_shapes(words: Hashes, shapes: Hashes, common: Hashes) -> Hashes:
    return np.where(common[common.searchsorted(words).clip(max=len(common) - 1)] == words, words, shapes)


@lru_cache(maxsize=20_000)
def _symbols(token: str) -> tuple[int, int]:
    """The hashes of a token's word and its shape: "DZ-220b," is "dz-0b," and "A-0a,". Saved counts depend on these."""
    word = re.sub(r"\d+", "0", token)
    kinds = "".join("A" if letter.isupper() else "a" if letter.isalpha() else letter for letter in word)
    return _hash(word.lower()), _hash("\n" + re.sub(r"(.)\1+", r"\1", kinds))


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)
