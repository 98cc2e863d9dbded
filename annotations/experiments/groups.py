"""Which products are in which group, and a report's traffic matched to them."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from annotations.exports import without_apostrophe
from annotations.feeds.ad_reports import AdReport
from annotations.feeds.errors import FeedError, MissingColumnError, listing, quote
from annotations.feeds.tables import open_table

COLUMNS = {
    "id": ("id", "item id", "product id", "offer id", "sku"),
    "group": ("group", "arm", "test group", "label", *(f"custom label {slot}" for slot in range(5))),
    "unit": ("unit", "item group id", "cluster", "parent"),
}

_GROUP = re.compile(r"(?:titlelab-\d+-)?(?:(control|ctrl)|test|treatment|treated)(?: group)?", re.IGNORECASE)
_UNKNOWN, _AMBIGUOUS = -1, -2


@dataclass(frozen=True)
class Matched:
    """A report's totals for the ids that matched. `members` holds each one's product."""

    members: np.ndarray
    countries: list[str]
    currencies: list[str]
    totals: np.ndarray
    coverage: dict[str, Any]


def match_report(report: AdReport, ids: Iterable[tuple[str, int]]) -> Matched:
    """`ids` pairs each id with its product. Once a report lower-cases ids, "AB" and "ab" cannot be told apart."""
    exact = dict(ids)
    folded: dict[str, int] = {}
    for key, member in exact.items():
        if folded.setdefault(key.lower(), member) != member:
            folded[key.lower()] = _AMBIGUOUS
    if all(key == key.lower() for key, _, _ in report.keys):
        exact = {}
    members = np.array([exact[key] if key in exact else folded.get(key.lower(), _UNKNOWN) for key, _, _ in report.keys])
    kept = np.flatnonzero(members >= 0)
    strangers = list(dict.fromkeys(report.keys[at][0] for at in np.flatnonzero(members < 0)[:200]))[:5]
    if not len(kept):
        raise FeedError(
            f"None of the report's {report.rows.sum():,} rows matches a product. It has ids such as "
            f"{listing(strangers[:3])}, and the products {listing(list(islice(folded, 3)))}. "
            "A shop's ids are not the ad platform's: match them first."
        )
    coverage = {
        "rows": int(report.rows.sum()),
        "matched": int(report.rows[kept].sum()),
        "ambiguous": int(report.rows[members == _AMBIGUOUS].sum()),
        "products": len(np.unique(members[kept])),
        "unmatched": strangers,
        "columns": report.columns,
        "dates": report.dates and [day.isoformat() for day in report.dates],
    }
    keys = [report.keys[at] for at in kept.tolist()]
    return Matched(
        members[kept], [key[1] for key in keys], [key[2].upper() for key in keys], report.totals[kept], coverage
    )


def coverage_in_words(coverage: dict[str, Any]) -> str:
    words = f"{coverage['matched']:,} of {coverage['rows']:,} rows matched, for {coverage['products']:,} products."
    if coverage["ambiguous"]:
        words += f" {coverage['ambiguous']:,} were left out, as their ids differ from others only in letter case."
    if coverage["unmatched"]:
        words += f" Not matched, among others: {listing(coverage['unmatched'][:3])}."
    return words


@dataclass(frozen=True)
class Groups:
    """Each product's unit, and each unit's group."""

    ids: dict[str, int]
    units: np.ndarray
    test: np.ndarray


def read_groups(path: Path) -> Groups:
    """A table of `id` and `group`. Products that share a `unit` were randomised together."""
    ids: dict[str, int] = {}
    numbers: dict[tuple[str, str], int] = {}
    units: list[int] = []
    test: list[bool] = []
    with ExitStack() as stack:
        try:
            table = stack.enter_context(open_table(path, COLUMNS, required=["id", "group"]))
        except MissingColumnError as error:
            raise FeedError(
                f"The groups need the columns id and group. The file has {listing(error.headers)}."
            ) from None
        for line, row in table.records():
            key = without_apostrophe(row["id"])
            if not key:
                raise FeedError(f"Line {line:,} has no id.")
            if not (group := _GROUP.fullmatch(row["group"])):
                raise FeedError(f"Line {line:,}: the group is {quote(row['group'])}, and must be control or test.")
            unit = (
                units[ids[key]]
                if key in ids
                else numbers.setdefault((row["unit"], "" if row["unit"] else key), len(numbers))
            )
            if unit == len(test):
                test.append(not group[1])
            elif test[unit] != (not group[1]):
                raise FeedError(f"Line {line:,}: {quote(key if key in ids else row['unit'])} is in both groups.")
            if key not in ids:
                ids[key] = len(units)
                units.append(unit)
        table.refuse_problems()
    if len(set(test)) < 2:
        raise FeedError("The file needs products in both groups, control and test.")
    return Groups(ids, np.array(units), np.array(test))
