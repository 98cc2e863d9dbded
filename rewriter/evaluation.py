"""A generator's offline figures on a set of titles."""

from collections import Counter
from collections.abc import Iterable
from itertools import islice
from random import Random
from typing import Any

from rewriter.cleaning import clean_title
from rewriter.errors import RewriterError
from rewriter.generator import Generator
from rewriter.metrics import token_accuracy, type_is_early
from rewriter.product import Product
from rewriter.shuffles import shuffled_title
from rewriter.words import same_words

# Each accuracy's shuffle, and the column in which a fixed test set holds it.
LEVELS = {"acc_u": ("unchanged", ""), "acc_c": ("chunk", "chunk_shuffled"), "acc_m": ("multi", "multi_shuffled")}
_WINDOW = 2048


def recovery(generator: Generator, products: list[Product], random: Random) -> dict[str, float]:
    """Eq. 2 at each level, from the title alone, summed over the products."""
    sums = {}
    for name, (level, column) in LEVELS.items():
        inputs = [
            clean_title(product.attributes.get(column, "")) or shuffled_title(product, level, random)
            for product in products
        ]
        sums[name] = sum(map(token_accuracy, generator.recover(inputs), (product.title for product in products)))
    return sums


def evaluate(generator: Generator, products: Iterable[Product], *, seed: int = 0) -> dict[str, Any]:
    """Shares are percentages. `type_early` is among the titles that hold their category's noun, or None."""
    random, stream = Random(seed), iter(products)
    sums: dict[str, float] = dict.fromkeys(LEVELS, 0.0)
    counts: Counter[str] = Counter()
    while window := list(islice(stream, _WINDOW)):
        for name, value in recovery(generator, window, random).items():
            sums[name] += value
        for product, rewrite in zip(window, generator.rewrite(window), strict=True):
            before = type_is_early(product.title, product.category)
            counts.update(
                titles=1,
                fixed=LEVELS["acc_m"][1] in product.attributes,
                changed=rewrite.text != product.title,
                same_words=same_words(rewrite.text, product.title),
                typed=before is not None,
                original=bool(before),
                generated=before is not None and bool(type_is_early(rewrite.text, product.category)),
            )
    if not (titles := counts["titles"]):
        raise RewriterError("There are no titles to evaluate on.")

    def percent(part: float, whole: int) -> float | None:
        return round(100 * part / whole, 2) if whole else None

    return {
        "titles": titles,
        **{name: percent(value, titles) for name, value in sums.items()},
        **{name: percent(counts[name], titles) for name in ("changed", "same_words")},
        "type_early": {"titles": counts["typed"]}
        | {name: percent(counts[name], counts["typed"]) for name in ("original", "generated")},
        "signature": f"generator:{generator.version}|shuffles:{'file' if counts['fixed'] else f'seed-{seed}'}",
    }
