"""Votes as parallel arrays, the input of every statistic."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

SCORES = {"good": 1, "same": 0, "bad": -1}
LABELS = {score: label for label, score in SCORES.items()}

Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Votes:
    """One entry a vote. Pairs, clusters and raters are numbered from 0, and a number may go unused.

    A cluster is a variant group, or a lone pair. Clusters are numbered in the study's random rank order.
    """

    pair: Integers
    cluster: Integers
    rater: Integers
    score: Integers

    def __len__(self) -> int:
        return len(self.score)

    def where(self, keep: Mask | Integers) -> Self:
        if keep.dtype == bool and keep.all():
            return self
        return type(self)(self.pair[keep], self.cluster[keep], self.rater[keep], self.score[keep])


@dataclass(frozen=True)
class Sample:
    """One entry for every pair drawn, voted on or not."""

    cluster: Integers
    changed: Mask

    def where(self, keep: Mask) -> Self:
        return type(self)(self.cluster[keep], self.changed[keep])


def totals_by(group: Integers, values: ArrayLike) -> tuple[Floats, Floats]:
    """The sum and the number of values in each group that has any, in the order of the groups' numbers."""
    sizes = np.bincount(group).astype(np.float64)
    totals = np.bincount(group, weights=np.asarray(values, dtype=np.float64)).astype(np.float64)
    return totals[sizes > 0], sizes[sizes > 0]


def label_counts(group: Integers, score: Integers, groups: int = 0) -> Integers:
    """Bad, Same and Good votes for each group number: shape (groups, 3)."""
    groups = max(groups, int(group.max(initial=-1)) + 1)
    return np.bincount(group * 3 + score + 1, minlength=groups * 3).reshape(groups, 3)


def distinct(numbers: Integers) -> int:
    return int(np.count_nonzero(np.bincount(numbers)))


def in_order_of_appearance(keys: ArrayLike) -> Integers:
    """Number the distinct keys 0, 1, 2... in the order in which each first occurs."""
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]
