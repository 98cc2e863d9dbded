"""GSB within groups of votes, with intervals that hold for all the groups at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotations.stats.intervals import ALPHA, Interval, score_interval
from annotations.stats.votes import Integers, Votes, label_counts, totals_by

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
    size = len(grouping.names)
    counts = label_counts(grouping.group, votes.score, size).tolist()
    pairs = np.bincount(_cells(grouping.group, votes.pair)[0], minlength=size).tolist()
    group_of_cell, cell = _cells(grouping.group, votes.cluster)
    totals, sizes = totals_by(cell, votes.score)
    edges = np.searchsorted(group_of_cell, np.arange(size + 1))
    judged = np.flatnonzero(np.diff(edges) >= FEWEST_CLUSTERS).tolist()
    clusters = {number: slice(edges[number], edges[number + 1]) for number in judged}
    intervals = {
        number: score_interval(totals[own], sizes[own], ALPHA / len(judged)) for number, own in clusters.items()
    }
    groups = []
    for number, (name, (bad, same, good)) in enumerate(zip(grouping.names, counts, strict=True)):
        if cast := good + same + bad:
            interval = intervals.get(number)
            verdict = interval.verdict if interval else "too few"
            groups.append(Group(name, pairs[number], cast, good, same, bad, (good - bad) / cast, interval, verdict))
    return groups if grouping.ordered else sorted(groups, key=lambda group: (-group.votes, group.name))


def _cells(group: Integers, member: Integers) -> tuple[Integers, Integers]:
    """Number each combination of group and member, in group order. Returns each cell's group and each vote's cell."""
    span = int(member.max(initial=0)) + 1
    cells, cell = np.unique(group * span + member, return_inverse=True)
    return cells // span, cell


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
