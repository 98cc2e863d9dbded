"""Which titles are the best tenth, for the last training step."""

import math
import re
from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from rewriter.clues import Clues, letters
from rewriter.product import Product
from rewriter.words import EARLY, TITLE_LIMIT

BEST_SHARE = 0.1
# Each signal's headers, without case or punctuation, and whether more of it is better.
SIGNALS = {
    "brand owner": (("brandowner", "isbrandowner", "officialstore"), 1),
    "seller rating": (("sellerrating", "shoprating", "storerating"), 1),
    "CPC": (("cpc", "avgcpc", "costperclick"), -1),
    "CPB": (("cpb", "costperbuyer", "costconv", "costperconversion"), -1),
}
_ANSWERS = {"yes": 1.0, "y": 1.0, "true": 1.0, "no": 0.0, "n": 0.0, "false": 0.0}
_NUMBER = re.compile(r"(\d{1,3}(?:[.,]\d{3})+(?=[.,]\d)|\d+)?(?:[.,](\d+))?(?<=\d)")


def quality_score(product: Product) -> float:
    """From 0 to 1: how far a title already is what a marketer would write."""
    clues = Clues.read(product)
    title, kind = clues.title, clues.product_type()
    points = (
        4 * (kind is not None and title.end_of(kind[1] - 1) <= EARLY)
        + 2 * (not clues.filler)
        + (clues.brand is None or clues.brand[0] == 0)
        + (len(set(clues.stems)) == len(title))
        + (len(title) >= 6 and len(product.title) <= TITLE_LIMIT)
        + (not product.title.isupper() and not product.title.islower())
    )
    return points / 10


def signals(attributes: Mapping[str, str]) -> list[float]:
    """The paper's four signals from a product's columns, higher for better, and NaN where there is none."""
    values = [math.nan] * len(SIGNALS)
    for header, cell in attributes.items():
        if signal := _signal(header):
            index, sign = signal
            # A cost of nothing means that nobody clicked or bought.
            if (value := _number(cell)) or sign > 0:
                values[index] = sign * value
    return values


@lru_cache(maxsize=4096)
def _signal(header: str) -> tuple[int, int] | None:
    found = ((index, sign) for index, (headers, sign) in enumerate(SIGNALS.values()) if letters(header) in headers)
    return next(found, None)


def _number(cell: str) -> float:
    if not (match := _NUMBER.search(cell)):
        return _ANSWERS.get(cell.strip().lower(), math.nan)
    return float(f"{re.sub('[.,]', '', match[1] or '0')}.{match[2] or 0}")


def best_titles(measures: NDArray[np.float32], at_least: int, seed: int) -> tuple[NDArray[np.intp], list[str]]:
    """The indexes of the best rows, and what chose them. A row is a quality score followed by the four signals.

    Each signal counts by its percentile, and as the median where a title lacks it. The score breaks ties.
    """
    merit = np.zeros(len(measures))
    used = []
    for name, column in zip(SIGNALS, measures.T[1:], strict=True):
        known = ~np.isnan(column)
        values = np.sort(column[known])
        if len(values) and values[0] < values[-1]:
            rank = np.searchsorted(values, column[known], "left") + np.searchsorted(values, column[known], "right")
            merit[known] += rank / (2 * len(values)) - 0.5
            used.append(name)
    order = np.lexsort((np.random.default_rng(seed).random(len(merit)), -measures[:, 0], -merit))
    return order[: max(at_least, round(BEST_SHARE * len(order)))], used or ["quality score"]
