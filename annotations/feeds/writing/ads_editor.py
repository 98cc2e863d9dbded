"""Responsive search ads as a CSV that Google Ads Editor imports."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from annotations.feeds.headers import header_key

HEADLINES = [f"Headline {number}" for number in range(1, 16)]
DESCRIPTIONS = [f"Description {number}" for number in range(1, 5)]

# Editor's columns, each with the columns of an upload that can fill it.
_PLACE = {
    "Account": ("account", "customer id"),
    "Campaign": ("campaign", "campaign name"),
    "Campaign ID": ("campaign id",),
    "Ad group": ("ad group", "ad group name"),
    "Ad group ID": ("ad group id",),
}
_REST = {
    "Final URL": ("final url", "url", "landing page", "link"),
    **{name: (name,) for name in ("Path 1", "Path 2")},
    **{f"{name} position": (f"{name} position",) for name in (*HEADLINES, *DESCRIPTIONS)},
}


class Ad(NamedTuple):
    """`cells` is the uploaded row by its headers, and `headlines` the approved ones, best first."""

    cells: Mapping[str, str]
    headline: str
    description: str
    headlines: Sequence[str]


def as_csv(ads: Iterable[Ad], headers: Sequence[str]) -> Iterator[str]:
    """`headers` are the upload's. The #Original columns make Editor change an ad where it would add another."""
    uploaded = {header_key(header): header for header in headers}

    def sources(columns: Mapping[str, Sequence[str]]) -> dict[str, str]:
        found = {
            name: [uploaded[key] for key in map(header_key, keys) if key in uploaded] for name, keys in columns.items()
        }
        return {name: headers[0] for name, headers in found.items() if headers}

    place = {"Campaign": "", "Ad group": ""} | sources(_PLACE)
    rest = {"Final URL": ""} | sources(_REST)
    originals = [f"{name}#Original" for name in HEADLINES]

    def row(ad: Ad) -> list[str]:
        def slots(names: Sequence[str], first: str) -> list[str]:
            cells = [ad.cells.get(uploaded.get(header_key(name), ""), "") for name in names]
            return cells if any(cells) else [first, *cells[1:]]

        old = slots(HEADLINES, ad.headline)
        return [
            *(ad.cells.get(header, "") for header in place.values()),
            ad.cells.get(uploaded.get("adtype", ""), "Responsive search ad"),
            *_arranged(old, ad.headlines),
            *slots(DESCRIPTIONS, ad.description),
            *(ad.cells.get(header, "") for header in rest.values()),
            *old,
        ]

    yield "\ufeff"
    for cells in chain([[*place, "Ad type", *HEADLINES, *DESCRIPTIONS, *rest, *originals]], map(row, ads)):
        csv.writer(line := io.StringIO()).writerow(cells)
        yield line.getvalue()


def _arranged(old: Sequence[str], approved: Sequence[str]) -> list[str]:
    """The best takes the place of the ad's first headline, and the others fill empty places. None comes twice."""
    slots = list(old)
    if approved[0].casefold() not in map(str.casefold, old):
        slots[next((at for at, headline in enumerate(old) if headline), 0)] = approved[0]
    for headline in approved[1:]:
        if "" in slots and headline.casefold() not in map(str.casefold, slots):
            slots[slots.index("")] = headline
    return slots
