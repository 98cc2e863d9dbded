"""The pairs behind a result: clear wins, clear losses and disagreements."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from annotations.errors import Refusal
from annotations.reports.tally import Tally
from annotations.stats.votes import Integers, Mask, label_counts
from annotations.studies.models import Assignment, Baseline, Pair

VIEWS = {"all": "All voted pairs", "wins": "Clear wins", "losses": "Clear losses", "disagreements": "Disagreements"}


@dataclass(frozen=True)
class PairResult:
    pair: Pair
    good: int
    same: int
    bad: int
    votes: list[Assignment]


def outcomes(good: Integers, same: Integers, bad: Integers) -> dict[str, Mask]:
    """A result is clear when two thirds of the votes say so and none says the opposite."""
    return {
        "all": good + same + bad > 0,
        "wins": (good > 0) & (bad == 0) & (good >= 2 * same),
        "losses": (bad > 0) & (good == 0) & (bad >= 2 * same),
        "disagreements": (good > 0) & (bad > 0),
    }


class PairList:
    """The pairs in one view, the most telling first. Only the slice that a paginator takes is fetched."""

    def __init__(self, tally: Tally, baseline: Baseline, view: str) -> None:
        if view not in VIEWS:
            raise Refusal(f"There is no view “{view}” of the pairs. Choose one of: {', '.join(VIEWS)}.")
        votes = tally.comparisons[baseline].votes
        counts = label_counts(votes.pair, votes.score, len(tally.pair_ids))
        bad, same, good = counts.T
        masks = outcomes(good, same, bad)
        self.sizes = {name: int(mask.sum()) for name, mask in masks.items()}
        chosen = np.flatnonzero(masks[view])
        telling = {"all": good + same + bad, "wins": good, "losses": bad, "disagreements": np.minimum(good, bad)}[view]
        chosen = chosen[np.argsort(-telling[chosen], kind="stable")]
        self._ids, self._counts = tally.pair_ids[chosen], counts[chosen]

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, part: slice) -> list[PairResult]:
        ids = self._ids[part].tolist()
        pairs = Pair.objects.select_related("image").in_bulk(ids)
        votes = defaultdict(list)
        for vote in Assignment.objects.counted().filter(pair__in=ids).select_related("seat__rater").order_by("seat"):
            votes[vote.pair_id].append(vote)
        return [
            PairResult(pairs[pk], good, same, bad, votes[pk])
            for pk, (bad, same, good) in zip(ids, self._counts[part].tolist(), strict=True)
        ]
