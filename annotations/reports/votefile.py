"""Reads a file of votes: a study's own export, or votes collected elsewhere."""

from array import array
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from annotations.bulk import in_chunks
from annotations.exports import without_apostrophe
from annotations.feeds.errors import FeedError, listing, quote
from annotations.feeds.options import ReadOptions
from annotations.feeds.tables import Table, open_table
from annotations.reports.comparison import Comparison
from annotations.stats.breakdown import Grouping, group_values
from annotations.stats.votes import SCORES, Integers, Mask, Sample, Votes

COLUMNS = {
    "item": ["item", "item id", "pair", "pair id"],
    "rater": ["rater", "rater id", "annotator", "worker", "judge"],
    "label": ["label", "vote", "gsb", "judgement", "judgment"],
    "by": [],
} | {
    name: [name]
    for name in ("baseline", "candidate", "cluster", "purpose", "excluded", "changed", "sequential", "held_back")
}
NO_VOTE = 2
LABELS = SCORES | {label[0]: score for label, score in SCORES.items()} | {"tie": 0}
FLAGS = dict.fromkeys(["true", "yes", "1"], 1) | dict.fromkeys(["false", "no", "0"], 0)
PURPOSES = {"real": 1} | dict.fromkeys(["repeat", "check", "gold", "practice"], 0)


@dataclass(frozen=True)
class VoteFile:
    pooled: Comparison
    by_baseline: list[Comparison]
    raters: list[str]
    excluded: list[str]
    groupings: list[Grouping]  # of the pooled votes, then of each baseline's; empty unless a column was asked for
    warnings: list[str]


class Columns:
    """Each field as its distinct values, and for each row the number of its value."""

    def __init__(self, table: Table) -> None:
        values: dict[str, dict[str, int]] = {field: {} for field in COLUMNS}
        numbers = {field: array("q") for field in COLUMNS}
        self.lines = array("q")
        for batch in in_chunks(table, 2000):
            self.lines.extend([line for line, _ in batch])
            for field, seen in values.items():
                if (at := table.index.get(field)) is None:
                    numbers[field].extend(array("q", [seen.setdefault("", len(seen))]) * len(batch))
                else:  # a JSON record is short of the keys that only later ones bring
                    cells = [row[at] if at < len(row) else "" for _, row in batch]
                    numbers[field].extend([seen.setdefault(cell, len(seen)) for cell in cells])
        self.values = {field: list(map(without_apostrophe, seen)) for field, seen in values.items()}
        self.numbers = {field: np.frombuffer(column, dtype=np.int64) for field, column in numbers.items()}

    def meaning(self, field: str, known: Mapping[str, int], *, blank: int) -> Integers:
        meanings = [known.get(value.casefold()) if value else blank for value in self.values[field]]
        if None in meanings:
            number = meanings.index(None)
            line, value = self.first_line(self.numbers[field] == number), quote(self.values[field][number])
            raise FeedError(f"Line {line}: the {field} {value} is none of {', '.join(known)}.")
        return np.array(meanings, dtype=np.int64)[self.numbers[field]]

    def in_any_case(self, field: str) -> Integers:
        """For each row, the number of the first value that differs from its own in letter case at most."""
        first: dict[str, int] = {}
        numbers = [first.setdefault(value.casefold(), number) for number, value in enumerate(self.values[field])]
        return np.array(numbers)[self.numbers[field]]

    def flag(self, field: str, *, blank: bool = False) -> Mask:
        return self.meaning(field, FLAGS, blank=blank) == 1

    def is_blank(self, field: str) -> Mask:
        return np.array([not value for value in self.values[field]])[self.numbers[field]]

    def first_line(self, rows: Mask) -> int:
        return self.lines[int(rows.argmax())]


def read_votes(path: Path, *, options: ReadOptions, by: str = "", sequential: bool = False) -> VoteFile:
    with open_table(path, COLUMNS | {"by": [by]}, required=["item", "rater", "label"], options=options) as table:
        columns = Columns(table)
    if by and "by" not in table.index:
        raise FeedError(f"The file has no column {quote(by)}. Its columns are {listing(table.headers)}.")
    table.refuse_problems()
    # An export of a study that nobody has voted in yet still says which pairs changed.
    if not columns.lines or not (any(columns.values["label"]) or "changed" in table.index):
        raise FeedError("The file holds no votes.")

    score = columns.meaning("label", LABELS, blank=NO_VOTE)
    real, changed = columns.meaning("purpose", PURPOSES, blank=1) == 1, columns.flag("changed", blank=True)
    voted, excluded = score != NO_VOTE, columns.flag("excluded")
    for field in ("item", "rater"):
        if (nameless := real & voted & columns.is_blank(field)).any():
            raise FeedError(f"Line {columns.first_line(nameless)}: the vote has no {field}.")

    item, rater, baseline = columns.numbers["item"], columns.in_any_case("rater"), columns.in_any_case("baseline")
    pair = _combined([item, baseline, columns.numbers["candidate"]])
    cluster = _combined([np.where(columns.is_blank("cluster"), -1 - item, columns.numbers["cluster"])])
    cast = real & changed & voted & ~excluded
    counted = _last_of_each(_combined([pair, rater]), cast)
    drawn = _last_of_each(pair, real & ~columns.is_blank("item"))

    warnings = [f"{problem}" for problem in table.ignored]
    if (replaced := cast & ~counted).any():
        warnings.append(
            f"where a rater voted on an item more than once, only the last vote counts. That leaves out "
            f"{replaced.sum():,}, the first on line {columns.first_line(replaced)}."
        )
    if "changed" not in table.index and not voted.all():
        warnings.append(
            f"rows with no label are not votes: {(~voted).sum():,}, the first on line {columns.first_line(~voted)}."
        )

    pooled = Comparison(
        "All votes",
        Votes(pair, cluster, rater, score).where(counted),
        Sample(cluster, changed).where(drawn) if "changed" in table.index else None,
        sequential or bool(columns.flag("sequential").any()),
        columns.flag("held_back")[counted],
    )
    numbers = np.unique(baseline[drawn]).tolist() if "baseline" in table.index else []
    names, raters = columns.values["baseline"], columns.values["rater"]
    parts = [baseline[counted] == number for number in numbers]
    grouping = by and group_values([columns.values["by"][number] for number in columns.numbers["by"][counted].tolist()])
    return VoteFile(
        pooled=pooled,
        by_baseline=[
            pooled.part(names[number] or "(none)", part, baseline[drawn] == number)
            for number, part in zip(numbers, parts, strict=True)
        ],
        raters=raters,
        excluded=[raters[number] for number in np.unique(rater[excluded & voted])],
        groupings=[grouping, *(grouping.at(np.flatnonzero(part)) for part in parts)] if grouping else [],
        warnings=warnings,
    )


def _combined(columns: Iterable[Integers]) -> Integers:
    """Number the distinct combinations of the columns' values."""
    key = np.zeros(1, dtype=np.int64)
    for column in columns:
        key = np.unique(key * (np.ptp(column) + 1) + column, return_inverse=True)[1]
    return key


def _last_of_each(key: Integers, among: Mask) -> Mask:
    rows = np.flatnonzero(among)[::-1]
    last = np.zeros(len(key), dtype=bool)
    last[rows[np.unique(key[rows], return_index=True)[1]]] = True
    return last
