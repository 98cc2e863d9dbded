"""Picks among the proposed orders, and says why."""

import math
from collections.abc import Mapping, Sequence

from rewriter.bonds import loose_end
from rewriter.chunks import Role
from rewriter.ordering.features import Features, features
from rewriter.ordering.labels import Labels
from rewriter.ordering.proposals import Order, propose
from rewriter.ordering.reading import Kind, Reading, read
from rewriter.ordering.scorer import Scorer
from rewriter.product import Product, Rewrite
from rewriter.words import obstacle

VERSION = 2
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
    if reason := loose_end(text):
        return Rewrite(text, reason=reason)
    original, *orders = propose(reading)
    before = features(reading, original)
    baseline = scorer.score(before)

    def judge(order: Order) -> tuple[float, Order, Features]:
        after = features(reading, order)
        return scorer.score(after) - baseline, order, after

    ranked = sorted(map(judge, orders), reverse=True)
    # One order of each sort, so that a vote between two of them says something.
    varied: dict[tuple[float, ...], Order] = {}
    for _, order, after in ranked:
        varied.setdefault((after.type_before_brand, after.brand_first, after.type_moved, after.renamed), order)
    texts = [_write(reading, order) for order in list(varied.values())[: _RUNNERS_UP + 1]]
    texts = [other for other in dict.fromkeys(texts) if other != text]
    if not texts or ranked[0][0] < _CLEARLY_BETTER:
        return Rewrite(text, reason=_why_kept(reading, before), runners_up=tuple(texts[:_RUNNERS_UP]))
    gain, order, after = ranked[0]
    confidence = round(1 / (1 + math.exp(-gain)), 3)
    return Rewrite(texts[0], confidence, _why_changed(reading, order, before, after), tuple(texts[1:]))


def _write(reading: Reading, order: Order) -> str:
    """Nothing up to the product type is set off by a separator that it did not have."""
    has_both = reading.kinds and reading.title.breaks
    opening = _words(order).index(_leading_kind(reading, order).head) + 1 if has_both else 0
    return reading.title.arrange(order, opening=opening)


def _words(order: Order) -> list[int]:
    return [index for span in order for index in range(*span)]


def _leading_kind(reading: Reading, order: Order) -> Kind:
    words = _words(order)
    return min(reading.kinds, key=lambda kind: words.index(kind.head))


def _lifts_a_fact(reading: Reading, order: Order) -> bool:
    """Whether a fact has overtaken a later name for the product, a keyword or a describing word."""
    words, overtaken = _words(order), -1
    for start, _, role, *_ in reading.phrases:
        if role in (Role.TYPE, Role.KEYWORD, Role.DESCRIPTION):
            overtaken = max(overtaken, words.index(start))
        elif role not in (Role.BRAND, Role.NAME, Role.FILLER) and words.index(start) < overtaken:
            return True
    return False


def _why_kept(reading: Reading, original: Features) -> str:
    if not reading.kinds:
        return "No product type found"
    return "Already in a good order" if original.type_early >= reading.kinds[0].sure else "No order is clearly better"


def _why_changed(reading: Reading, order: Order, before: Features, after: Features) -> str:
    moves = []
    if after.brand_first > before.brand_first and reading.brand:
        moves.append(f'"{reading.title.text(*reading.brand)}" first')
    if after.type_moved:
        kind = reading.phrases[_leading_kind(reading, order).phrase]
        moves.append(f'"{reading.title.text(kind.start, kind.stop)}" earlier')
    if _lifts_a_fact(reading, order):
        moves.append("attributes earlier")
    if after.filler_in_view < before.filler_in_view:
        moves.append(f'"{reading.title.text(*reading.filler[0])}" last')
    return "Put " + ", ".join(moves) if moves else "Put the phrases in the order that raters prefer"
