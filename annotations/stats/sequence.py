"""A confidence sequence for GSB: intervals that all hold at once, so that looking at an open study is harmless.

For each candidate mean, a gambler bets cluster by cluster that the truth is higher. If it is not, the chance that the
capital ever grows 50-fold is at most 2% (Ville's inequality), and the same holds for betting on lower.
"""

from dataclasses import dataclass

import numpy as np

from annotations.stats.intervals import ANYTHING, Interval
from annotations.stats.votes import Floats, Integers, Votes, totals_by

# The capital is split between fixed stakes. Bold ones settle large differences early; timid ones settle small ones.
STAKES = np.array([0.8, 0.55, 0.35, 0.2, 0.1, 0.05, 0.02, 0.006])
CAPITAL = np.array([0.05, 0.2, 0.42, 0.15, 0.08, 0.05, 0.03, 0.02])
# 4% for the two sides. The fifth point is kept for later votes on a pair, which revise a value already bet on.
THRESHOLD = 50
LOOKS = 80  # the points at which it is worked out


@dataclass(frozen=True)
class Sequence:
    """The running mean and interval after each of a growing number of clusters."""

    clusters: Integers
    mean: Floats
    low: Floats
    high: Floats

    @property
    def interval(self) -> Interval:
        # Only the last counts. Intersecting them all would give each revision of the early values a fresh chance to
        # cross, which doubles the false verdicts.
        return Interval(float(self.low[-1]), float(self.high[-1])) if len(self.low) else ANYTHING


def confidence_sequence(votes: Votes) -> Sequence:
    """Takes one value per cluster, its mean score, in rank order. The order of arrival plays no part."""
    totals, sizes = totals_by(votes.cluster, votes.score)
    looks = np.unique(np.ceil(np.arange(1, LOOKS + 1) * len(sizes) / LOOKS).astype(np.int64))
    looks = looks[looks > 0]
    values, kind = np.unique(totals / sizes, return_inverse=True)
    # With fixed stakes the capital depends only on how often each value has occurred.
    counts = np.zeros((len(looks), len(values)))  # (look, value)
    np.add.at(counts, (np.searchsorted(looks, np.arange(len(sizes)), side="right"), kind), 1)
    counts = counts.cumsum(axis=0)
    return Sequence(looks, counts @ values / looks, _lower_bounds(values, counts), -_lower_bounds(-values, counts))


def _lower_bounds(values: Floats, counts: Floats) -> Floats:
    low, high = np.full(len(counts), -1.0), np.full(len(counts), 1.0)
    for _ in range(18):
        mean = (low + high) / 2
        payout = (1 + values)[None, :, None] / (1 + mean)[:, None, None]  # (look, value, 1)
        growth = np.einsum("lv,lvs->ls", counts, np.log(1 - STAKES + STAKES * payout))  # (look, stake)
        ruled_out = np.exp(np.minimum(growth, 50)) @ CAPITAL >= THRESHOLD
        low, high = np.where(ruled_out, mean, low), np.where(ruled_out, high, mean)
    return low
