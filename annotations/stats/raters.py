"""What each rater's votes say about the rater."""

from dataclasses import dataclass
from statistics import NormalDist

from annotations.stats.intervals import ALPHA
from annotations.stats.votes import Votes, label_counts


@dataclass(frozen=True)
class RaterVotes:
    votes: int
    good: int
    same: int
    bad: int
    gsb: float
    gsb_without: float | None


def votes_by_rater(votes: Votes) -> dict[int, RaterVotes]:
    """Each rater's counts and GSB, and the GSB of everybody else."""
    total, results = int(votes.score.sum()), {}
    for rater, (bad, same, good) in enumerate(label_counts(votes.rater, votes.score).tolist()):
        if own := good + same + bad:
            others = len(votes) - own
            without = (total - good + bad) / others if others else None
            results[rater] = RaterVotes(own, good, same, bad, (good - bad) / own, without)
    return results


def favours_a_side(left: int, right: int, *, raters: int) -> bool:
    """Whether a split between the sides is beyond chance, allowing for the number of raters examined."""
    critical = NormalDist().inv_cdf(1 - ALPHA / 2 / raters)
    return abs(left - right) - 1 > critical * (left + right) ** 0.5
