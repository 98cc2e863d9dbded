"""Picks among the proposed orders, and says why."""

import math
from collections.abc import Mapping, Sequence

from rewriter.ordering.features import Features, features
from rewriter.ordering.proposals import Order, attributes_forward, propose
from rewriter.ordering.reading import Labels, Reading, read
from rewriter.ordering.scorer import Scorer
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

VERSION = 1
"""Raise it with any change in this package that can change a rewrite."""

_CLEARLY_BETTER = 0.3
_RUNNERS_UP = 3


def choose_all(products: Sequence[Product], labels: Mapping[str, Labels], scorer: Scorer) -> list[Rewrite]:
    """`labels` has every title that can be reordered."""
    return [
        choose(product.title, read(product, labels[product.title]), scorer)
        if product.title in labels
        else Rewrite(product.title, reason=obstacle(product.title))
        for product in products
    ]


def choose(text: str, reading: Reading, scorer: Scorer) -> Rewrite:
    original, *orders = propose(reading)
    before = features(reading, original)
    baseline = scorer.score(before)

    def judge(order: Order) -> tuple[float, Order, Features]:
        after = features(reading, order)
        return scorer.score(after) - baseline, order, after

    ranked = sorted(map(judge, orders), reverse=True)
    refined = attributes_forward(reading, ranked[0][1] if ranked and ranked[0][0] > 0 else original)
    ranked = sorted([*ranked, *map(judge, refined)], reverse=True)
    # One order of each sort, so that a vote between two of them says something.
    varied: dict[tuple[float, ...], Order] = {}
    for _, order, after in ranked:
        varied.setdefault((after.type_before_brand, after.brand_first, after.type_early, after.name_parted), order)
    texts = [_write(reading, order) for order in list(varied.values())[: _RUNNERS_UP + 1]]
    texts = [other for other in dict.fromkeys(texts) if other != text]
    if not texts or ranked[0][0] < _CLEARLY_BETTER:
        return Rewrite(text, reason=_why_kept(reading, before), runners_up=tuple(texts[:_RUNNERS_UP]))
    gain, _, after = ranked[0]
    confidence = round(1 / (1 + math.exp(-gain)), 3)
    return Rewrite(texts[0], confidence, _why_changed(reading, before, after), tuple(texts[1:]))


def _write(reading: Reading, order: Order) -> str:
    """Nothing up to the product type is set off by a separator that it did not have."""
    opening = placed = 0
    for start, stop in order:
        placed += stop - start
        if any(start <= kind.head < stop for kind in reading.kinds):
            opening = placed
            break
    return reading.title.arrange(order, opening=opening)


def _why_kept(reading: Reading, original: Features) -> str:
    if not reading.kinds:
        return "No product type found"
    return "Already in a good order" if original.type_early == reading.kinds[0].sure else "No order is clearly better"


def _why_changed(reading: Reading, before: Features, after: Features) -> str:
    moves = []
    if after.brand_first > before.brand_first and reading.brand:
        moves.append(f'"{reading.title.text(*reading.brand)}" first')
    if after.cuts and (after.type_depth < before.type_depth or after.category_early > before.category_early):
        kind = reading.kinds[-1 if after.category_early > before.category_early else 0]
        moves.append(f'"{reading.title.text(kind.start, kind.stop)}" earlier')
    if after.attributes_in_view > before.attributes_in_view or after.attributes_early > before.attributes_early:
        moves.append("attributes earlier")
    if after.filler_in_view < before.filler_in_view:
        moves.append(f'"{reading.title.text(*reading.filler[0])}" last')
    return "Put " + ", ".join(moves) if moves else "Put the phrases in the order that raters prefer"
