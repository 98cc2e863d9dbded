"""The paper's metrics, and the two that it lacks: the share within the limit and the share with an invented claim."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from rewriter.errors import RewriterError
from rewriter.generator import Generator
from rewriter.headlines.ad import Ad
from rewriter.headlines.claims import unsupported_claims
from rewriter.headlines.generator import HeadlineGenerator
from rewriter.headlines.text import HEADLINE_LIMIT, width
from rewriter.product import Product

_WORD = re.compile(r"[^\W_]+")


def evaluate_headlines(generator: Generator, products: Iterable[Product]) -> dict[str, Any]:
    """Score the generator's first headline for each ad against the ad's own. Scores are in percent.

    An ad for which nothing could be written scores zero.
    """
    if not isinstance(generator, HeadlineGenerator):
        raise RewriterError("This generator writes product titles, and the file holds search ads.")
    answered = [product for product in products if product.title]
    tests = [product for product in answered if fingerprint(Ad.read(product)) not in generator.seen]
    if not tests:
        why = "the model was trained on every one" if answered else "none has a headline to compare with"
        raise RewriterError(f"No ad is left to test on: {why}.")
    # Without its own headline, an ad cannot get that back as the answer.
    written = [rewrite.text for rewrite in generator.rewrite([replace(product, title="") for product in tests])]
    return {
        "ads": len(tests),
        "removed_as_seen_in_training": len(answered) - len(tests),
        "perplexity": generator.perplexity(tests),
        **scores(written, tests),
    }


def scores(written: Sequence[str], products: Sequence[Product]) -> dict[str, Any]:
    from sacrebleu.metrics import BLEU

    def percent(values: Iterable[float]) -> float:
        return round(100 * fmean(values), 2)

    bleu, pairs = BLEU(lowercase=True), list(zip(written, products, strict=True))
    return {
        "bleu": round(bleu.corpus_score(written, [[product.title for product in products]]).score, 2),
        "bleu_signature": str(bleu.get_signature()),
        "rouge1": percent(rouge1(text, product.title) for text, product in pairs),
        "within_limit": percent(width(text) <= HEADLINE_LIMIT for text in written),
        "unsupported": percent(bool(unsupported_claims(text, product)) for text, product in pairs),
        "without_headline": written.count(""),
    }


def rouge1(written: str, answer: str) -> float:
    """The F score of shared words: lower-cased runs of letters and digits, unstemmed."""
    ours, theirs = (Counter(_WORD.findall(text.lower())) for text in (written, answer))
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total() or 1)


def fingerprint(ad: Ad) -> str:
    """The same for ads whose first descriptions differ only in case, spacing and punctuation."""
    letters = "".join(_WORD.findall("".join(ad.passages[:1]).casefold()))
    return hashlib.blake2b(letters.encode(), digest_size=8).hexdigest()


def described(result: dict[str, Any]) -> str:
    """The result of `evaluate_headlines`, a figure to a line."""
    lines = {
        "Ads": f"{result['ads']:,}",
        "Removed: seen in training": f"{result['removed_as_seen_in_training']:,}",
        "Perplexity": result["perplexity"] or "(no model)",
        "BLEU": f"{result['bleu']:.2f} ({result['bleu_signature']})",
        "ROUGE-1 F": f"{result['rouge1']:.2f}",
        "Within the limit": f"{result['within_limit']:.2f}%",
        "With an unsupported claim": f"{result['unsupported']:.2f}%",
        "Left without a headline": f"{result['without_headline']:,}",
    }
    return "\n".join(f"{name:<26} {value}" for name, value in lines.items())
