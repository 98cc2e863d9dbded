"""A trigram model with interpolated Kneser-Ney smoothing, over symbols that are 64-bit hashes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]

_DISCOUNT = 0.8
_UNSEEN = 1e-5
_MIXER = np.int64(0x2545F4914F6CDD1D)


class Trigrams(NamedTuple):
    grams: Hashes
    """Sorted. Every run of one to three symbols that was seen."""
    shares: NDArray[np.float32]
    """The discounted probability of each run's last symbol after the others."""
    contexts: Hashes
    """Sorted. Every run of up to two symbols that something followed."""
    leftovers: NDArray[np.float32]
    """The probability that each context leaves to the next shorter one."""

    @classmethod
    def of(cls, runs: Hashes, groups: Hashes) -> "Trigrams":
        """`runs` is (n, 3). A run counts once for each group that has it."""
        runs = runs[np.unique(_hashed(np.c_[groups, runs]), return_index=True)[1]]
        grams, shares, contexts, leftovers = [], [], [], []
        for _ in range(3):
            gram, first, counts = np.unique(_hashed(runs), return_index=True, return_counts=True)
            runs = runs[first]
            context, member, kinds = np.unique(_hashed(runs[:, :-1]), return_inverse=True, return_counts=True)
            totals = np.bincount(member, counts)
            grams.append(gram)
            shares.append((counts - _DISCOUNT) / totals[member])
            contexts.append(context)
            leftovers.append(_DISCOUNT * kinds / totals)
            runs = runs[:, 1:]  # A shorter run counts once for each symbol that it came after.
        return cls(*_table(grams, shares), *_table(contexts, leftovers))

    def chances(self, symbols: Hashes) -> NDArray[np.float32]:
        """[a, b, c] is the probability of symbols[c] after symbols[a] and symbols[b]."""
        chances = np.full(1, _UNSEEN, np.float32)
        context = np.zeros(1, np.int64)
        for _ in range(3):
            gram = context * _MIXER + symbols
            leftover = _look_up(self.contexts, self.leftovers, context, 1)
            chances = _look_up(self.grams, self.shares, gram, 0) + leftover * chances
            context = gram[..., None]
        return chances


def _hashed(runs: Hashes) -> Hashes:
    hashes = np.zeros(len(runs), np.int64)
    for column in runs.T:
        hashes = hashes * _MIXER + column
    return hashes


def _table(keys: list[Hashes], values: list[NDArray[np.float64]]) -> tuple[Hashes, NDArray[np.float32]]:
    joined, first = np.unique(np.concatenate(keys), return_index=True)
    return joined, np.concatenate(values)[first].astype(np.float32)


def _look_up(keys: Hashes, values: NDArray[np.float32], wanted: Hashes, default: float) -> NDArray[np.float32]:
    places = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], np.float32(default))
