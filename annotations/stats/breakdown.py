"""GSB within groups of votes, with intervals that hold for all the groups at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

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


class Groups(Sequence[Group]):
    """One result for each group with votes, largest first unless the groups have an order of their own.

    `grouping` has one entry a vote. The 5% chance of error is shared between the groups large enough to judge.
    A column of ids makes a group of every pair, so a result is put together only when it is asked for.
    """

    def __init__(self, votes: Votes, grouping: Grouping) -> None:
        self._names, size = grouping.names, len(grouping.names)
        self._counts = label_counts(grouping.group, votes.score, size)
        self._pairs = np.bincount(_cells(grouping.group, votes.pair)[0], minlength=size)
        group_of_cell, cell = _cells(grouping.group, votes.cluster)
        totals, sizes = totals_by(cell, votes.score)
        edges = np.searchsorted(group_of_cell, np.arange(size + 1))
        judged = np.diff(edges) >= FEWEST_CLUSTERS
        clusters = {number: slice(edges[number], edges[number + 1]) for number in np.flatnonzero(judged).tolist()}
        self._intervals = {
            number: score_interval(totals[own], sizes[own], ALPHA / len(clusters)) for number, own in clusters.items()
        }
        cast = self._counts.sum(axis=1)
        order = np.flatnonzero(cast)
        if not grouping.ordered:
            order = np.array(sorted(order.tolist(), key=self._names.__getitem__), dtype=np.int64)
            order = order[np.argsort(-cast[order], kind="stable")]
        self._order = order
        self.judged = [self._result(number) for number in order[judged[order]].tolist()]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, at: Any) -> Any:
        numbers = self._order[at].tolist()
        return list(map(self._result, numbers)) if isinstance(at, slice) else self._result(numbers)

    def _result(self, number: int) -> Group:
        (bad, same, good), interval = self._counts[number].tolist(), self._intervals.get(number)
        cast, verdict = good + same + bad, interval.verdict if interval else "too few"
        pairs = int(self._pairs[number])
        return Group(self._names[number], pairs, cast, good, same, bad, (good - bad) / cast, interval, verdict)


def breakdown(votes: Votes, grouping: Grouping) -> list[Group]:
    return Groups(votes, grouping)[:]


def _cells(group: Integers, member: Integers) -> tuple[Integers, Integers]:
    """Number each combination of group and member, in group order. Returns each cell's group and each vote's cell."""
    span = int(member.max(initial=0)) + 1
    home = np.full(span, -1)
    home[member] = group
    if np.array_equal(home[member], group):  # each member lies in one group, so the votes need no sorting
        members = np.flatnonzero(home >= 0)
        cells = np.sort(home[members] * span + members)
        home[cells % span] = np.arange(len(cells))
        return cells // span, home[member]
    cells, cell = np.unique(group * span + member, return_inverse=True)
    return cells // span, cell


def group_values(values: Sequence[object]) -> Grouping:
    """Group by value, or by quartile where the values are many different numbers."""
    return group_numbered(*number_values(values), bins=True)


def number_values(values: Sequence[object]) -> tuple[list[str], Integers]:
    """The distinct values as text, and each value's place among them."""
    seen: dict[object, int] = {}
    kind = np.fromiter((seen.setdefault(value, len(seen)) for value in values), np.int64, len(values))
    return ["" if value is None else str(value).strip() for value in seen], kind


def group_numbered(texts: list[str], kind: Integers, *, bins: bool) -> Grouping:
    """The same, of values that are numbered already; by quartile only with `bins`. Unused texts play no part."""
    used = np.bincount(kind, minlength=len(texts)) > 0
    texts, kind = list(compress(texts, used.tolist())), (used.cumsum() - 1)[kind]
    given = list(filter(None, texts))
    if bins and len(given) > MOST_UNBINNED_NUMBERS and all(math.isfinite(_number(text)) for text in given):
        return _quartiles(np.array([_number(text) for text in texts])[kind])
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
