"""Fixed-sample intervals for a mean score when votes come in correlated clusters."""

import math
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from annotations.stats.votes import Floats, Integers, Mask, Votes, distinct, totals_by

ALPHA = 0.05
# Totals move in whole votes. Without this allowance, coverage dips below 94% when nearly every vote is Same.
CONTINUITY = 0.5


class Interval(NamedTuple):
    low: float
    high: float

    def including(self, *values: float) -> "Interval":
        return Interval(min(self.low, *values), max(self.high, *values))

    @property
    def verdict(self) -> str:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "unknown"


ANYTHING = Interval(-1.0, 1.0)


def score_interval(totals: Floats, sizes: Floats, alpha: float = ALPHA) -> Interval:
    """The interval for the mean of scores in [-1, 1], from each cluster's total and number of votes.

    It inverts a score test: each candidate mean is judged by the variance that the clusters would have if it were
    true. For independent yes-or-no votes that is Wilson's interval, and like it, it never has zero width.
    """
    if not len(sizes):
        return ANYTHING
    # Few clusters differ, so the search below costs the same for a hundred as for a million.
    span = 2 * int(sizes.max()) + 1
    kinds, counts = np.unique(sizes * span + totals + sizes, return_counts=True)
    sizes, totals = kinds // span, kinds % span - kinds // span
    critical = _critical_value(alpha, sizes, counts)
    return Interval(_lower_bound(totals, sizes, counts, critical), -_lower_bound(-totals, sizes, counts, critical))


def _critical_value(alpha: float, sizes: Floats, counts: Integers) -> float:
    """The normal quantile, raised towards Student's for the degrees of freedom that unequal clusters cost."""
    normal = NormalDist().inv_cdf(1 - alpha / 2)
    freedom = float(counts @ sizes**2) ** 2 / float(counts @ sizes**4)
    return normal * (1 + (normal**2 + 1) / 5 * (1 / freedom - 1 / float(counts.sum())))


def _lower_bound(totals: Floats, sizes: Floats, counts: Integers, critical: float) -> float:
    total, votes = float(counts @ totals), float(counts @ sizes)
    typical_size = votes / float(counts.sum())

    def rejects(mean: float) -> bool:
        # The likeliest distribution with this mean weighs each cluster by 1 / (1 + tilt * excess), and the squared
        # score statistic is then tilt * surplus. So ask whether the tilt that reaches the critical value is too small.
        surplus = total - mean * votes - CONTINUITY
        if surplus <= 0:
            return False
        tilt = critical**2 / surplus
        excess = totals - mean * sizes
        worst = min(float(excess.min()), -(1 + mean) * typical_size)  # an all-Bad cluster is possible, seen or not
        return 1 + tilt * worst > 0 and float(counts @ (excess / (1 + tilt * excess))) > 0

    low, high = -1.0, total / votes
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if rejects(middle) else (low, middle)
    return low


def share_interval(cluster: Integers, hits: Mask) -> Interval:
    """The clustered interval for a share between 0 and 1."""
    low, high = score_interval(*totals_by(cluster, 2.0 * hits - 1))
    return Interval((low + 1) / 2, (high + 1) / 2)


def product_interval(value: float, interval: Interval, share: float, of_share: Interval) -> Interval:
    """The interval for value * share, each side combining the two margins that push it that way."""
    down, up = sorted(value * (end - share) for end in of_share)
    low = value * share - math.hypot(share * (value - interval.low), down)
    high = value * share + math.hypot(share * (interval.high - value), up)
    # The share is known to be positive, so its uncertainty cannot put the sign in doubt.
    low = max(low, interval.low * (of_share.low if interval.low > 0 else 1))
    high = min(high, interval.high * (of_share.low if interval.high < 0 else 1))
    return Interval(low, high)


def clustered_variance(cluster: Integers, score: Integers) -> float | None:
    """The sandwich variance of the mean score, with the usual G / (G - 1) correction. None below two clusters."""
    totals, sizes = totals_by(cluster, score)
    if len(sizes) < 2:
        return None
    residuals = totals - score.mean() * sizes
    return float(residuals @ residuals) / len(score) ** 2 * len(sizes) / (len(sizes) - 1)


def two_way_variance(votes: Votes) -> float | None:
    """The variance clustered by pair and by rater: the two one-way variances less that of their overlap."""
    by_cluster = clustered_variance(votes.cluster, votes.score)
    by_rater = clustered_variance(votes.rater, votes.score)
    if by_cluster is None or by_rater is None:
        return None
    _, cell = np.unique(votes.cluster * (votes.rater.max() + 1) + votes.rater, return_inverse=True)
    variance = by_cluster + by_rater - (clustered_variance(cell, votes.score) or 0.0)
    return variance if variance > 0 else max(by_cluster, by_rater)


def student_quantile(freedom: int) -> float:
    """The critical value of a 95% t interval. Importing SciPy for it would take longer than a whole report."""
    z = NormalDist().inv_cdf(1 - ALPHA / 2)
    terms = [(z**3 + z) / 4, (5 * z**5 + 16 * z**3 + 3 * z) / 96, (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384]
    series = z + sum(term / freedom**power for power, term in enumerate(terms, 1))  # Fisher's expansion
    return {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571}.get(freedom, series)


def two_way_interval(votes: Votes, variance: float, panel: Interval) -> Interval:
    """The interval for raters in general. It is never narrower than the one for this `panel`."""
    freedom = min(distinct(votes.cluster), distinct(votes.rater)) - 1
    mean, margin = float(votes.score.mean()), student_quantile(freedom) * math.sqrt(variance)
    return panel.including(max(-1.0, mean - margin), min(1.0, mean + margin))
