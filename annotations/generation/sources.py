"""Stored products, in the form that the rewriter takes."""

import math
from collections.abc import Iterator, Sequence

from django.db.models import F, QuerySet

import rewriter
from annotations.catalogue.models import Batch, Product, TextKind
from annotations.memory import remembered
from rewriter.headlines.ad import PAGE, PAGE_FAULT
from rewriter.headlines.health import ad_health
from rewriter.health import TitleHealth, title_health

HEALTH_SAMPLE = 2000
CHUNK = 2000


def read_products(products: QuerySet[Product], *, after: int = 0, limit: int) -> dict[int, rewriter.Product]:
    """The next products in file order, by their ids. An ad's attributes gain what its landing page gave."""
    columns = ("landing_page__text", "landing_page__error", "attributes", "title", "brand", "category", "description")
    rows = products.filter(pk__gt=after).order_by("pk").values_list("pk", *columns)[:limit]
    return {
        pk: rewriter.Product(
            title, brand, category, description, cells if page is None else {**cells, PAGE: page, PAGE_FAULT: fault}
        )
        for pk, page, fault, cells, title, brand, category, description in rows
    }


def stream_products(batches: Sequence[Batch]) -> Iterator[rewriter.Product]:
    for batch in batches:
        after = 0
        while chunk := read_products(batch.products.all(), after=after, limit=CHUNK):
            yield from chunk.values()
            after = max(chunk)


def spread(batch: Batch, most: int) -> QuerySet[Product]:
    """All its products, or of a larger batch an evenly spread sample."""
    step = max(math.ceil(batch.product_count / most), 1)
    return batch.products.alias(place=F("pk") % step).filter(place=0)


def health_of(batch: Batch) -> TitleHealth:
    judge = ad_health if batch.catalogue.kind == TextKind.HEADLINE else title_health
    key = ("health", batch, batch.landing_pages.filter(error="").count())  # a page that was read is never read again
    return remembered(key, lambda: judge(read_products(spread(batch, HEALTH_SAMPLE), limit=HEALTH_SAMPLE).values()))
