"""The paper's Table 5 from two periods' traffic, as plain data that is stored, printed and exported."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from annotations.errors import Refusal
from annotations.experiments.groups import Matched
from annotations.feeds.ad_reports import FIGURES
from annotations.feeds.errors import listing
from annotations.stats.lift import BUYERS, COST, Lift, Segment, lifts

ALL = "all"
NO_COUNTRY = "(no country)"
VERSION = 1
FEW_UNITS = 1000

Results = dict[str, Any]
"""`table`: country, then metric, then its figures. `cpb_from`: "buyers", "conversions" or "". `notes`: sentences."""


def _check_order(first: dict[str, Any], second: dict[str, Any]) -> None:
    """From two reports' coverage. Reports that are swapped would turn every gain into a loss."""
    if first["dates"] and second["dates"] and second["dates"][0] <= first["dates"][0]:
        raise Refusal(
            f"The second period's report starts on {second['dates'][0]}, which is not after the first period's, "
            f"{first['dates'][0]}. Are they swapped, or the same?"
        )


def table5(first: Matched, second: Matched, *, units: np.ndarray, test: np.ndarray) -> Results:
    """`units` holds each product's unit, and `test` each unit's group."""
    _check_order(first.coverage, second.coverage)
    shared = set(first.coverage["columns"]) & set(second.coverage["columns"])
    cpb_from = next((name for name in ("buyers", "conversions") if name in shared), "")
    totals = np.concatenate([first.totals, second.totals])[:, [0, 1, 2, FIGURES.index(cpb_from or "conversions")]]
    if not cpb_from:
        totals[:, BUYERS] = np.nan
    unit = units[np.concatenate([first.members, second.members])]
    period = np.repeat([0, 1], [len(first.members), len(second.members)])
    countries, country = _numbered(first.countries + second.countries, NO_COUNTRY)
    currencies, currency = _numbered(first.currencies + second.currencies, "no currency")
    notes = list(_notes(first, second, shared, len(np.unique(unit))))

    def segment(rows: np.ndarray, *, costed: bool = True) -> Segment:
        present, place = np.unique(unit[rows], return_inverse=True)
        sums = np.stack([np.bincount(place * 2 + period[rows], each, 2 * len(present)) for each in totals[rows].T], 1)
        if not costed:
            sums[:, COST] = np.nan
        return Segment(present, sums.astype(float).reshape(-1, 2, 4))

    def spent_in(rows: np.ndarray) -> list[int]:
        return np.unique(currency[rows[totals[rows, COST] > 0]]).tolist()

    scopes = (
        {name: np.flatnonzero(country == number) for name, number in countries.items()} if "country" in shared else {}
    )
    segments = {}
    for name, rows in (dict(sorted(scopes.items())) | {ALL: np.arange(len(unit))}).items():
        mixed = any(len(spent_in(rows[period[rows] == each])) > 1 for each in (0, 1))
        segments[name] = segment(rows, costed=not mixed)
        if mixed:
            codes = {code: number for code, number in sorted(currencies.items()) if number in spent_in(rows)}
            notes.append(
                f"“{name}” has no CPC or CPB, because its costs are in {', '.join(codes)}, which are never added up."
            )
            if name != ALL or not scopes:
                segments |= {f"{name}, {code}": segment(rows[currency[rows] == at]) for code, at in codes.items()}
    found = lifts(list(segments.values()), test)
    table = {
        name: {metric: _figures(metric, lift) for metric, lift in row.items()}
        for name, row in zip(segments, found, strict=True)
    }
    return {"version": VERSION, "table": table, "cpb_from": cpb_from, "notes": notes}


def _numbered(names: list[str], missing: str) -> tuple[dict[str, int], np.ndarray]:
    """Each distinct name's number, and the names as numbers. Letter case makes no difference."""
    spellings: dict[str, str] = {}
    shown = {
        name: missing if name in ("", "--") else spellings.setdefault(name.casefold(), name)
        for name in dict.fromkeys(names)
    }
    numbers = {name: number for number, name in enumerate(dict.fromkeys(shown.values()))}
    return numbers, np.array([numbers[shown[name]] for name in names])


def _notes(first: Matched, second: Matched, shared: set[str], units: int) -> Iterator[str]:
    one, other = first.coverage, second.coverage
    if first.totals.shape == second.totals.shape and np.allclose(np.sort(first.totals, 0), np.sort(second.totals, 0)):
        yield "The two reports hold the same figures. Was one period downloaded twice?"
    if one["dates"] and other["dates"] and other["dates"][0] <= one["dates"][1]:
        yield f"The reports overlap from {other['dates'][0]}, which makes any change look smaller than it is."
    for column in ("country", "buyers", "conversions"):
        if (column in one["columns"]) != (column in other["columns"]):
            yield f"Only one report has a {column} column, so it is not used."
    places = [{name.casefold(): name for name in set(each.countries)} for each in (first, second)]
    if "country" in shared and (lone := sorted(places[0].keys() ^ places[1].keys())):
        yield f"Only one report has traffic in {listing([(places[0] | places[1])[name] for name in lone])}."
    if not shared & {"buyers", "conversions"}:
        yield "There is no CPB without a conversions or buyers column in both reports."
    if units < FEW_UNITS:
        yield f"Only {units:,} products or variant groups had traffic, so only a large change can be told from chance."


def _figures(metric: str, lift: Lift) -> dict[str, Any]:
    gained = lift.change is not None and (lift.change > 0) == (metric == "ctr")
    return {
        "first": lift.first,
        "second": lift.second,
        "change": lift.change,
        "interval": lift.interval and list(lift.interval),
        "verdict": "unknown" if not lift.found else "better" if gained else "worse",
    }
