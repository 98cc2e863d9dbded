"""What is wrong with a catalogue's titles, and which generator fits it."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from rewriter.clues import Clues, is_brand
from rewriter.completer import additions
from rewriter.product import Product
from rewriter.words import EARLY, MAX_CHARACTERS, TITLE_LIMIT

TOO_SHORT = "Too short"
TYPE_MISSING = "Product type missing"
TYPE_LATE = "Product type late"
BRAND_MISSING = "Brand missing"
FILLER_FIRST = "Filler first"
OVER_LIMIT = f"Over {TITLE_LIMIT} characters"
PROBLEMS = (TOO_SHORT, TYPE_MISSING, TYPE_LATE, BRAND_MISSING, FILLER_FIRST, OVER_LIMIT)

_SHORT_WORDS = 3
_WORTH_TRAINING = 100


@dataclass(frozen=True, slots=True)
class TitleHealth:
    total: int
    counts: dict[str, int]
    """How many titles have each problem. A title can have several."""
    recommended: str
    """One of "complete", "model" and "rules"."""
    reason: str


def title_health(products: Iterable[Product]) -> TitleHealth:
    counts: Counter[str] = Counter()
    total = to_complete = to_reorder = 0
    for product in products:
        total += 1
        if len(product.title) > MAX_CHARACTERS:
            counts[OVER_LIMIT] += 1
            continue
        clues = Clues.read(product)
        problems = set(_problems(product, clues))
        counts.update(problems)
        if problems & {TYPE_LATE, FILLER_FIRST}:
            to_reorder += 1
        elif problems & {TOO_SHORT, TYPE_MISSING, BRAND_MISSING} and additions(product, clues):
            to_complete += 1
    return TitleHealth(total, {name: counts[name] for name in PROBLEMS}, *_recommend(total, to_complete, to_reorder))


def _problems(product: Product, clues: Clues) -> Iterator[str]:
    kind = clues.product_type()
    if len(clues.title) <= _SHORT_WORDS:
        yield TOO_SHORT
    if kind is None and not clues.in_category:
        yield TYPE_MISSING
    if kind and clues.title.end_of(kind[1] - 1) > EARLY:
        yield TYPE_LATE
    if not clues.brand and is_brand(product.brand):
        yield BRAND_MISSING
    if clues.filler and clues.filler[0][0] == 0:
        yield FILLER_FIRST
    if len(product.title) > TITLE_LIMIT:
        yield OVER_LIMIT


def _recommend(total: int, to_complete: int, to_reorder: int) -> tuple[str, str]:
    if to_complete > to_reorder:
        return "complete", f"{to_complete:,} of {total:,} titles leave out something that your other columns can add."
    if not to_reorder:
        return "rules", "No title hides its product type or opens with filler, so expect few changes."
    found = f"{to_reorder:,} of {total:,} titles name the product late or open with filler"
    if total < _WORTH_TRAINING:
        return "rules", f"{found}. The rules need no training, which suits so few titles."
    return "model", f"{found}. A model trained on them reorders best."
