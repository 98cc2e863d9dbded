"""How many pairs and minutes it takes to detect a difference in GSB."""

import math
from dataclasses import dataclass
from statistics import NormalDist

POWER = 0.8
SAME_RATE = 0.3  # as in the paper's comparison with the original titles
CORRELATION = 0.4  # between two raters' votes on one pair
FEWEST_PAIRS = 10
SECONDS_PER_VOTE = 6
# What staying valid under continuous looking adds to the critical value. benchmarks/coverage.py checks the power.
PRICE_OF_LOOKING = 1.55


@dataclass(frozen=True)
class Plan:
    pairs: int
    pairs_per_category: int
    votes: int
    minutes: int


def plan(difference: float, *, votes_per_pair: int = 3, categories: int = 1, sequential: bool = False) -> Plan:
    """The changed pairs, against one baseline, that detect a true GSB of `difference` four times in five.

    With several `categories` the difference is to be detected within each. Minutes are summed over raters.
    """
    if not 0 < difference <= 1:
        raise ValueError("The difference must be above 0 and at most 100 points of GSB.")
    if votes_per_pair < 1 or categories < 1:
        raise ValueError("A plan needs at least one vote per pair and one category.")
    needed = _pair_variance(votes_per_pair) * (_standard_errors(categories, sequential) / difference) ** 2
    each = max(FEWEST_PAIRS, math.ceil(needed))
    votes = each * categories * votes_per_pair
    return Plan(each * categories, each, votes, math.ceil(votes * SECONDS_PER_VOTE / 60))


def detectable(pairs: int, *, votes_per_pair: int = 3) -> float:
    """The smallest GSB that this many changed pairs detect four times in five; 1 when they detect nothing."""
    if pairs < FEWEST_PAIRS:
        return 1.0
    return min(1.0, _standard_errors(1, False) * math.sqrt(_pair_variance(votes_per_pair) / pairs))


def _pair_variance(votes_per_pair: int) -> float:
    """The assumed variance of a pair's mean score, before any vote is in."""
    return (1 - SAME_RATE) * (1 + (votes_per_pair - 1) * CORRELATION) / votes_per_pair


def _standard_errors(comparisons: int, sequential: bool) -> float:
    normal = NormalDist()
    return normal.inv_cdf(1 - 0.025 / comparisons) + sequential * PRICE_OF_LOOKING + normal.inv_cdf(POWER)
