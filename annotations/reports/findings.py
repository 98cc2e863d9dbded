"""What a study found, for the steps that act on it."""

import numpy as np

from annotations.reports.arrays import integer_columns
from annotations.reports.breakdowns import break_down, judged
from annotations.reports.tally import Tally
from annotations.stats.breakdown import MISSING
from annotations.stats.votes import Integers
from annotations.studies.models import Assignment, Baseline


def harmed_categories(tally: Tally, baseline: Baseline) -> list[str]:
    """The categories in which the candidate is worse, after allowing for how many were examined."""
    groups = judged(break_down(tally, baseline, "category"))
    return ["" if group.name == MISSING else group.name for group in groups if group.verdict == "worse"]


def margins(pair_ids: Integers) -> Integers:
    """Good votes less Bad for each of a few pairs. `Tally.margins` has those of a whole study."""
    distinct, position = np.unique(pair_ids, return_inverse=True)
    pair, score = integer_columns(Assignment.objects.counted().filter(pair__in=distinct.tolist()), "pair", "score")
    return np.bincount(np.searchsorted(distinct, pair), score, len(distinct)).astype(np.int64)[position]
