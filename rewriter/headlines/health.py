"""What is wrong with a batch of ads, and which generator fits it."""

from collections import Counter
from collections.abc import Iterable

from rewriter.headlines.ad import Ad
from rewriter.headlines.lessons import lessons
from rewriter.headlines.text import DESCRIPTION_LIMIT, HEADLINE_LIMIT, is_latin, width
from rewriter.health import TitleHealth
from rewriter.product import Product

_WORTH_TRAINING = 200


def ad_health(products: Iterable[Product]) -> TitleHealth:
    ads = [Ad.read(product) for product in products]
    counts: Counter[str] = Counter()
    for ad in ads:
        problems = {
            "No headline": not ad.headlines,
            f"Headline over {HEADLINE_LIMIT}": any(width(text) > HEADLINE_LIMIT for text in ad.headlines),
            "No description": not ad.descriptions,
            f"Description over {DESCRIPTION_LIMIT}": bool(ad.flag),
            "In another script": not is_latin(" ".join(ad.descriptions)),
        }
        counts.update({name: int(found) for name, found in problems.items()})
    if len({headline for ad in ads for headline in lessons(ad)}) >= _WORTH_TRAINING:
        return TitleHealth(len(ads), dict(counts), "model", "These ads have enough headlines to train a model on.")
    reason = "These ads have too few headlines to train a good model on, so start with the rules."
    return TitleHealth(len(ads), dict(counts), "rules", reason)
