"""GSB within groups of votes, with intervals that hold for all the groups at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotations.stats.intervals import ALPHA, Interval, score_interval
from annotations.stats.votes import Integers, Votes, distinct, label_counts, totals_by

FEWEST_CLUSTERS = 10
MISSING = "(none)"
MOST_UNBINNED_NUMBERS = 8


@dataclass(frozen=True)
class Group:
    name: str
    pairs: int
    votes: int
    good: int
    same: int
    bad: int
    gsb: float
    interval: Interval | None  # None for a group too small to judge
    verdict: str


@dataclass(frozen=True)
class Grouping:
    """The group number of each value given, and the groups' names."""

    group: Integers
    names: list[str]
    ordered: bool = False

    def at(self, positions: Integers) -> "Grouping":
        return Grouping(self.group[positions], self.names, self.ordered)


def breakdown(votes: Votes, grouping: Grouping) -> list[Group]:
    """One result for each group with votes, largest first unless the groups have an order of their own.

    `grouping` has one entry a vote. The 5% chance of error is shared between the groups large enough to judge.
    """
    counts = label_counts(grouping.group, votes.score, len(grouping.names))
    members = np.split(np.argsort(grouping.group, kind="stable"), counts.sum(axis=1).cumsum()[:-1])
    parts = {number: _compact(votes.where(rows)) for number, rows in enumerate(members) if len(rows)}
    judged = {number for number, part in parts.items() if distinct(part.cluster) >= FEWEST_CLUSTERS}
    groups = []
    for number, part in parts.items():
        bad, same, good = counts[number].tolist()
        interval = None
        if number in judged:
            interval = score_interval(*totals_by(part.cluster, part.score), ALPHA / len(judged))
        verdict = interval.verdict if interval else "too few"
        name, gsb = grouping.names[number], (good - bad) / len(part)
        groups.append(Group(name, distinct(part.pair), len(part), good, same, bad, gsb, interval, verdict))
    return groups if grouping.ordered else sorted(groups, key=lambda group: (-group.votes, group.name))


def _compact(votes: Votes) -> Votes:
    """Renumber from 0, so that a small group costs little however large the study is."""
    pair, cluster = (np.unique(numbers, return_inverse=True)[1] for numbers in (votes.pair, votes.cluster))
    return Votes(pair, cluster, votes.rater, votes.score)


def group_values(values: Sequence[object], *, bins: bool = True) -> Grouping:
    """Group by value, or with `bins` by quartile where the values are many different numbers."""
    seen: dict[object, int] = {}
    kind = np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.int64, len(values))
    texts = ["" if value is None else str(value).strip() for value in seen]
    numbers = np.array([_number(text) for text in texts])
    numeric = np.isfinite(numbers)
    if bins and numeric.sum() > MOST_UNBINNED_NUMBERS and numeric.sum() == sum(map(bool, texts)):
        return _quartiles(numbers[kind])
    names: dict[str, int] = {}
    merged = np.array([names.setdefault(text or MISSING, len(names)) for text in texts], dtype=np.int64)
    return Grouping(merged[kind], list(names))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _quartiles(numbers: np.ndarray) -> Grouping:
    known = np.isfinite(numbers)
    edges = np.unique(np.quantile(numbers[known], [0.25, 0.5, 0.75, 1], method="lower"))
    group = np.where(known, np.searchsorted(edges, numbers), len(edges))
    names = [f"{numbers[group == number].min():.4g} to {edge:.4g}" for number, edge in enumerate(edges)]
    return Grouping(group, [*names, MISSING], ordered=True)
